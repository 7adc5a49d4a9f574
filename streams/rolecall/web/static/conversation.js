// One conversation's page, for the monitor and the report alike.

import { addressFields, amendAddress } from "./address.js";
import { conversationHeading } from "./conversation-heading.js";
import { h, morph, setText } from "./dom.js";
import { ROLE_NAMES, number } from "./format.js";
import { IndexedView } from "./indexed-view.js";
import { mentionItem } from "./mentions.js";
import { speakersTable } from "./speakers.js";
import { Timeline } from "./timeline.js";
import { topicList } from "./topics.js";
import { Transcript } from "./transcript.js";

const MOST_MENTIONS_LISTED = 200;

const card = (kind, title, ...content) =>
  h("section", { class: `card ${kind}` }, h("header", {}, h("h2", {}, title), content[0]), content.slice(1));

export class ConversationPage {
  #indexed;
  #selectedSeq;
  #cameFrom = { top: 0, focused: null };
  #heading = h("div", { class: "heading" });
  #legend = h("div", { class: "legend" });
  #topics = h("div");
  #speakers = h("div");
  #mentions = h("ul", { class: "mentions" });
  #mentionsTally = h("small");
  #latest = h("button", { class: "button", hidden: true, onclick: () => this.#followAgain() }, "Follow live");
  #wayBack = h("button", { class: "button way-back", onclick: () => this.#leaveTranscript() }, "Go back");
  #timeline = new Timeline((index, stay) => this.#go(index, stay));
  #transcript = new Transcript({
    onSight: (first, last) => this.#timeline.shade(first, last),
    onFollow: (following) => (this.#latest.hidden = following || this.#indexed.view.revision !== null),
    onPick: (index) => this.#select(index),
  });
  #speakersCard = card("speakers-card", "Speakers", null, this.#speakers);
  #mentionsCard = card("mentions-card", "Mentions", this.#mentionsTally, this.#mentions);
  #body = h(
    "div",
    { class: "conversation", hidden: true },
    h(
      "div",
      { class: "findings" },
      card("timeline-card", "Timeline", this.#legend, this.#timeline.element, this.#topics),
      this.#mentionsCard,
      this.#speakersCard,
    ),
    card("transcript-card", "Transcript", h("div", {}, this.#latest, this.#wayBack), this.#transcript.element),
  );

  /** With `edit(speakerId, view)`, the page is served by a monitor, and its speakers can be edited. */
  constructor(edit) {
    this.edit = edit;
    this.element = h("div", { onclick: (event) => this.#clicked(event) }, this.#heading, this.#body);
  }

  show(view) {
    const indexed = (this.#indexed = new IndexedView(view));
    morph(this.#heading, conversationHeading(indexed, Boolean(this.edit)));
    this.#body.hidden = !indexed.lines.length;
    if (!indexed.lines.length) return;
    morph(this.#legend, legend(indexed));
    this.#timeline.show(indexed);
    this.#timeline.select(indexed.positions.get(this.#selectedSeq) ?? -1);
    morph(this.#topics, [topicList(indexed)]);
    this.#showMentions(indexed);
    this.#speakersCard.hidden = !indexed.speakers.length;
    morph(this.#speakers, [speakersTable(indexed, Boolean(this.edit))]);
    this.#transcript.show(indexed);
    if (view.revision !== null) this.#latest.hidden = true;
  }

  /** Goes to the moment that the address names, if it names one. */
  goToAddress() {
    const index = this.#indexed?.positionNear(Number.parseInt(addressFields().seq, 10)) ?? -1;
    if (index >= 0) this.#go(index);
  }

  #showMentions({ mentions, lines, axis }) {
    const item = ({ index, ...mention }) => {
      const { speaker } = lines[index];
      const about = [speaker !== null && this.#indexed.name(speaker), axis.label(index)].filter(Boolean);
      return mentionItem(mention, h("small", {}, about.join(" · ")), { "data-go": index });
    };
    const listed = mentions.slice(-MOST_MENTIONS_LISTED);
    const all = number(mentions.length);
    this.#mentionsCard.hidden = !mentions.length;
    setText(this.#mentionsTally, listed.length < mentions.length ? `The last ${listed.length} of ${all}` : all);
    morph(this.#mentions, listed.map(item));
  }

  #clicked(event) {
    const { go, edit } = event.target.closest("[data-go], [data-edit]")?.dataset ?? {};
    if (go !== undefined) this.#go(Number(go));
    if (edit !== undefined) this.edit(edit, this.#indexed.view);
  }

  #select(index) {
    this.#selectedSeq = this.#indexed.lines[index].seq;
    this.#timeline.select(index);
    this.#transcript.select(index);
    amendAddress({ seq: this.#selectedSeq });
  }

  #go(index, stay = false) {
    this.#select(index);
    this.#transcript.reveal(index);
    // On a narrow screen the transcript lies further down.
    const { element } = this.#transcript;
    if (stay || element.getBoundingClientRect().top <= innerHeight / 2) return;
    this.#cameFrom = { top: scrollY, focused: document.activeElement };
    element.parentNode.scrollIntoView();
  }

  #leaveTranscript() {
    scrollTo(0, this.#cameFrom.top);
    this.#cameFrom.focused?.focus({ preventScroll: true });
  }

  #followAgain() {
    amendAddress({ seq: null });
    this.#transcript.follow(true);
    this.#transcript.element.focus({ preventScroll: true });
  }
}

function legend({ speakers, adverts, lines }) {
  const roles = [...new Set(speakers.map(({ role }) => role))];
  const estimates = lines.some((line) => line.estimated_start !== undefined);
  return [
    ...roles.map((role) => h("span", { class: `role ${role}` }, ROLE_NAMES[role])),
    adverts.length > 0 && h("span", { class: "role advert" }, "Advert"),
    estimates && h("span", {}, "~ Estimated time"),
  ];
}
