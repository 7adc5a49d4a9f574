// The archive's people, those who appear most first.

import { addressOf } from "./address.js";
import { ask, listScreen, nothingFound, pager } from "./archive-list.js";
import { h } from "./dom.js";
import { ROLE_NAMES, count, dateRange, duration, number } from "./format.js";

export const peopleScreen = () => listScreen({ placeholder: "Filter by name", draw });

export const roleCounts = (roles) =>
  Object.entries(roles).map(([role, times]) =>
    h("span", { class: `role ${role}` }, `${ROLE_NAMES[role]} ${number(times)}`),
  );

export function table(kind, headings, rows) {
  const [first, ...others] = headings;
  const head = h("div", { class: "row columns" }, h("h2", {}, first), ...others.map((name) => h("span", {}, name)));
  return h("section", { class: `card ${kind}` }, head, h("ul", { class: "rows" }, rows));
}

async function draw(fields) {
  const { people, more } = await ask("people", fields);
  const row = (person) =>
    h(
      "a",
      { class: "row", href: addressOf({ person: person.person, programme: fields.programme }) },
      h("div", {}, h("bdi", { class: "name" }, person.name), h("small", {}, dateRange(person))),
      h("div", { class: "role-counts" }, roleCounts(person.roles)),
      h("div", {}, count(person.conversations, "show")),
      h("div", {}, duration(person.talk_time)),
    );
  const rows = people.map((person) => h("li", {}, row(person)));
  const list = table("people", ["Person", "Roles", "Appearances", "Talk time"], rows);
  return {
    title: "People",
    subtitle: "Speakers whose names are known, across shows",
    content: [people.length ? list : nothingFound("Nobody matches."), pager(fields, people.length, more)],
  };
}
