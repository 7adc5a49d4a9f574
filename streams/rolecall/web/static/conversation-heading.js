// The top of a conversation's page: what it is, who leads it, and what to beware of.

import { addressOf } from "./address.js";
import { h } from "./dom.js";
import {
  GENRE_NAMES,
  ROLE_NAMES,
  conversationDetails,
  conversationName,
  count,
  duration,
  languageName,
  nameOf,
} from "./format.js";

/** A `served` page can say whether the conversation is open, and lead to the other parts of its channel. */
export function conversationHeading(indexed, served) {
  const { view, lines, byId } = indexed;
  const leader = byId.get(view.leader);
  const open = view.revision === null;
  const state = served && h("span", { class: `state ${open ? "open" : "closed"}` }, open ? "Open" : "Closed");
  return [
    h(
      "div",
      {},
      h("div", { class: "title" }, h("h1", { dir: "auto" }, conversationName(view)), state),
      h("p", { class: "muted facts-line" }, lines.length ? headingFacts(indexed) : "Nothing has been said."),
      served && partLinks(view),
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

function headingFacts({ view, lines, axis, speakers, topics }) {
  const facts = [
    ...conversationDetails(view).details,
    (view.part > 1 || view.next_part) && `Part ${view.part}`,
    GENRE_NAMES[view.genre],
    languageName(view.language),
    axis.timed ? duration(axis.span) : count(lines.length, "utterance"),
    speakers.length && count(speakers.length, "speaker"),
    count(topics.length, "topic"),
    view.source,
  ];
  return facts.filter(Boolean).join(" · ");
}

function partLinks({ previous_part, next_part }) {
  const link = (id, text) => id && h("a", { href: addressOf({ id }) }, text);
  const links = [link(previous_part, "‹ Previous part"), link(next_part, "Continues in the next part ›")];
  return h("nav", { class: "parts", "aria-label": "Parts", hidden: !previous_part && !next_part }, links);
}
