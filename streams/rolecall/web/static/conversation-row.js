// A conversation's row in a list: in the monitor, in the index of reports, or in an archive.

import { h } from "./dom.js";
import { GENRE_NAMES, ROLE_NAMES, conversationDetails, count, nameOf, percent, wordList } from "./format.js";

const MOST_KEYWORDS = 10;
const MOST_TITLES = 4;

export function columnHeadings(title, topics, ...more) {
  const names = [topics, "Host or leader", "Balance of talk", ...more].filter(Boolean);
  const columns = names.map((name) => h("span", { "aria-hidden": "true" }, name));
  return h("div", { class: "row columns" }, h("h2", {}, title), columns);
}

export function rowCells(summary) {
  const { language, leader, voices } = summary;
  const describe = (share) => `${nameOf(share)} ${percent(share.talk_share)}`;
  const part = (share) =>
    h("span", { class: share.role, title: describe(share), style: { width: `${share.talk_share * 100}%` } });
  return [
    nameCell(summary),
    h("div", { class: "keywords", lang: language }, topicsCell(summary)),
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

/** Nothing here is cut short, since episodes of one programme may differ only in the last letters. */
function nameCell(summary) {
  const { part, genre, speakers, mentions } = summary;
  const { name, details, id } = conversationDetails(summary);
  const about = [
    ...details,
    part > 1 && `Part ${part}`,
    GENRE_NAMES[genre],
    speakers && count(speakers, "speaker"),
    id,
  ];
  return h(
    "div",
    { class: "about" },
    h("bdi", { class: "name" }, name),
    mentions > 0 && h("span", { class: "term" }, count(mentions, "mention")),
    h("small", {}, about.filter(Boolean).join(" · ")),
  );
}

function topicsCell({ closed, topic_titles, keywords }) {
  const words = wordList(keywords.slice(0, MOST_KEYWORDS));
  if (!topic_titles.length) return words;
  if (closed) return wordList(topic_titles.slice(0, MOST_TITLES));
  return [h("bdi", {}, topic_titles.at(-1)), h("small", {}, words)];
}
