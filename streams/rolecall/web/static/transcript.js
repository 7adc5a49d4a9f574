// The transcript. All of it is in the page, for the browser's own search, but only blocks in sight are laid out.

import { h, morph, setText } from "./dom.js";
import { markedText } from "./marked-text.js";
import { topicName } from "./topics.js";

const BLOCK = 50;
const NEAR_END = 40;
const LEAD_IN = 48;

export class Transcript {
  #indexed;
  #rows = [];
  #cast = "";
  #headings = new Map();
  #selectedSeq;
  #following = false;
  #scrolledTo = 0;
  #settledHeight = 0;
  // A block takes its true height only once it is in sight, which moves the end after we have scrolled to it.
  #resizes = new ResizeObserver(() => this.#following && this.#settle());

  /** `onSight(first, last)` hears which utterances are in sight, and `onFollow` whether the newest are kept so. */
  constructor({ onSight, onFollow, onPick }) {
    this.onSight = onSight;
    this.onFollow = onFollow;
    this.element = h("div", { class: "transcript", tabindex: 0, role: "region", "aria-label": "Transcript" });
    this.#resizes.observe(this.element);
    this.element.addEventListener("scroll", () => this.#scrolled(), { passive: true });
    this.element.addEventListener("click", (event) => {
      const picked = event.target.closest(".line, .topic-heading");
      if (picked && getSelection().isCollapsed) onPick(picked.position);
    });
  }

  show(indexed) {
    const isFirst = !this.#indexed;
    this.#indexed = indexed;
    this.element.lang = indexed.view.language ?? "";
    indexed.lines.forEach((line, index) => this.#showLine(line, index));
    for (const { element } of this.#rows.splice(indexed.lines.length)) element.remove();
    while (this.element.lastChild?.childElementCount === 0) this.element.lastChild.remove();
    this.#showNames();
    this.#showHeadings();
    if (isFirst) this.follow(indexed.view.revision === null);
    requestAnimationFrame(() => this.#settle());
  }

  follow(following) {
    this.#following = following;
    this.onFollow(following);
    if (following) this.#settle();
  }

  select(index) {
    this.follow(false);
    const before = this.#indexed.positions.get(this.#selectedSeq);
    this.#selectedSeq = this.#indexed.lines[index].seq;
    for (const at of before === undefined ? [index] : [before, index]) this.#showLine(this.#indexed.lines[at], at);
  }

  reveal(index) {
    const target = this.#headings.get(index) ?? this.#rows[index].element;
    // A block has only an estimated height until it is laid out, which would otherwise move the target afterwards.
    const block = target.parentNode;
    for (const near of [block.previousSibling, block, block.nextSibling]) near?.classList.add("laid-out");
    this.element.scrollTop += target.getBoundingClientRect().top - this.element.getBoundingClientRect().top - LEAD_IN;
    this.#scrolledTo = this.element.scrollTop;
  }

  #showLine(line, index) {
    const indexed = this.#indexed;
    const selected = line.seq === this.#selectedSeq;
    const advert = indexed.inAdvert[index] === 1;
    const crossesAdvert = index > 0 && indexed.inAdvert[index - 1] !== indexed.inAdvert[index];
    // The chosen line says whose it is, since its turn may have begun far above.
    const headed = selected || crossesAdvert || indexed.startsTurn(index) || (line.speaker === null && index % 8 === 0);
    const place = headed ? indexed.axis.label(index) : null;
    const look = `${place} ${selected} ${advert} ${line.marks}`;
    const old = this.#rows[index];
    if (old && old.look === look && old.line.text === line.text && old.line.speaker === line.speaker) return;
    const name = headed && line.speaker !== null ? h("bdi", {}, indexed.name(line.speaker)) : null;
    const element = h(
      "div",
      { class: `line ${indexed.role(line.speaker)}`, "data-advert": advert, "aria-current": selected && "true" },
      headed && h("div", { class: "who" }, name, h("time", {}, place), advert && h("span", {}, "Advert")),
      h("p", { dir: "auto" }, markedText(line.text, line.marks)),
    );
    element.position = index;
    this.#rows[index] = { line, look, element, name };
    if (old) {
      old.element.replaceWith(element);
      return;
    }
    if (index % BLOCK === 0) this.#resizes.observe(this.element.appendChild(h("div", { class: "block" })));
    this.element.lastChild.append(element);
  }

  #showNames() {
    const indexed = this.#indexed;
    const cast = JSON.stringify(indexed.view.speakers.map(({ speaker, name, role }) => [speaker, name, role]));
    if (this.#cast && cast !== this.#cast) {
      for (const { line, element, name } of this.#rows) {
        element.className = `line ${indexed.role(line.speaker)}`;
        if (name) setText(name, indexed.name(line.speaker));
      }
    }
    this.#cast = cast;
  }

  #showHeadings() {
    const stale = this.#headings;
    this.#headings = new Map();
    for (const topic of this.#indexed.topics) {
      const { first, number } = topic;
      const heading = stale.get(first) ?? h("h3", { class: "topic-heading" });
      stale.delete(first);
      heading.position = first;
      morph(heading, [h("b", {}, `Topic ${number}`), h("bdi", {}, topicName(topic))]);
      if (heading.nextSibling !== this.#rows[first].element) this.#rows[first].element.before(heading);
      this.#headings.set(first, heading);
    }
    for (const heading of stale.values()) heading.remove();
  }

  #settle() {
    if (this.#following) this.element.scrollTop = this.element.scrollHeight;
    this.#scrolledTo = this.element.scrollTop;
    this.#settledHeight = this.element.scrollHeight;
    this.#reportSight();
  }

  #scrolled() {
    const { scrollTop, scrollHeight, clientHeight } = this.element;
    const atEnd = scrollHeight - scrollTop - clientHeight < NEAR_END;
    // Growth and our own scrolling fire this too. Only the reader moves up from the end, or down to it.
    const movedUp = scrollTop < this.#scrolledTo && scrollHeight === this.#settledHeight;
    if (this.#following && !atEnd && movedUp) this.follow(false);
    else if (!this.#following && atEnd && scrollTop > this.#scrolledTo) this.follow(true);
    this.#scrolledTo = scrollTop;
    this.#reportSight();
  }

  #reportSight() {
    if (!this.#rows.length) return;
    const { top, bottom } = this.element.getBoundingClientRect();
    const reaching = (parent, y) =>
      [...parent.children].find((child) => child.getBoundingClientRect().bottom > y) ?? parent.lastChild;
    const lineAt = (y) => reaching(reaching(this.element, y), y).position;
    this.onSight(lineAt(top), lineAt(bottom));
  }
}
