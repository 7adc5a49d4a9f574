// Mentions of watched terms, in one conversation or across all.

import { h } from "./dom.js";
import { markedText } from "./marked-text.js";

/** `about` says who said it, and where. `attributes` make the item a link or a button that leads to the moment. */
export function mentionItem({ term, text, marks }, about, attributes) {
  const content = [h("bdi", { class: "term" }, term), h("q", { dir: "auto" }, markedText(text, marks)), about];
  return h("li", {}, h(attributes.href ? "a" : "button", { class: "mention", ...attributes }, content));
}
