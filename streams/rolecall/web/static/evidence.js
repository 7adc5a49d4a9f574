// What speaks for a speaker's role and name, in plain words.

import { count, duration, number, percent } from "./format.js";

const NAME_EVIDENCE = {
  stated: "Name as given",
  self_introduction: "Gave their name",
  introduced: "Introduced",
  thanked: "Thanked",
  addressed: "Addressed",
  title: "Named in the title",
  roster: "The last one left on the roster",
};

export const leads = ({ role }) => role === "host" || role === "leader";

/** Returns a function that lists the facts about a speaker, the most telling first. */
export function roleEvidence(indexed) {
  const [turns, questions] = [indexed.total("turns"), indexed.total("questions")];
  const others = indexed.speakers.length - 1;
  return (speaker) => {
    const followed = Object.entries(speaker.follows).sort((a, b) => b[1] - a[1]);
    const [usual, times] = followed[0] ?? [];
    const spoke = `${speaker.times_estimated ? "about " : ""}${duration(speaker.talk_time)}`;
    const facts = [
      speaker.role_stated && "role as given",
      speaker.topics_opened &&
        indexed.topics.length > 1 &&
        `opened ${speaker.topics_opened} of ${indexed.topics.length} topics`,
      speaker.questions > 0 && `asked ${number(speaker.questions)} of ${count(questions, "question")}`,
      speaker.turns === 1 && `spoke once, for ${spoke}`,
      speaker.turns > 1 && leads(speaker) && `took ${percent(speaker.turns / turns)} of the turns`,
      leads(speaker) &&
        others > 2 &&
        followed.length > 1 &&
        `spoke after ${followed.length === others ? "each" : followed.length} of the ${others} others`,
      !leads(speaker) &&
        others > 1 &&
        times > 1 &&
        times * 2 > speaker.turns &&
        `followed ${indexed.name(usual)} in ${times} of ${speaker.turns} turns`,
      speaker.interruptions_made > 1 && `cut in ${speaker.interruptions_made} times`,
    ].filter(Boolean);
    return facts.length ? facts : [`spoke for ${spoke} in ${count(speaker.turns, "turn")}`];
  };
}

export function nameEvidence({ kind }) {
  return NAME_EVIDENCE[kind] ?? "Named";
}
