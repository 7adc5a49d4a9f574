// Searching what was said: how often over time, by whom, and each moment.

import { addressOf } from "./address.js";
import { ask, filteredBy, listScreen, nothingFound, pager } from "./archive-list.js";
import { h } from "./dom.js";
import { ROLE_NAMES, conversationDetails, count, moment, number } from "./format.js";
import { markedText } from "./marked-text.js";
import { trendCard } from "./trend-plot.js";

const HELP = 'Every word must be in one utterance. Put "a phrase" in quotes, and end a word with * for any ending.';

export function searchScreen() {
  // Counting reads every match, so it is not done again for another page or person, and the moments do not wait for it.
  let counting = { key: null };

  function countsFor({ q, programme, since, until }) {
    const key = JSON.stringify([q, programme, since, until]);
    if (counting.key !== key) counting = { key, answer: ask("counts", { q, programme, since, until }) };
    counting.answer.catch(() => (counting = { key: null }));
    return counting.answer;
  }

  async function draw(fields) {
    if (!fields.q) return { title: "Search", subtitle: "Who said it, where and when", content: [nothingFound(HELP)] };
    const { hits, more, name } = await ask("search", fields);
    if (!hits.length && !fields.person && !fields.offset) {
      return { title: "Search", subtitle: HELP, content: [nothingFound("Nobody said that.")] };
    }
    const moments = [hitsCard(hits, name), pager(fields, hits.length, more)];
    const drawn = (subtitle, ...cards) => ({
      title: "Search",
      subtitle,
      content: [h("div", { class: "counts" }, cards), ...moments],
    });
    const withCounts = ({ dates, people }) =>
      drawn(tallyOf(dates), trendCard(dates, fields.measure), speakersCard(people, fields.person));
    return { ...drawn("Counting…", h("div", { class: "card trend" })), complete: countsFor(fields).then(withCounts) };
  }

  const onSearch = (q) => (location.hash = filteredBy({ q }));
  return listScreen({ placeholder: "Search what was said", draw, onSearch });
}

function tallyOf(dates) {
  const total = (field) => dates.reduce((sum, row) => sum + row[field], 0);
  const shows = `${number(total("conversations"))} of ${count(total("all_conversations"), "show")}`;
  return `${count(total("utterances"), "utterance")} in ${shows}`;
}

function speakersCard(people, chosen) {
  const row = ({ person, name, utterances }) => {
    const link = {
      href: filteredBy({ person: person === chosen ? null : person }),
      "aria-current": person === chosen && "true",
    };
    const bar = h("span", { style: { width: `${(100 * utterances) / people[0].utterances}%` } });
    const meter = h("span", { class: "meter" }, bar);
    return h("li", {}, h("a", link, h("bdi", {}, name), meter, h("span", {}, number(utterances))));
  };
  const header = h("header", {}, h("h2", {}, "Who said it most"));
  return h("section", { class: "card said-most", hidden: !people.length }, header, h("ul", {}, people.map(row)));
}

function hitsCard(hits, name) {
  const everybody = name && h("a", { href: filteredBy({ person: null }) }, "Show everybody");
  const header = h("header", {}, h("h2", {}, name ? `Said by ${name}` : "Moments, newest first"), everybody);
  const list = hits.length ? h("ul", { class: "rows" }, hits.map(hitRow)) : nothingFound("They did not say that.");
  return h("section", { class: "card hits" }, header, list);
}

function hitRow(hit) {
  const { conversation_id, seq, role } = hit;
  const { name, details } = conversationDetails(hit);
  const where = [...details, moment(seq, hit.start), hit.advert ? "Advert" : hit.topic];
  const link = h(
    "a",
    { class: "row", href: addressOf({ id: conversation_id, seq }) },
    h(
      "div",
      { class: role },
      h("bdi", { class: "name" }, hit.name ?? hit.speaker),
      role && h("small", { class: "role" }, ROLE_NAMES[role]),
    ),
    h("q", { dir: "auto" }, markedText(hit.text, hit.marks)),
    h("div", { class: "about" }, h("bdi", {}, name), h("small", {}, where.filter(Boolean).join(" · "))),
  );
  return h("li", {}, link);
}
