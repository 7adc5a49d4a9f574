// One conversation's page, for the monitor and the report alike.

import { h, morph } from "./dom.js";
import { GENRE_NAMES, ROLE_NAMES, count, duration, languageName, nameOf } from "./format.js";
import { IndexedView } from "./indexed-view.js";
import { speakersTable } from "./speakers.js";
import { Timeline } from "./timeline.js";
import { topicList } from "./topics.js";
import { Transcript } from "./transcript.js";

const card = (kind, title, ...content) =>
  h("section", { class: `card ${kind}` }, h("header", {}, h("h2", {}, title), content[0]), content.slice(1));

export class ConversationPage {
  #indexed;
  #selectedSeq;
  #heading = h("div", { class: "heading" });
  #legend = h("div", { class: "legend" });
  #topics = h("div");
  #speakers = h("div");
  #latest = h("button", { class: "button", hidden: true, onclick: () => this.#followAgain() }, "Follow live");
  #timeline = new Timeline((index, stay) => this.#go(index, stay));
  #transcript = new Transcript(
    (first, last) => this.#timeline.shade(first, last),
    (following) => (this.#latest.hidden = following || this.#indexed.view.revision !== null),
  );
  #speakersCard = card("speakers-card", "Speakers", null, this.#speakers);
  #body = h(
    "div",
    { class: "conversation", hidden: true },
    card("timeline-card", "Timeline", this.#legend, this.#timeline.element, this.#topics),
    this.#speakersCard,
    card("transcript-card", "Transcript", this.#latest, this.#transcript.element),
  );

  /** With `edit(speakerId, view)`, the page is live and its speakers can be edited. */
  constructor(edit) {
    this.edit = edit;
    this.element = h("div", { onclick: (event) => this.#clicked(event) }, this.#heading, this.#body);
  }

  show(view) {
    const indexed = (this.#indexed = new IndexedView(view));
    morph(this.#heading, this.#headingOf(indexed));
    this.#body.hidden = !indexed.lines.length;
    if (!indexed.lines.length) return;
    const roles = [...new Set(indexed.speakers.map(({ role }) => role))];
    morph(
      this.#legend,
      roles.map((role) => h("span", { class: `role ${role}` }, ROLE_NAMES[role])),
    );
    this.#timeline.show(indexed);
    this.#timeline.select(indexed.positions.get(this.#selectedSeq) ?? -1);
    morph(this.#topics, [topicList(indexed)]);
    this.#speakersCard.hidden = !indexed.speakers.length;
    morph(this.#speakers, [speakersTable(indexed, Boolean(this.edit))]);
    this.#transcript.show(indexed);
    if (view.revision !== null) this.#latest.hidden = true;
  }

  #headingOf({ view, lines, axis, speakers, topics, byId }) {
    const leader = byId.get(view.leader);
    const open = view.revision === null;
    const facts = [
      GENRE_NAMES[view.genre],
      languageName(view.language),
      axis.timed ? duration(axis.span) : count(lines.length, "utterance"),
      speakers.length && count(speakers.length, "speaker"),
      count(topics.length, "topic"),
    ];
    const state = this.edit && h("span", { class: `state ${open ? "open" : "closed"}` }, open ? "Open" : "Closed");
    return [
      h(
        "div",
        {},
        h("div", { class: "title" }, h("h1", { dir: "auto" }, view.title ?? view.conversation_id), state),
        h("p", { class: "muted" }, lines.length ? facts.filter(Boolean).join(" · ") : "Nothing has been said."),
      ),
      h(
        "p",
        { class: `leading ${leader?.role}`, hidden: !leader },
        leader && [h("small", {}, ROLE_NAMES[leader.role], open && " so far"), h("bdi", {}, nameOf(leader))],
      ),
      h(
        "ul",
        { class: "warnings", hidden: !view.warnings.length },
        view.warnings.map((text) => h("li", {}, text)),
      ),
    ];
  }

  #clicked(event) {
    const { go, edit } = event.target.closest("[data-go], [data-edit]")?.dataset ?? {};
    if (go !== undefined) this.#go(Number(go));
    if (edit !== undefined) this.edit(edit, this.#indexed.view);
  }

  #go(index, stay = false) {
    this.#selectedSeq = this.#indexed.lines[index].seq;
    this.#timeline.select(index);
    this.#transcript.reveal(index);
    // On a narrow screen the transcript lies further down.
    const { element } = this.#transcript;
    if (!stay && element.getBoundingClientRect().top > innerHeight / 2) element.parentNode.scrollIntoView();
  }

  #followAgain() {
    this.#transcript.follow(true);
    this.#transcript.element.focus({ preventScroll: true });
  }
}
