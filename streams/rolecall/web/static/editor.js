// The dialog that renames a speaker, sets a role or merges two speakers, by sending `speaker` events.

import { sendSpeaker } from "./api.js";
import { h } from "./dom.js";
import { ROLE_NAMES, nameOf } from "./format.js";
import { labelsMergedInto } from "./speakers.js";

const MAX_LABEL_LENGTH = 512;
const TOAST_MS = 4000;
const ROLE_GROUPS = { "In a show": ["host", "guest", "soundbite"], "In a meeting": ["leader", "participant"] };

const field = (label, control, hint) =>
  h("div", {}, h("label", { for: control.id }, label), control, hint && h("small", {}, hint));
let toastTimer;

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
  const other = (each) =>
    h("option", { value: each.speaker }, each.name ? `${each.name} (${each.speaker})` : each.speaker);
  const others = view.speakers.filter((each) => each !== speaker).map(other);
  const sameAs = h("select", { id: "same-as" }, h("option", { value: "" }, "Nobody else"), others);
  const separate = labelsMergedInto(view, id).map((label) => h("input", { type: "checkbox", value: label }));
  const failure = h("p", { class: "failure", role: "alert" });
  const save = h("button", { class: "button primary" }, "Save");

  function updates() {
    const stated = {};
    if (name.value.trim() !== (speaker.name ?? "")) stated.name = name.value.trim();
    if (role.value !== (speaker.role_stated ? speaker.role : "")) stated.role = role.value;
    if (sameAs.value) stated.same_as = sameAs.value;
    const undone = separate.filter((box) => box.checked).map(({ value }) => ({ speaker: value, same_as: value }));
    return Object.keys(stated).length ? [...undone, { speaker: id, ...stated }] : undone;
  }

  async function submit(event) {
    event.preventDefault();
    const events = updates();
    [save.disabled, failure.textContent] = [true, ""];
    try {
      for (const update of events) await sendSpeaker({ conversation_id: view.conversation_id, ...update });
      dialog.close();
      if (events.length) toast("Sent. The change shows once it has been processed.");
    } catch (error) {
      [save.disabled, failure.textContent] = [false, `Not saved: ${error.message}`];
    }
  }

  const dialog = h(
    "dialog",
    { "aria-labelledby": "editing", onclose: () => dialog.remove() },
    h(
      "form",
      { onsubmit: submit },
      h("h2", { id: "editing" }, "Edit ", h("bdi", {}, nameOf(speaker))),
      field("Name", name, nameHint(speaker)),
      field("Role", role),
      field("Same person as", sameAs, "Merges this speaker into the other. It can be undone."),
      separate.map((box) => h("label", { class: "check" }, box, `Separate ${box.value} again`)),
      failure,
      h("footer", {}, h("button", { class: "button", type: "button", onclick: () => dialog.close() }, "Cancel"), save),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  name.select();
}

function nameHint({ name_evidence }) {
  if (!name_evidence) return null;
  const stated = name_evidence.kind === "stated";
  return stated ? "Clear it to let rolecall find the name." : "Found in the talk. Type another to overrule it.";
}

function roleChoice({ role, role_stated }) {
  const option = (each) => h("option", { value: each, selected: role_stated && each === role }, ROLE_NAMES[each]);
  const groups = Object.entries(ROLE_GROUPS).map(([label, roles]) => h("optgroup", { label }, roles.map(option)));
  const automatic = h("option", { value: "" }, "Automatic", !role_stated && ` (now ${ROLE_NAMES[role].toLowerCase()})`);
  return h("select", { id: "role" }, automatic, groups);
}

function toast(message) {
  const element = document.getElementById("toast");
  element.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.textContent = ""), TOAST_MS);
}
