// The list of conversations, for the monitor and for a folder of reports. A change touches only its own row.

import { addressFields, amendAddress } from "./address.js";
import { columnHeadings, rowCells } from "./conversation-row.js";
import { h, morph, searchBox, setText } from "./dom.js";
import { GENRE_NAMES, conversationName, count, dayName, duration, number } from "./format.js";
import { mentionItem } from "./mentions.js";

const QUIET_AFTER = 60;
const MOST_LATEST_MENTIONS = 20;

/** Without case, accents or punctuation, "O'Donnell" is found in "odonnell" and in "o-donnell". */
const folded = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\p{M}\p{P}\p{S}ʼ]/gu, "")
    .toLowerCase();
const naturally = new Intl.Collator("en", { numeric: true }).compare;
const lastClosedFirst = (a, b) => b.closed_at - a.closed_at || naturally(a.conversation_id, b.conversation_id);
const newestFirst = (a, b) => naturally(b.date ?? "", a.date ?? "") || naturally(a.conversation_id, b.conversation_id);

export class Overview {
  #rows = new Map();
  #now = 0;
  #problem = null;
  #search = searchBox("Search titles, people and topics", { oninput: () => this.#searched() });
  #tally = h("p", { class: "muted" });
  #empty = h("p", { class: "empty", hidden: true });
  #mentions = h("ul", { class: "mentions" });
  #mentionsCard = h(
    "section",
    { class: "card mentions-card", hidden: true },
    h("header", {}, h("h2", {}, "Latest mentions")),
    this.#mentions,
  );
  #groups;

  /** `linkTo(id, seq)` gives the address of a conversation or a moment. A `live` list says when each was last heard. */
  constructor(linkTo, live) {
    this.linkTo = linkTo;
    this.live = live;
    // Open conversations keep their places, so that none moves from under the pointer.
    this.#groups = {
      open: group("Open", "Present topic", live, null),
      closed: group(live ? "Recently closed" : "Conversation", "Topics", live, live ? lastClosedFirst : newestFirst),
    };
    this.element = h(
      "div",
      { class: live ? "overview live" : "overview" },
      h("div", { class: "heading" }, h("div", {}, h("h1", {}, "Conversations"), this.#tally), this.#search),
      this.#mentionsCard,
      Object.values(this.#groups).map(({ element }) => element),
      this.#empty,
    );
  }

  /** With `whole`, conversations that are not among `summaries` are gone. */
  update(summaries, removed = [], whole = false) {
    const kept = new Set(summaries.map((summary) => summary.conversation_id));
    for (const id of whole ? [...this.#rows.keys()].filter((id) => !kept.has(id)) : removed) {
      this.#rows.get(id)?.element.remove();
      this.#rows.delete(id);
    }
    const focused = document.activeElement;
    const moved = summaries.filter((summary) => this.#put(summary));
    if (moved.some((summary) => summary.closed)) this.#sortClosed();
    if (focused !== document.activeElement) focused.focus({ preventScroll: true });
    this.#filter();
  }

  /** `now` is the server's time, so that a wrong clock here does not matter. */
  tick(now, problem) {
    [this.#now, this.#problem] = [now, problem];
    for (const row of this.#rows.values()) this.#showAge(row);
    this.#filter();
  }

  searchAsAddressed() {
    this.#search.value = addressFields().q ?? "";
    this.#filter();
  }

  #searched() {
    amendAddress({ q: this.#search.value });
    this.#filter();
  }

  /** Returns whether the row may now belong elsewhere. */
  #put(summary) {
    const row = this.#rows.get(summary.conversation_id) ?? this.#newRow(summary.conversation_id);
    const { heard_at, ...rest } = summary;
    const content = JSON.stringify(rest);
    if (content !== row.content) {
      morph(row.cells, rowCells(summary));
      row.text = null;
    }
    const { list } = this.#groups[summary.closed ? "closed" : "open"];
    const moved = row.element.parentNode !== list || row.summary.closed_at !== summary.closed_at;
    if (row.element.parentNode !== list) list.append(row.element);
    Object.assign(row, { summary, content });
    this.#showAge(row);
    return moved;
  }

  #newRow(id) {
    const [cells, age] = [h("div", { class: "cells" }), h("div", { class: "age" })];
    const element = h("li", {}, h("a", { class: "row", href: this.linkTo(id) }, cells, this.live && age));
    this.#rows.set(id, { element, cells, age });
    return this.#rows.get(id);
  }

  #sortClosed() {
    const { list, order } = this.#groups.closed;
    const closed = [...this.#rows.values()].filter(({ summary }) => summary.closed);
    let next = list.firstChild;
    for (const { element } of closed.sort((a, b) => order(a.summary, b.summary))) {
      if (element === next) next = next.nextSibling;
      else list.insertBefore(element, next);
    }
  }

  #showAge({ summary, age }) {
    if (summary.heard_at === null) return;
    const seconds = this.#now - summary.heard_at;
    const quiet = !summary.closed && seconds >= QUIET_AFTER;
    setText(age, quiet ? `quiet for ${duration(seconds)}` : timeAgo(seconds));
    age.classList.toggle("quiet", quiet);
  }

  #filter() {
    const terms = folded(this.#search.value).split(/\s+/).filter(Boolean);
    const shown = { open: [], closed: [] };
    for (const row of this.#rows.values()) {
      const matches = terms.every((term) => (row.text ??= searchedText(row.summary)).includes(term));
      if (row.element.hidden === matches) row.element.hidden = !matches;
      if (matches) shown[row.summary.closed ? "closed" : "open"].push(row.summary);
    }
    for (const [state, { element }] of Object.entries(this.#groups)) element.hidden = !shown[state].length;
    const [found, all] = [shown.open.length + shown.closed.length, this.#rows.size];
    const tally = this.live
      ? `${number(shown.open.length)} open · ${number(shown.closed.length)} closed`
      : count(all, "conversation");
    setText(this.#tally, terms.length ? `${number(found)} of ${number(all)} match` : tally);
    const none = this.#problem
      ? "Nothing to show yet."
      : "No conversations yet. They appear as soon as somebody speaks.";
    setText(this.#empty, all ? "No conversation matches." : none);
    this.#empty.hidden = found > 0;
    if (this.live) this.#showMentions([...shown.open, ...shown.closed]);
  }

  #showMentions(summaries) {
    const all = summaries.flatMap((summary) => summary.latest_mentions.map((mention) => ({ ...mention, summary })));
    all.sort((a, b) => b.heard_at - a.heard_at || b.seq - a.seq);
    const item = ({ summary, ...mention }) => {
      const about = [mention.name, conversationName(summary), timeAgo(this.#now - mention.heard_at)];
      const href = this.linkTo(summary.conversation_id, mention.seq);
      return mentionItem(mention, h("small", {}, about.filter(Boolean).join(" · ")), { href });
    };
    this.#mentionsCard.hidden = !all.length;
    morph(this.#mentions, all.slice(0, MOST_LATEST_MENTIONS).map(item));
  }
}

function group(title, topics, live, order) {
  const list = h("ul", { class: "rows" });
  const head = columnHeadings(title, topics, live && "Last heard");
  return { list, order, element: h("section", { class: "card", hidden: true }, head, list) };
}

const timeAgo = (seconds) =>
  seconds < 5 ? "just now" : `${duration(seconds < 60 ? seconds - (seconds % 5) : seconds)} ago`;

function searchedText({ conversation_id, title, programme, date, source, genre, topic_titles, search_terms }) {
  const about = [conversation_id, title, programme, date, date && dayName(date), source, GENRE_NAMES[genre]];
  return folded([...about, ...topic_titles, ...search_terms].join("\n"));
}
