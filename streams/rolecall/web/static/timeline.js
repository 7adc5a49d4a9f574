// Topics, speakers' lanes and the topic mixture over one axis. Each track leads to the transcript.

import { h, morph } from "./dom.js";
import { ROLE_NAMES, offset, percent } from "./format.js";
import { topicBand } from "./topics.js";
import { mixtureDrawing, pointsDrawing, stretchesBySpeaker, turnsDrawing } from "./track-drawings.js";

const MANY_LANES = 12;
const MIXTURE_HELP = "The weight of the topic model's strongest components, each named by what was said where it led";

const trackRow = (label, track, kind = "") => h("div", { class: `track-row ${kind}` }, label, track);

export class Timeline {
  #indexed;
  #laneIds = [];
  #selected = -1;
  #rows = h("div");
  #guides = h("div");
  #window = h("div", { class: "reading-window", hidden: true });
  #cursor = h("div", { class: "cursor", hidden: true });
  #tip = h("div", { class: "tip", hidden: true });
  #overlay = h("div", { class: "overlay", "aria-hidden": "true" }, this.#window, this.#guides, this.#cursor, this.#tip);

  /** `go(index, stay)` shows an utterance. With `stay`, the page should not move away from the timeline. */
  constructor(go) {
    this.element = h("div", { class: "timeline" }, this.#rows, this.#overlay);
    this.#rows.addEventListener("click", (event) => {
      const index = this.#pointedAt(event);
      if (index >= 0) go(index);
    });
    this.#rows.addEventListener("keydown", (event) => this.#step(event, go));
    this.#rows.addEventListener("pointermove", (event) => this.#preview(event));
    this.#rows.addEventListener("pointerleave", () => (this.#tip.hidden = true));
  }

  show(indexed) {
    this.#indexed = indexed;
    const stretches = stretchesBySpeaker(indexed);
    this.#laneIds = [...new Set([...indexed.speakers.map(({ speaker }) => speaker), ...stretches.keys()])];
    this.element.classList.toggle("dense", this.#laneIds.length > MANY_LANES);
    morph(this.#rows, [
      this.#ticksRow(),
      trackRow(h("h3", {}, "Topics"), topicBand(indexed)),
      this.#mentionsRow(),
      h(
        "div",
        { class: "lanes" },
        this.#laneIds.map((id, lane) => this.#lane(id, lane, stretches.get(id) ?? [])),
      ),
      this.#mixture(),
    ]);
    const guide = (topic) => h("div", { class: "shift", style: { left: offset(indexed.axis.left(topic.first)) } });
    const advert = ({ first, last }) => {
      const style = { left: offset(indexed.axis.left(first)), right: offset(1 - indexed.axis.right(last)) };
      return h("div", { class: "advert-span", style });
    };
    morph(this.#guides, [...indexed.adverts.map(advert), ...indexed.topics.slice(1).map(guide)]);
  }

  select(index) {
    this.#selected = index;
    this.#cursor.hidden = index < 0;
    if (index < 0) return;
    this.#cursor.style.left = offset(this.#indexed.axis.left(index));
    for (const track of this.#rows.querySelectorAll("[data-lane]")) {
      for (const [name, value] of Object.entries(this.#sliderValue())) track.setAttribute(name, value);
    }
  }

  /** Shades the utterances that the transcript has in sight. */
  shade(first, last) {
    const { axis, lines } = this.#indexed;
    this.#window.hidden = last >= lines.length || (first === 0 && last === lines.length - 1);
    Object.assign(this.#window.style, { left: offset(axis.left(first)), right: offset(1 - axis.right(last)) });
  }

  #lane(id, lane, stretches) {
    const indexed = this.#indexed;
    const speaker = indexed.byId.get(id);
    const title =
      speaker && `${indexed.name(id)}: ${ROLE_NAMES[speaker.role]}, ${percent(indexed.share(speaker))} of the talk`;
    const label = h(
      "div",
      { class: "track-label", title },
      h("bdi", {}, indexed.name(id)),
      speaker && h("small", {}, ROLE_NAMES[speaker.role]),
    );
    const slider = { role: "slider", tabindex: 0, "aria-label": `Turns of ${indexed.name(id)}` };
    const track = h(
      "div",
      { class: "track", "data-lane": lane, ...slider, ...this.#sliderValue() },
      turnsDrawing(stretches),
    );
    return trackRow(label, track, `lane ${indexed.role(id)}`);
  }

  #mentionsRow() {
    const { mentions, axis } = this.#indexed;
    const places = mentions.map(({ index }) => axis.left(index));
    const track = h("div", { class: "track", "data-mentions": true }, pointsDrawing(places));
    const row = trackRow(h("h3", {}, "Mentions"), track, "mention-track");
    row.hidden = !mentions.length;
    return row;
  }

  #sliderValue() {
    const { lines, axis } = this.#indexed;
    const index = Math.min(Math.max(this.#selected, 0), lines.length - 1);
    const text = `${axis.label(index)} ${lines[index].text.slice(0, 200)}`;
    return { "aria-valuemax": lines.length - 1, "aria-valuenow": index, "aria-valuetext": text };
  }

  #mixture() {
    const { themes } = this.#indexed.view;
    const ceiling = Math.max(0.3, ...themes.flatMap((theme) => theme.weights));
    const row = ({ words, weights }) => {
      const label = h(
        "div",
        { class: "component-words", title: words.join(", ") },
        words.map((word) => h("span", {}, word)),
      );
      const track = h("div", { class: "track" }, mixtureDrawing(this.#indexed, weights, ceiling));
      return trackRow(label, track, "component");
    };
    return h("div", { hidden: !themes.length }, h("h3", { title: MIXTURE_HELP }, "Topic mixture"), themes.map(row));
  }

  #ticksRow() {
    const { axis } = this.#indexed;
    const tick = ({ place, label }) => h("span", { style: { left: offset(place) } }, label);
    const ticks = axis.ticks().filter(({ place }) => place < 0.985);
    const label = h("div", { class: "track-label" }, axis.timed ? "" : "By utterance, not time");
    return trackRow(label, h("div", { class: "ticks" }, ticks.map(tick)), "scale");
  }

  #pointedAt(event) {
    const track = event.target.closest(".track");
    if (!track) return -1;
    const { left, width } = track.getBoundingClientRect();
    const { axis, lines, mentions } = this.#indexed;
    const place = (event.clientX - left) / width;
    if ("mentions" in track.dataset) {
      const mentioning = new Set(mentions.map(({ index }) => index));
      return axis.nearest(place, (index) => mentioning.has(index));
    }
    const id = this.#laneIds[track.dataset.lane];
    return axis.nearest(place, (index) => id === undefined || lines[index].speaker === id);
  }

  #preview(event) {
    const index = event.pointerType === "touch" ? -1 : this.#pointedAt(event);
    this.#tip.hidden = index < 0;
    if (index < 0) return;
    const indexed = this.#indexed;
    const { speaker, text } = indexed.lines[index];
    const heading = h("b", {}, h("bdi", {}, indexed.name(speaker)), ` · ${indexed.axis.label(index)}`);
    this.#tip.replaceChildren(heading, h("p", { dir: "auto" }, text.slice(0, 400)));
    const box = this.#overlay.getBoundingClientRect();
    const left = Math.min(event.clientX - box.left + 12, box.width - this.#tip.offsetWidth);
    Object.assign(this.#tip.style, { left: `${left}px`, top: `${event.clientY - box.top + 18}px` });
  }

  #step(event, go) {
    const { lane } = event.target.dataset;
    if (lane === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    const indexed = this.#indexed;
    const turns = [...indexed.lines.keys()].filter(
      (at) => indexed.lines[at].speaker === this.#laneIds[lane] && indexed.startsTurn(at),
    );
    const visit = (index) => index !== undefined && go(index, true);
    const focus = (step) => this.#rows.querySelector(`[data-lane="${Number(lane) + step}"]`)?.focus();
    const action = {
      ArrowRight: () => visit(turns.find((index) => index > this.#selected)),
      ArrowLeft: () => visit(turns.findLast((index) => index < this.#selected)),
      Home: () => visit(turns[0]),
      End: () => visit(turns.at(-1)),
      Enter: () => go(this.#selected < 0 ? (turns[0] ?? 0) : this.#selected),
      ArrowDown: () => focus(1),
      ArrowUp: () => focus(-1),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }
}
