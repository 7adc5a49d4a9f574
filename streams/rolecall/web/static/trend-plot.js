// How often a search matches over time, as a bar for each day, week, month or year. A bar narrows the search to it.

import { addressFields, addressOf } from "./address.js";
import { filteredBy } from "./archive-list.js";
import { h } from "./dom.js";
import { count, dayName, number } from "./format.js";

const MOST_BARS = 64;
const DAY_MS = 86_400_000;
const monthNames = new Intl.DateTimeFormat("en-GB", { month: "short", year: "numeric", timeZone: "UTC" });

const iso = (time) => new Date(time).toISOString().slice(0, 10);
const laterByMonths = (time, months) => new Date(time).setUTCMonth(new Date(time).getUTCMonth() + months);

/** `start` gives the first day of the period that has a day, and `next` that of the period after. */
const PERIODS = [
  { name: "day", days: 1, start: Date.parse, next: (time) => time + DAY_MS, label: (time) => dayName(iso(time)) },
  {
    name: "week",
    days: 7,
    start: (day) => Date.parse(day) - ((new Date(day).getUTCDay() + 6) % 7) * DAY_MS,
    next: (time) => time + 7 * DAY_MS,
    label: (time) => dayName(iso(time)),
  },
  {
    name: "month",
    days: 31,
    start: (day) => Date.parse(day.slice(0, 7)),
    next: (time) => laterByMonths(time, 1),
    label: (time) => monthNames.format(time),
  },
  {
    name: "year",
    days: Infinity,
    start: (day) => Date.parse(`${day.slice(0, 4)}-01`),
    next: (time) => laterByMonths(time, 12),
    label: (time) => iso(time).slice(0, 4),
  },
];

/** With the `measure` "rate", a period that has more shows does not look busier for that alone. */
export function trendCard(dates, measure) {
  const dated = dates.filter(({ date }) => date !== null);
  const undated = dates.find(({ date }) => date === null)?.utterances;
  if (!dated.length) {
    const reason = h("p", { class: "empty" }, "These shows have no dates, so there is nothing to plot.");
    return h("section", { class: "card trend" }, h("header", {}, h("h2", {}, "Over time")), reason);
  }
  const days = (Date.parse(dated.at(-1).date) - Date.parse(dated[0].date)) / DAY_MS;
  const period = PERIODS.find((each) => days / each.days < MOST_BARS);
  const bins = binned(dated, period);
  const isRate = measure === "rate";
  const heightOf = (bin) => (isRate ? (1000 * bin.utterances) / (bin.all_utterances || 1) : bin.utterances);
  const top = roundedUp(Math.max(...bins.map(heightOf)), isRate ? 0.01 : 2);
  const labelled = new Set([0, Math.floor((bins.length - 1) / 2), bins.length - 1]);
  return h(
    "section",
    { class: "card trend" },
    h("header", {}, h("h2", {}, `Over time, by ${period.name}`), measureChoice(isRate)),
    h(
      "div",
      { class: "plot" },
      h("div", { class: "levels", "aria-hidden": "true" }, ...[top, top / 2, 0].map((at) => h("span", {}, number(at)))),
      h("div", { class: "bars" }, ...bins.map((bin) => bar(bin, period, heightOf(bin) / top))),
      h("div", { class: "periods" }, ...[...labelled].map((at) => h("span", {}, period.label(bins[at].start)))),
    ),
    undated > 0 && h("small", {}, `Not plotted: ${count(undated, "utterance")} in shows that have no date.`),
  );
}

function binned(dated, period) {
  const byStart = Map.groupBy(dated, ({ date }) => period.start(date));
  const bins = [];
  for (let start = period.start(dated[0].date); start <= Date.parse(dated.at(-1).date); start = period.next(start)) {
    const sum = (field) => [field, (byStart.get(start) ?? []).reduce((total, row) => total + row[field], 0)];
    const sums = ["utterances", "conversations", "all_utterances", "all_conversations"].map(sum);
    bins.push({ start, ...Object.fromEntries(sums) });
  }
  return bins;
}

function roundedUp(value, least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, least)));
  return [2, 4, 6, 8, 10].map((factor) => factor * power).find((top) => top >= value);
}

function bar({ start, utterances, conversations, all_conversations }, period, height) {
  const when = `${period.name === "week" ? "Week of " : ""}${period.label(start)}`;
  if (!all_conversations) return h("span", { title: `${when}: no shows` });
  const title = `${when}: ${count(utterances, "utterance")} in ${conversations} of ${count(all_conversations, "show")}`;
  const { since = "", until = "9999-12-31" } = addressFields();
  const [first, last] = [iso(start), iso(period.next(start) - DAY_MS)];
  const href =
    utterances > 0 && filteredBy({ since: first > since ? first : since, until: last < until ? last : until });
  return h("a", { href, title, "aria-label": title }, h("span", { style: { height: `${height * 100}%` } }));
}

function measureChoice(isRate) {
  const choice = (measure, text) => {
    const href = addressOf({ ...addressFields(), measure });
    return h("a", { href, "aria-current": (measure === "rate") === isRate && "true" }, text);
  };
  return h(
    "nav",
    { class: "measures", "aria-label": "Measure" },
    choice(null, "Count"),
    choice("rate", "Per 1,000 utterances"),
  );
}
