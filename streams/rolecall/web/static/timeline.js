// Topics, speakers' lanes and themes over one axis. Each track leads to the transcript, by pointer or by keyboard.

import { h, morph } from "./dom.js";
import { ROLE_NAMES, offset, percent } from "./format.js";
import { topicBand } from "./topics.js";
import { stretchesBySpeaker, themeDrawing, turnsDrawing } from "./tracks.js";

const MANY_LANES = 12;
const THEMES_HELP = "The weight of the topic model's strongest components, each named by what was said where it led";

const trackRow = (label, track, kind = "") => h("div", { class: `track-row ${kind}` }, label, track);

export class Timeline {
  #scene;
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

  show(scene) {
    this.#scene = scene;
    const stretches = stretchesBySpeaker(scene);
    this.#laneIds = [...new Set([...scene.speakers.map(({ speaker }) => speaker), ...stretches.keys()])];
    this.element.classList.toggle("dense", this.#laneIds.length > MANY_LANES);
    morph(this.#rows, [
      this.#ticksRow(),
      trackRow(h("h3", {}, "Topics"), topicBand(scene)),
      h(
        "div",
        { class: "lanes" },
        this.#laneIds.map((id, lane) => this.#lane(id, lane, stretches.get(id) ?? [])),
      ),
      this.#themes(),
    ]);
    const guide = (topic) => h("div", { class: "shift", style: { left: offset(scene.axis.left(topic.first)) } });
    morph(this.#guides, scene.topics.slice(1).map(guide));
  }

  select(index) {
    this.#selected = index;
    this.#cursor.hidden = index < 0;
    if (index < 0) return;
    this.#cursor.style.left = offset(this.#scene.axis.left(index));
    for (const track of this.#rows.querySelectorAll("[data-lane]")) {
      for (const [name, value] of Object.entries(this.#sliderValue())) track.setAttribute(name, value);
    }
  }

  /** Shades the utterances that the transcript has in sight. */
  shade(first, last) {
    const { axis, lines } = this.#scene;
    this.#window.hidden = last >= lines.length || (first === 0 && last === lines.length - 1);
    Object.assign(this.#window.style, { left: offset(axis.left(first)), right: offset(1 - axis.right(last)) });
  }

  #lane(id, lane, stretches) {
    const scene = this.#scene;
    const speaker = scene.byId.get(id);
    const title =
      speaker && `${scene.name(id)}: ${ROLE_NAMES[speaker.role]}, ${percent(scene.share(speaker))} of the talk`;
    const label = h(
      "div",
      { class: "track-label", title },
      h("bdi", {}, scene.name(id)),
      speaker && h("small", {}, ROLE_NAMES[speaker.role]),
    );
    const slider = { role: "slider", tabindex: 0, "aria-label": `Turns of ${scene.name(id)}`, ...this.#sliderValue() };
    const track = h("div", { class: "track", "data-lane": lane, ...slider }, turnsDrawing(stretches));
    return trackRow(label, track, `lane ${scene.role(id)}`);
  }

  #sliderValue() {
    const { lines, axis } = this.#scene;
    const index = Math.min(Math.max(this.#selected, 0), lines.length - 1);
    const text = `${axis.label(index)} ${lines[index].text.slice(0, 200)}`;
    return { "aria-valuemax": lines.length - 1, "aria-valuenow": index, "aria-valuetext": text };
  }

  #themes() {
    const { themes } = this.#scene.view;
    const ceiling = Math.max(0.3, ...themes.flatMap((theme) => theme.weights));
    const row = ({ words, weights }) => {
      const label = h(
        "div",
        { class: "theme-words", title: words.join(", ") },
        words.map((word) => h("span", {}, word)),
      );
      return trackRow(label, h("div", { class: "track" }, themeDrawing(this.#scene, weights, ceiling)), "theme");
    };
    return h("div", { hidden: !themes.length }, h("h3", { title: THEMES_HELP }, "Topic mixture"), themes.map(row));
  }

  #ticksRow() {
    const { axis } = this.#scene;
    const tick = ({ place, label }) => h("span", { style: { left: offset(place) } }, label);
    const ticks = axis.ticks().filter(({ place }) => place < 0.985);
    const label = h("div", { class: "track-label" }, axis.timed ? "" : "By utterance, not time");
    return trackRow(label, h("div", { class: "ticks" }, ticks.map(tick)), "scale");
  }

  #pointedAt(event) {
    const track = event.target.closest(".track");
    if (!track) return -1;
    const { left, width } = track.getBoundingClientRect();
    const id = this.#laneIds[track.dataset.lane];
    const { axis, lines } = this.#scene;
    return axis.nearest((event.clientX - left) / width, (index) => id === undefined || lines[index].speaker === id);
  }

  #preview(event) {
    const index = event.pointerType === "touch" ? -1 : this.#pointedAt(event);
    this.#tip.hidden = index < 0;
    if (index < 0) return;
    const scene = this.#scene;
    const { speaker, text } = scene.lines[index];
    const heading = h("b", {}, h("bdi", {}, scene.name(speaker)), ` · ${scene.axis.label(index)}`);
    this.#tip.replaceChildren(heading, h("p", { dir: "auto" }, text.slice(0, 400)));
    const box = this.#overlay.getBoundingClientRect();
    const left = Math.min(event.clientX - box.left + 12, box.width - this.#tip.offsetWidth);
    Object.assign(this.#tip.style, { left: `${left}px`, top: `${event.clientY - box.top + 18}px` });
  }

  #step(event, go) {
    const { lane } = event.target.dataset;
    if (lane === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    const scene = this.#scene;
    const turns = [...scene.lines.keys()].filter(
      (at) => scene.lines[at].speaker === this.#laneIds[lane] && scene.startsTurn(at),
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
