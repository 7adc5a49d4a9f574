// Text with the words that were watched or searched for picked out.

import { h } from "./dom.js";

/** `marks` are pairs of a start and a stop. They count characters as Python does, where an emoji is one. */
export function markedText(text, marks = []) {
  if (!marks.length) return [text];
  const letters = [...text];
  const piece = (start, stop) => letters.slice(start, stop).join("");
  const parts = [];
  let reached = 0;
  for (const [start, stop] of marks.toSorted((a, b) => a[0] - b[0])) {
    if (stop <= reached) continue;
    parts.push(piece(reached, start), h("mark", {}, piece(Math.max(start, reached), stop)));
    reached = stop;
  }
  return [...parts, piece(reached)].filter(Boolean);
}
