// One person across the archive: where they appeared, and joining or parting them where rolecall was wrong.

import { addressFields, addressOf } from "./address.js";
import { post } from "./api.js";
import { ask, filteredBy, listScreen, nothingFound, pager } from "./archive-list.js";
import { roleCounts, table } from "./archive-people.js";
import { h } from "./dom.js";
import { field, formDialog } from "./form-dialog.js";
import { ROLE_NAMES, conversationDetails, conversationName, count, dateRange, duration } from "./format.js";

const MOST_SPELLINGS = 6;
const MOST_CHOICES = 8;

export function personScreen() {
  let shown;

  async function draw(fields) {
    shown = await ask("person", fields);
    const { person, spellings, appearances, more } = shown;
    const others = spellings.filter((name) => name !== person.name).slice(0, MOST_SPELLINGS);
    const rows = appearances.map((appearance, index) => appearanceRow(appearance, index, person));
    const list = table("appearances", ["Appearances", "Named", "Role", "Talk time"], rows);
    return {
      title: person.name,
      subtitle: [
        factsOf(person),
        h("span", { class: "role-counts" }, roleCounts(person.roles)),
        others.length > 0 && h("small", {}, `Also found as ${others.join(" · ")}`),
      ],
      actions: h("button", { class: "button", "data-join": true }, "Same person as…"),
      content: [rows.length ? list : nothingFound("No appearance matches."), pager(fields, rows.length, more)],
    };
  }

  function onClick({ target }) {
    const { join, part } = target.closest("[data-join], [data-part]")?.dataset ?? {};
    if (join !== undefined) askToJoin(shown.person, screen.reload);
    if (part !== undefined) askToPart(shown.person, shown.appearances[part], screen.reload);
  }

  const onSearch = (q) => (location.hash = filteredBy({ page: "search", q, person: addressFields().person }));
  const screen = listScreen({ placeholder: "Search what they said", draw, onSearch, onClick });
  return screen;
}

function factsOf(person) {
  const facts = [count(person.conversations, "show"), `${duration(person.talk_time)} of talk`, dateRange(person)];
  return facts.filter(Boolean).join(" · ");
}

function appearanceRow(appearance, index, person) {
  const { conversation_id, role, talk_time, first_seq } = appearance;
  const { name, details, id } = conversationDetails(appearance);
  const about = [...details, id].filter(Boolean).join(" · ");
  const link = h(
    "a",
    { class: "row", href: addressOf({ id: conversation_id, seq: first_seq }) },
    h("div", { class: "about" }, h("bdi", { class: "name" }, name), h("small", {}, about)),
    h("bdi", {}, appearance.name),
    h("div", { class: `role ${role}` }, ROLE_NAMES[role]),
    h("div", {}, duration(talk_time)),
  );
  const part = h("button", { class: "button", "data-part": index }, "Not them");
  return h("li", {}, link, person.conversations > 1 && part);
}

function askToPart({ person, name }, appearance, reload) {
  const { conversation_id, speaker } = appearance;
  const save = () => post("api/archive/part", { person, conversation_id, speaker }).then(() => reload());
  const show = conversationName(appearance);
  const explanation = `The speaker in “${show}” becomes a person of their own, apart from ${name}.`;
  formDialog("Somebody else?", "Part them", save, [h("p", {}, explanation)]);
}

function askToJoin(kept, reload) {
  const choices = h("div", { class: "choices" });
  const choice = (other) =>
    h(
      "label",
      { class: "check" },
      h("input", { type: "radio", name: "other", value: other.person }),
      h("span", {}, h("bdi", {}, other.name), h("small", {}, factsOf(other))),
    );

  async function offer() {
    const q = name.value;
    const { people } = await ask("people", { q }).catch(() => ({ people: [] }));
    if (q !== name.value) return;
    const others = people.filter(({ person }) => person !== kept.person).slice(0, MOST_CHOICES);
    choices.replaceChildren(...(others.length ? others.map(choice) : [h("small", {}, "Nobody else matches.")]));
  }

  async function save() {
    const other = choices.querySelector(":checked")?.value;
    if (!other) throw new Error("Choose somebody from the list.");
    await post("api/archive/join", { kept: kept.person, other });
    await reload();
  }

  const name = h("input", { id: "other", value: kept.name.split(" ").at(-1), autocomplete: "off", oninput: offer });
  const hint = `Their appearances become those of ${kept.name}, in shows that are added later too.`;
  formDialog(["Who else is ", h("bdi", {}, kept.name), "?"], "Join them", save, [field("Name", name, hint), choices]);
  offer();
}
