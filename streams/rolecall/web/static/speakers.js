// The speakers' table.

import { addressOf } from "./address.js";
import { h } from "./dom.js";
import { leads, nameEvidence, roleEvidence } from "./evidence.js";
import { ROLE_NAMES, count, duration, nameOf, percent } from "./format.js";

const MOST_PHRASES = 5;
const CONTENDER = 0.2;

export function speakersTable(indexed, editable) {
  const factsAbout = roleEvidence(indexed);
  const row = (speaker) =>
    h(
      "tr",
      { class: speaker.role },
      identityCell(indexed, speaker),
      roleCell(speaker),
      talkCell(indexed, speaker),
      evidenceCell(indexed, speaker, factsAbout(speaker)),
      editable && editCell(speaker),
    );
  const headings = ["Speaker", "Role", "Talk", "Evidence"].map((text) => h("th", { scope: "col" }, text));
  const head = h("thead", {}, h("tr", {}, headings, editable && h("td")));
  return h("table", { class: "speakers" }, head, h("tbody", {}, indexed.speakers.map(row)));
}

export function labelsMergedInto(view, id) {
  return Object.keys(view.merges).filter((label) => view.merges[label] === id);
}

function identityCell(indexed, speaker) {
  const labels = [speaker.speaker, ...labelsMergedInto(indexed.view, speaker.speaker)];
  const aliases = labels.length > 1 ? labels : labels.filter((label) => label !== nameOf(speaker));
  const name = h("bdi", { class: "name" }, nameOf(speaker));
  const person = Object.hasOwn(indexed.view.people, speaker.speaker) && indexed.view.people[speaker.speaker];
  return h(
    "th",
    { scope: "row" },
    person ? h("a", { href: addressOf({ person }) }, name) : name,
    speaker.title && h("small", {}, speaker.title),
    aliases.length > 0 && h("small", {}, aliases.join(" + ")),
  );
}

function roleCell(speaker) {
  // Rounding up to 100% would claim a certainty that only a stated role has.
  const sure = speaker.role_stated ? "stated" : `${percent(Math.min(speaker.confidence, 0.99))} sure`;
  return h("td", {}, h("span", { class: "role" }, ROLE_NAMES[speaker.role]), h("small", {}, sure));
}

function talkCell(indexed, speaker) {
  const share = indexed.share(speaker);
  const bar = h("span", { class: "meter" }, h("span", { style: { width: `${(share * 100).toFixed(1)}%` } }));
  const amount = indexed.axis.timed ? duration(speaker.talk_time) : count(speaker.words, "word");
  return h(
    "td",
    {},
    h("span", { class: "talk" }, percent(share), bar),
    h("small", {}, `${amount}, ${count(speaker.turns, "turn")}`),
  );
}

function evidenceCell(indexed, speaker, facts) {
  // Signature phrases are evidence of hosting. From anybody else a stray one is noise.
  const mayLead = leads(speaker) || speaker.leader_score >= CONTENDER;
  const phrases = mayLead ? speaker.signature_phrases.slice(0, MOST_PHRASES) : [];
  const named = speaker.name === speaker.speaker ? null : speaker.name_evidence;
  const position = indexed.positions.get(named?.seq);
  const quote = position !== undefined && h("button", { class: "link", "data-go": position }, h("q", {}, named.text));
  return h(
    "td",
    { class: "evidence" },
    h("p", { class: "facts" }, `${facts.join(", ")}.`),
    phrases.length > 0 &&
      h(
        "p",
        { class: "phrases" },
        "Said ",
        phrases.map((phrase) => h("q", {}, phrase)),
      ),
    named && h("p", { class: "naming" }, h("span", {}, nameEvidence(named), quote && ":"), quote),
  );
}

function editCell(speaker) {
  const attributes = { class: "button", "data-edit": speaker.speaker, "aria-label": `Edit ${nameOf(speaker)}` };
  return h("td", {}, h("button", attributes, "Edit"));
}
