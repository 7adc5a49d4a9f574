// A conversation as the API gives it, with the look-ups that the parts of its page share.

import { Axis } from "./axis.js";
import { UNLABELLED, nameOf } from "./format.js";

const ROLE_ORDER = { host: 0, leader: 0, guest: 1, participant: 1, soundbite: 2 };

export class IndexedView {
  constructor(view) {
    this.view = view;
    this.lines = view.utterances;
    this.axis = new Axis(this.lines);
    this.positions = new Map(this.lines.map((line, index) => [line.seq, index]));
    const rank = (speaker) => (speaker.speaker === view.leader ? -1 : ROLE_ORDER[speaker.role]);
    this.speakers = view.speakers.toSorted((a, b) => rank(a) - rank(b));
    this.byId = new Map(view.speakers.map((speaker) => [speaker.speaker, speaker]));
    this.talkTime = this.total("talk_time");
    const topics = view.topics.filter((topic) => this.positions.has(topic.seq));
    this.topics = topics.map((topic, index) => ({
      ...topic,
      number: index + 1,
      first: this.positions.get(topic.seq),
      stop: this.positions.get(topics[index + 1]?.seq) ?? this.lines.length,
    }));
    this.adverts = view.adverts
      .map(({ seq, last_seq }) => ({ first: this.positions.get(seq), last: this.positions.get(last_seq) }))
      .filter(({ first, last }) => first <= last);
    this.inAdvert = new Uint8Array(this.lines.length);
    for (const { first, last } of this.adverts) this.inAdvert.fill(1, first, last + 1);
    this.mentions = view.mentions
      .filter(({ seq }) => this.positions.has(seq))
      .map((mention) => ({ ...mention, index: this.positions.get(mention.seq) }));
  }

  total(field) {
    return this.view.speakers.reduce((sum, speaker) => sum + (speaker[field] ?? 0), 0);
  }

  name(id) {
    return this.byId.has(id) ? nameOf(this.byId.get(id)) : (id ?? UNLABELLED);
  }

  role(id) {
    return this.byId.get(id)?.role ?? "nobody";
  }

  share(speaker) {
    return this.talkTime ? speaker.talk_time / this.talkTime : 0;
  }

  /** The utterance with this `seq` or, if that was retracted, the next. */
  positionNear(seq) {
    return this.positions.get(seq) ?? this.lines.findIndex((line) => line.seq > seq);
  }

  startsTurn(index) {
    return index === 0 || this.lines[index].speaker !== this.lines[index - 1].speaker;
  }
}
