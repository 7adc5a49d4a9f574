// The list of conversations, for the monitor and for a folder of reports. A change touches only its own row.

import { h, morph, setText } from "./dom.js";
import { GENRE_NAMES, ROLE_NAMES, count, duration, nameOf, number, percent, wordList } from "./format.js";

const QUIET_AFTER = 60;
const MOST_KEYWORDS = 10;

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

export class Overview {
  #rows = new Map();
  #now = 0;
  #search = h("input", {
    type: "search",
    placeholder: "Search titles, people and topics",
    "aria-label": "Search",
    oninput: () => this.#filter(),
  });
  #tally = h("p", { class: "muted" });
  #empty = h("p", { class: "empty", hidden: true });
  #groups;

  /** `linkTo(id)` gives a conversation's address. A `live` list also says when each was last heard. */
  constructor(linkTo, live) {
    this.linkTo = linkTo;
    this.live = live;
    this.#groups = {
      open: group("Open", "Present topic", live),
      closed: group(live && "Recently closed", "Topics", live),
    };
    this.element = h(
      "div",
      { class: live ? "overview live" : "overview" },
      h("div", { class: "heading" }, h("div", {}, h("h1", {}, "Conversations"), this.#tally), this.#search),
      Object.values(this.#groups).map(({ element }) => element),
      this.#empty,
    );
    document.addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target === this.#search || !this.element.isConnected) return;
      event.preventDefault();
      this.#search.focus();
    });
  }

  /** With `whole`, conversations that are not among `summaries` are gone. */
  update(summaries, removed = [], whole = false) {
    const kept = new Set(summaries.map((summary) => summary.conversation_id));
    for (const id of whole ? [...this.#rows.keys()].filter((id) => !kept.has(id)) : removed) {
      this.#rows.get(id)?.element.remove();
      this.#rows.delete(id);
    }
    for (const summary of summaries) this.#put(summary);
    this.#filter();
  }

  /** `now` is the server's time, so that a wrong clock here does not matter. */
  tick(now) {
    this.#now = now;
    for (const row of this.#rows.values()) this.#showAge(row);
  }

  #put(summary) {
    const id = summary.conversation_id;
    const row = this.#rows.get(id) ?? this.#newRow(id);
    const { heard_at, ...rest } = summary;
    const content = JSON.stringify(rest);
    if (content !== row.content) {
      morph(row.cells, rowCells(summary));
      const people = summary.voices.flatMap((share) => [share.speaker, share.name]);
      row.text = folded([id, summary.title, GENRE_NAMES[summary.genre], ...people, ...summary.keywords].join("\n"));
    }
    Object.assign(row, { summary, content });
    this.#showAge(row);
    // Open conversations keep their places, so that none moves from under the pointer. The last to close is on top.
    const { list } = this.#groups[summary.closed ? "closed" : "open"];
    if (row.element.parentNode === list) return;
    const focused = row.element.contains(document.activeElement);
    list[summary.closed && this.live ? "prepend" : "append"](row.element);
    if (focused) row.element.firstChild.focus({ preventScroll: true });
  }

  #newRow(id) {
    const [cells, age] = [h("div", { class: "cells" }), h("div", { class: "age" })];
    const element = h("li", {}, h("a", { class: "row", href: this.linkTo(id) }, cells, this.live && age));
    this.#rows.set(id, { element, cells, age });
    return this.#rows.get(id);
  }

  #showAge({ summary, age }) {
    if (summary.heard_at === null) return;
    const seconds = this.#now - summary.heard_at;
    const quiet = !summary.closed && seconds >= QUIET_AFTER;
    const rounded = duration(seconds < 60 ? seconds - (seconds % 5) : seconds);
    setText(age, seconds < 5 ? "just now" : quiet ? `quiet for ${rounded}` : `${rounded} ago`);
    age.classList.toggle("quiet", quiet);
  }

  #filter() {
    const terms = folded(this.#search.value).split(/\s+/).filter(Boolean);
    const shown = { open: 0, closed: 0 };
    for (const { element, text, summary } of this.#rows.values()) {
      const matches = terms.every((term) => text.includes(term));
      if (element.hidden === matches) element.hidden = !matches;
      if (matches) shown[summary.closed ? "closed" : "open"]++;
    }
    for (const [state, { element }] of Object.entries(this.#groups)) element.hidden = !shown[state];
    const [found, all] = [shown.open + shown.closed, this.#rows.size];
    const tally = this.live
      ? `${number(shown.open)} open · ${number(shown.closed)} closed`
      : count(all, "conversation");
    setText(this.#tally, terms.length ? `${number(found)} of ${number(all)} match` : tally);
    setText(
      this.#empty,
      all ? "No conversation matches." : "No conversations yet. They appear here as soon as somebody speaks.",
    );
    this.#empty.hidden = found > 0;
  }
}

function group(title, topics, live) {
  const list = h("ul");
  const names = [topics, "Host or leader", "Balance of talk", live && "Last heard"].filter(Boolean);
  const columns = names.map((name) => h("span", { "aria-hidden": "true" }, name));
  const head = h("div", { class: "row columns" }, h("h2", {}, title || "Conversation"), columns);
  return { list, element: h("section", { class: "card", hidden: true }, head, list) };
}

function rowCells({ conversation_id, title, genre, language, speakers, keywords, leader, voices }) {
  const about = [GENRE_NAMES[genre], speakers && count(speakers, "speaker"), title && conversation_id];
  const describe = (share) => `${nameOf(share)} ${percent(share.talk_share)}`;
  const part = (share) =>
    h("span", { class: share.role, title: describe(share), style: { width: `${share.talk_share * 100}%` } });
  return [
    h(
      "div",
      {},
      h("bdi", { class: "name" }, title ?? conversation_id),
      h("small", {}, about.filter(Boolean).join(" · ")),
    ),
    h("div", { class: "keywords", lang: language }, wordList(keywords.slice(0, MOST_KEYWORDS))),
    h(
      "div",
      { class: leader?.role },
      leader && [h("bdi", {}, nameOf(leader)), h("small", { class: "role" }, ROLE_NAMES[leader.role])],
    ),
    h(
      "div",
      { class: "balance", role: "img", "aria-label": voices.slice(0, 3).map(describe).join(", ") },
      voices.map(part),
    ),
  ];
}
