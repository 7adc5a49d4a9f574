// Places utterances along one axis: by time where the transcript has usable times, and otherwise by amount of text.

import { clock, number } from "./format.js";

const TIME_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 43200, 86400];
const MOST_TICKS = 7;
const CLOCK_RESET = 120;
const LEAST_SPEECH = 0.02;
const IDEOGRAPHS = /[\u3040-\u9fff]/;

const spokenSeconds = (text) => 0.3 + text.length * (IDEOGRAPHS.test(text) ? 0.22 : 0.06);

export class Axis {
  constructor(lines) {
    const lengths = lines.map((line) => spokenSeconds(line.text));
    const times = placeInTime(lines, lengths);
    this.timed = times !== null;
    [this.starts, this.ends] = times ?? placeInOrder(lengths);
    this.from = this.starts.reduce((a, b) => Math.min(a, b), Infinity);
    this.span = Math.max(this.ends.reduce((a, b) => Math.max(a, b), -Infinity) - this.from, 1e-3);
    if (this.timed && lengths.reduce((a, b) => a + b) < LEAST_SPEECH * this.span) {
      // One stray time would squeeze all the speech into a sliver.
      return new Axis(lines.map(({ text }) => ({ text, start: null, end: null })));
    }
  }

  /** Where an utterance starts, from 0 to 1. */
  left(index) {
    return (this.starts[index] - this.from) / this.span;
  }

  right(index) {
    return (this.ends[index] - this.from) / this.span;
  }

  label(index) {
    return this.timed ? clock(this.starts[index]) : `#${number(index + 1)}`;
  }

  /** The utterance closest to a place on the axis, among those that `accepts`, or -1. */
  nearest(place, accepts = () => true) {
    let [best, least] = [-1, Infinity];
    for (let index = 0; index < this.starts.length; index++) {
      const distance = Math.max(this.left(index) - place, place - this.right(index), 0);
      if (distance < least && accepts(index)) [best, least] = [index, distance];
    }
    return best;
  }

  ticks() {
    const ticks = [];
    if (this.timed) {
      const step = TIME_STEPS.find((step) => this.span / step <= MOST_TICKS) ?? roundStep(this.span);
      for (let time = Math.ceil(this.from / step) * step; time <= this.from + this.span; time += step) {
        ticks.push({ place: (time - this.from) / this.span, label: clock(time) });
      }
    } else {
      const step = roundStep(this.starts.length);
      for (let index = step - 1; index < this.starts.length; index += step) {
        const crowded = ticks.length && this.left(index) - ticks.at(-1).place < 0.5 / MOST_TICKS;
        if (!crowded) ticks.push({ place: this.left(index), label: this.label(index) });
      }
    }
    return ticks;
  }
}

function roundStep(span) {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(span / MOST_TICKS)));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => span / step <= MOST_TICKS);
}

function placeInOrder(lengths) {
  let reached = 0;
  const ends = lengths.map((length) => (reached += length));
  return [ends.map((end, index) => end - lengths[index]), ends];
}

/** Utterances without a start share the time up to the next one that has it. Null if time is no guide to order. */
function placeInTime(lines, lengths) {
  const given = lines.map((line, index) => line.start ?? (line.end === null ? null : line.end - lengths[index]));
  const anchors = [...given.keys()].filter((index) => given[index] !== null);
  const resets = anchors.some((index, at) => at > 0 && given[index] < given[anchors[at - 1]] - CLOCK_RESET);
  if (!anchors.length || resets) return null;
  if (anchors.length > 1 && anchors.every((index) => given[index] === given[anchors[0]])) return null;
  if (anchors[0] > 0) {
    const before = lengths.slice(0, anchors[0]).reduce((a, b) => a + b);
    given[0] = Math.max(given[anchors[0]] - before, Math.min(given[anchors[0]], 0));
    anchors.unshift(0);
  }
  const [starts, ends] = [[], []];
  anchors.forEach((first, at) => {
    const stop = anchors[at + 1] ?? lines.length;
    const needed = lengths.slice(first, stop).reduce((a, b) => a + b);
    const room = stop < lines.length ? given[stop] - given[first] : needed;
    const scale = room > 0 ? Math.min(room / needed, 1.5) : 1;
    for (let index = first; index < stop; index++) {
      starts[index] = index === first ? given[first] : ends[index - 1];
      const { end } = lines[index];
      ends[index] = end !== null && end >= starts[index] ? end : starts[index] + lengths[index] * scale;
    }
  });
  return [starts, ends];
}
