// The dialog that renames a speaker, sets a role or merges two speakers, by sending `speaker` events.

import { post } from "./api.js";
import { h } from "./dom.js";
import { leads } from "./evidence.js";
import { GENRE_NAMES, ROLE_NAMES, nameOf } from "./format.js";
import { field, formDialog } from "./form-dialog.js";
import { labelsMergedInto } from "./speakers.js";
import { toast } from "./toast.js";

const MAX_LABEL_LENGTH = 512;
const ROLES = { broadcast: ["host", "guest", "soundbite"], meeting: ["leader", "participant"] };

const genreOf = (role) => (ROLES.meeting.includes(role) ? "meeting" : "broadcast");

export function editSpeaker(id, view) {
  const speaker = view.speakers.find((each) => each.speaker === id);
  const name = h("input", {
    id: "name",
    value: speaker.name,
    placeholder: id,
    maxlength: MAX_LABEL_LENGTH,
    autocomplete: "off",
  });
  const role = roleChoice(speaker);
  const consequence = h("small", { role: "status" });
  role.addEventListener("change", () => (consequence.textContent = whatFollows(view, speaker, role.value)));
  const other = (each) =>
    h("option", { value: each.speaker }, each.name ? `${each.name} (${each.speaker})` : each.speaker);
  const others = view.speakers.filter((each) => each !== speaker).map(other);
  const sameAs = h("select", { id: "same-as" }, h("option", { value: "" }, "Nobody else"), others);
  const separate = labelsMergedInto(view, id).map((label) => h("input", { type: "checkbox", value: label }));

  function updates() {
    const stated = {};
    if (name.value.trim() !== (speaker.name ?? "")) stated.name = name.value.trim();
    if (role.value !== (speaker.role_stated ? speaker.role : "")) stated.role = role.value;
    if (sameAs.value) stated.same_as = sameAs.value;
    const undone = separate.filter((box) => box.checked).map(({ value }) => ({ speaker: value, same_as: value }));
    return Object.keys(stated).length ? [...undone, { speaker: id, ...stated }] : undone;
  }

  async function save() {
    const events = updates();
    const common = { type: "speaker", conversation_id: view.conversation_id };
    for (const update of events) await post("api/speaker", { ...common, ...update });
    if (events.length) toast("Sent. The change shows once it has been processed.");
  }

  formDialog(["Edit ", h("bdi", {}, nameOf(speaker))], "Save", save, [
    field("Name", name, nameHint(speaker)),
    h("div", {}, field("Role", role), consequence),
    field("Same person as", sameAs, "Merges this speaker into the other. It can be undone."),
    ...separate.map((box) => h("label", { class: "check" }, box, `Separate ${box.value} again`)),
  ]);
  name.select();
}

function nameHint({ name_evidence }) {
  if (!name_evidence) return null;
  const stated = name_evidence.kind === "stated";
  return stated ? "Clear it to let rolecall find the name." : "Found in the talk. Type another to overrule it.";
}

/** What stating a role does to the other speakers, by the rules of docs/events.md. */
function whatFollows(view, speaker, role) {
  if (!role) return "";
  const others = view.speakers.filter((each) => each !== speaker);
  const genre = genreOf(role);
  const allAgree = others.every((each) => each.role_stated && genreOf(each.role) === genre);
  if (genre !== view.genre && (leads({ role }) || allAgree)) {
    const kind = GENRE_NAMES[genre].toLowerCase();
    return `This makes it a ${kind}, unless its genre was stated, and the other speakers' roles are judged again.`;
  }
  const leader = others.find((each) => each.speaker === view.leader && !each.role_stated);
  if (role === "leader" && leader) return `${nameOf(leader)} becomes a participant.`;
  const stepsDown = speaker.speaker === view.leader && !leads({ role }) && others.length > 0;
  return stepsDown ? "Somebody else may then be found to lead." : "";
}

function roleChoice({ role, role_stated }) {
  const option = (each) => h("option", { value: each, selected: role_stated && each === role }, ROLE_NAMES[each]);
  const groups = Object.entries(ROLES).map(([genre, roles]) =>
    h("optgroup", { label: `In a ${GENRE_NAMES[genre].toLowerCase()}` }, roles.map(option)),
  );
  const automatic = h("option", { value: "" }, "Automatic", !role_stated && ` (now ${ROLE_NAMES[role].toLowerCase()})`);
  return h("select", { id: "role" }, automatic, groups);
}
