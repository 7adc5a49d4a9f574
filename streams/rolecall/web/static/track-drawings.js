// The drawings along the axis: a speaker's turns, and the weight of a component of the topic mixture.

import { svg } from "./dom.js";

const WIDTH = 1000;
const THINNEST = 1.2;
const POINT_WIDTH = 5;

const drawing = (path) =>
  svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} 100`, preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("path", { d: path }),
  );

/** Each speaker's stretches of talk. Those too close to tell apart are joined, which bounds the drawing's size. */
export function stretchesBySpeaker(indexed) {
  const stretches = new Map();
  indexed.lines.forEach(({ speaker }, index) => {
    if (!stretches.has(speaker)) stretches.set(speaker, []);
    const [own, left, right] = [
      stretches.get(speaker),
      indexed.axis.left(index) * WIDTH,
      indexed.axis.right(index) * WIDTH,
    ];
    const last = own.at(-1);
    const reach = indexed.startsTurn(index) ? 0.2 : Math.max(THINNEST, (2 * WIDTH) / indexed.axis.span);
    if (last && left >= last[0] && left - last[1] < reach) last[1] = Math.max(last[1], right);
    else own.push([left, right]);
  });
  return stretches;
}

export function turnsDrawing(stretches) {
  const bar = ([left, right]) =>
    `M${left.toFixed(1)} 0h${Math.max(right - left, THINNEST).toFixed(1)}v100H${left.toFixed(1)}z`;
  return drawing(stretches.map(bar).join(""));
}

export function pointsDrawing(places) {
  const lefts = new Set(places.map((place) => Math.min(Math.round(place * WIDTH), WIDTH - POINT_WIDTH)));
  return turnsDrawing([...lefts].map((left) => [left, left + POINT_WIDTH]));
}

export function mixtureDrawing(indexed, weights, ceiling) {
  const { axis, lines, view } = indexed;
  const height = (weight) => (100 - (100 * weight) / ceiling).toFixed(0);
  let reached = 0;
  const points = weights.map((weight, at) => {
    const first = at * view.theme_step;
    const last = Math.min(first + view.theme_step, lines.length) - 1;
    reached = Math.max(reached, ((axis.left(first) + axis.right(last)) / 2) * WIDTH);
    return `${reached.toFixed(1)} ${height(weight)}`;
  });
  return drawing(`M0 100V${height(weights[0])}L${points.join(" ")}H${WIDTH}V100z`);
}
