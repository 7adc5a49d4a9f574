// The archive's conversations, by programme and date.

import { addressOf } from "./address.js";
import { request } from "./api.js";
import { ask, filteredBy, listScreen, nothingFound, pager } from "./archive-list.js";
import { columnHeadings, rowCells } from "./conversation-row.js";
import { h } from "./dom.js";
import { count, dateRange, number } from "./format.js";
import { toast } from "./toast.js";

const months = new Intl.DateTimeFormat("en-GB", { month: "long", year: "numeric", timeZone: "UTC" });

export function showsScreen() {
  const onClick = ({ target }) => target.closest("[data-download]") && downloadCorrections();
  return listScreen({ placeholder: "Filter by title or speaker", draw, onClick });
}

async function draw(fields, programmes) {
  const { conversations, total, more } = await ask("conversations", fields);
  const chosen = programmes.find(({ name }) => name === fields.programme);
  const cards = [...Map.groupBy(conversations, ({ date }) => date?.slice(0, 7))].map(monthCard);
  const none = nothingFound(programmes.length ? "No conversation matches." : "The archive is empty.");
  const list = h("div", {}, cards.length ? cards : none, pager(fields, conversations.length, more));
  return {
    title: fields.programme ?? "Shows",
    subtitle: [count(total, "conversation"), chosen && dateRange(chosen)].filter(Boolean).join(" · "),
    actions: h("button", { class: "button", "data-download": true }, "Download corrections"),
    content: [h("div", { class: "with-sidebar" }, programmeList(programmes, chosen), list)],
  };
}

function monthCard([month, summaries]) {
  const row = (summary) =>
    h("li", {}, h("a", { class: "row", href: addressOf({ id: summary.conversation_id }) }, rowCells(summary)));
  const head = columnHeadings(month ? months.format(new Date(month)) : "No date", "Topics");
  return h("section", { class: "card" }, head, h("ul", { class: "rows" }, summaries.map(row)));
}

function programmeList(programmes, chosen) {
  const item = (programme, text, conversations) => {
    const link = { href: filteredBy({ programme }), "aria-current": programme === chosen?.name && "true" };
    return h("li", {}, h("a", link, h("bdi", {}, text), h("small", {}, number(conversations))));
  };
  const named = programmes.filter(({ name }) => name);
  const all = programmes.reduce((sum, { conversations }) => sum + conversations, 0);
  const items = named.map(({ name, conversations }) => item(name, name, conversations));
  const list = h("ul", {}, item(undefined, "All programmes", all), items);
  return h("nav", { class: "card programmes", "aria-label": "Programmes", hidden: !named.length }, list);
}

/** A plain link could not send the token. */
async function downloadCorrections() {
  try {
    const sheet = await (await request("api/archive/corrections.csv")).blob();
    if (!(await sheet.text()).trim().includes("\n")) return toast("No speaker has been corrected yet.");
    h("a", { href: URL.createObjectURL(sheet), download: "corrections.csv" }).click();
  } catch (error) {
    toast(error.message);
  }
}
