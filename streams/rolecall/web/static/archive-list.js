// What the archive's lists share: filters that live in the address, loading, and paging.

import { addressFields, addressOf, amendAddress, queryOf } from "./address.js";
import { request } from "./api.js";
import { display } from "./app.js";
import { showNothing } from "./connection-status.js";
import { h, morph, searchBox } from "./dom.js";
import { number } from "./format.js";
import { returnToList } from "./list-place.js";

const PAGE_ROWS = 50;
const TYPING_MS = 200;
const PATIENCE_MS = 100;

export const ask = async (name, fields = {}) => (await request(`api/archive/${name}?${queryOf(fields)}`)).json();

/** The present address with other filters, from its first row. */
export const filteredBy = (changes) => addressOf({ ...addressFields(), offset: null, ...changes });

export const nothingFound = (text) => h("p", { class: "empty" }, text);

/**
 * `draw(fields, programmes)` gives the `title`, `subtitle`, `actions` and `content` for an address, and may
 * promise a `complete` version of them. With `onSearch` the box waits for Enter, and does not filter as it is typed in.
 */
export function listScreen({ placeholder, draw, onSearch, onClick }) {
  const [heading, results] = [h("div", { class: "heading" }), h("div")];
  const filters = new Filters(placeholder, onSearch, () => load());
  const element = h("div", { class: "archive overview", onclick: onClick }, heading, filters.element, results);
  let [programmes, problems, loads] = [null, null, 0];

  async function load(returning = false) {
    const turn = ++loads;
    results.ariaBusy = "true";
    const first = await attempt(async () => {
      programmes ??= (await ask("programmes")).programmes;
      filters.show(programmes);
      return draw(addressFields(), programmes);
    });
    const complete = first.complete && attempt(() => first.complete);
    // A page that is soon complete is drawn once.
    const soon = complete && (await Promise.race([complete, new Promise((done) => setTimeout(done, PATIENCE_MS))]));
    if (turn !== loads) return;
    show(soon || first);
    if (returning || !screen.isDrawn) returnToList();
    screen.isDrawn = true;
    const late = !soon && (await complete);
    if (late && turn === loads) show(late);
  }

  function show({ status, title, subtitle, actions, content }) {
    if (status === 401) return problems.refused();
    const name = h("div", {}, h("h1", { dir: "auto" }, title), h("p", { class: "muted" }, subtitle));
    morph(heading, [name, h("div", { class: "actions" }, actions)]);
    morph(results, content);
    results.ariaBusy = null;
    display(element, title);
  }

  const screen = {
    isList: true,
    reload: load,
    followAddress: () => load(true),
    connect(given) {
      [problems, programmes] = [given, null];
      showNothing();
      load();
      return () => loads++;
    },
  };
  return screen;
}

const attempt = (work) =>
  work().catch(({ status, message }) => ({
    status,
    title: "Archive",
    content: [h("p", { class: "failure", role: "alert" }, message)],
  }));

class Filters {
  #programme = h("select", { name: "programme", "aria-label": "Programme" });
  #dates = ["since", "until"].map((name) => h("input", { type: "date", name, max: "9999-12-31" }));
  #shownFor = null;
  #timer;

  constructor(placeholder, onSearch, onChange) {
    this.box = searchBox(placeholder, { name: "q", maxlength: 1000 });
    const changed = ({ target }) => {
      if (target === this.box && onSearch) return;
      amendAddress({ [target.name]: target.value, offset: null });
      this.#shownFor = location.hash;
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.element.isConnected && onChange(), TYPING_MS);
    };
    const submitted = (event) => {
      event.preventDefault();
      onSearch?.(this.box.value.trim());
    };
    this.element = h(
      "form",
      { class: "filters", role: "search", oninput: changed, onsubmit: submitted },
      h("div", { class: "query" }, this.box, h("button", { class: "button primary", hidden: !onSearch }, "Search")),
      this.#programme,
      h("label", {}, "From", this.#dates[0]),
      h("label", {}, "To", this.#dates[1]),
    );
  }

  /** What the reader is typing stays, unless the address has changed by other means. */
  show(programmes) {
    const fields = addressFields();
    const names = programmes.map(({ name }) => name).filter(Boolean);
    const options = [...new Set([...names, fields.programme].filter(Boolean))];
    const option = (value, text) => h("option", { value }, text);
    morph(this.#programme, [option("", "All programmes"), ...options.map((name) => option(name, name))]);
    this.#programme.hidden = !options.length;
    this.#programme.value = fields.programme ?? "";
    if (this.#shownFor === location.hash) return;
    for (const control of [this.box, ...this.#dates]) control.value = fields[control.name] ?? "";
    this.#shownFor = location.hash;
  }
}

export function pager(fields, rows, more) {
  const offset = Number(fields.offset ?? 0);
  const link = (to, text) => h("a", { class: "button", href: filteredBy({ offset: to > 0 ? to : null }) }, text);
  return h(
    "nav",
    { class: "pager", "aria-label": "Pages", hidden: !offset && !more },
    offset > 0 && link(offset - PAGE_ROWS, "‹ Previous"),
    rows > 0 && h("span", { class: "muted" }, `${number(offset + 1)} to ${number(offset + rows)}`),
    more && link(offset + PAGE_ROWS, "Next ›"),
  );
}
