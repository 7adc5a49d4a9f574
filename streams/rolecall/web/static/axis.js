// Places utterances along one axis: by time where the transcript has usable times, and otherwise by amount of text.

import { clock, moment } from "./format.js";

const TIME_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 43200, 86400];
const MOST_TICKS = 7;
const CLOCK_RESET = 120;
const LEAST_SPEECH = 0.02;
const IDEOGRAPHS = /[\u3040-\u9fff]/;

/** For drawing alone. Every time that is written out is the engine's. */
const widthInSeconds = (text) => 0.3 + text.length * (IDEOGRAPHS.test(text) ? 0.22 : 0.06);

export class Axis {
  constructor(lines) {
    this.lines = lines;
    const widths = lines.map((line) => widthInSeconds(line.text));
    const times = placeInTime(lines, widths);
    // One stray time would squeeze all the speech into a sliver.
    this.timed = times !== null && sumOf(widths) >= LEAST_SPEECH * extent(times).span;
    [this.starts, this.ends] = this.timed ? times : placeInOrder(widths);
    Object.assign(this, extent([this.starts, this.ends]));
  }

  /** Where an utterance starts, from 0 to 1. */
  left(index) {
    return (this.starts[index] - this.from) / this.span;
  }

  right(index) {
    return (this.ends[index] - this.from) / this.span;
  }

  label(index) {
    const { seq, start, estimated_start } = this.lines[index];
    return moment(seq, start ?? estimated_start, start === null);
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
      for (let index = step; index < this.starts.length; index += step) {
        const crowded = ticks.length && this.left(index) - ticks.at(-1).place < 0.5 / MOST_TICKS;
        if (!crowded) ticks.push({ place: this.left(index), label: `#${this.lines[index].seq}` });
      }
    }
    return ticks;
  }
}

const sumOf = (values) => values.reduce((a, b) => a + b, 0);

function extent([starts, ends]) {
  const from = starts.reduce((a, b) => Math.min(a, b), Infinity);
  return { from, span: Math.max(ends.reduce((a, b) => Math.max(a, b), -Infinity) - from, 1e-3) };
}

function roundStep(span) {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(span / MOST_TICKS)));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => span / step <= MOST_TICKS);
}

function placeInOrder(widths) {
  let reached = 0;
  const ends = widths.map((width) => (reached += width));
  return [ends.map((end, index) => end - widths[index]), ends];
}

/** Estimated times are squeezed where they would run past the next measured one. Null if time is no guide to order. */
function placeInTime(lines, widths) {
  const starts = lines.map((line) => line.start ?? line.estimated_start);
  const ends = lines.map((line) => line.estimated_end ?? line.end);
  const measured = [...lines.keys()].filter((index) => lines[index].start !== null || lines[index].end !== null);
  const resets = measured.some((index, at) => at > 0 && starts[index] < starts[measured[at - 1]] - CLOCK_RESET);
  if (!measured.length || resets) return null;
  if (measured.length > 1 && measured.every((index) => starts[index] === starts[measured[0]])) return null;
  if (measured[0] > 0) {
    const [openingStarts, openingEnds] = placeInOrder(widths.slice(0, measured[0]));
    const first = starts[measured[0]];
    const from = Math.max(first - openingEnds.at(-1), Math.min(first, 0));
    openingStarts.forEach((start, index) => ([starts[index], ends[index]] = [from + start, from + openingEnds[index]]));
    measured.unshift(0);
  }
  measured.slice(1).forEach((stop, at) => {
    const first = measured[at];
    const from = lines[first].end === null ? starts[first] : ends[first];
    const [room, needed] = [Math.max(starts[stop] - from, 0), ends[stop - 1] - from];
    if (needed <= room) return;
    const squeezed = (time) => (time > from ? from + ((time - from) * room) / needed : time);
    for (let index = first; index < stop; index++) {
      [starts[index], ends[index]] = [squeezed(starts[index]), squeezed(ends[index])];
    }
  });
  return [starts, ends];
}
