// The topics, as a band along the axis and as a list, which has room for the keywords of even the shortest.

import { h } from "./dom.js";
import { offset, wordList } from "./format.js";

export const topicName = ({ title, keywords }) => title || wordList(keywords);

export function topicBand({ axis, topics, lines }) {
  const segment = (topic) => {
    const { first, stop, number } = topic;
    const [left, right] = [first ? axis.left(first) : 0, stop < lines.length ? axis.left(stop) : 1];
    const style = { left: offset(left), width: offset(Math.max(right - left, 0)) };
    const words = h("span", {}, h("b", {}, String(number)), " ", h("span", {}, topicName(topic)));
    return h(
      "div",
      { class: "segment", "data-go": first, style, title: `Topic ${number}: ${topicName(topic)}` },
      words,
    );
  };
  // The keyboard and screen readers use the list.
  return h("div", { class: "segments", "aria-hidden": "true" }, topics.map(segment));
}

export function topicList(indexed) {
  const item = ({ first, number, title, keywords, speaker }) => {
    const opening = h(
      "small",
      {},
      h("time", {}, indexed.axis.label(first)),
      speaker !== null && [" · ", h("bdi", {}, indexed.name(speaker))],
    );
    const words = h(
      "span",
      {},
      title && h("bdi", { class: "topic-title" }, title),
      h(title ? "small" : "span", {}, wordList(keywords)),
      opening,
    );
    return h("li", {}, h("button", { "data-go": first }, h("b", {}, String(number)), words));
  };
  return h("ul", { class: "topic-list", "aria-label": "Topics" }, indexed.topics.map(item));
}
