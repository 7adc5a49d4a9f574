// A dialog with a form, which stays open and says why if its change cannot be saved.

import { h } from "./dom.js";

export const field = (label, control, hint) =>
  h("div", {}, h("label", { for: control.id }, label), control, hint && h("small", {}, hint));

/** `save()` makes the change, or throws an error whose message is for the reader. */
export function formDialog(title, action, save, content) {
  const failure = h("p", { class: "failure", role: "alert" });
  const button = h("button", { class: "button primary" }, action);
  const cancel = h("button", { class: "button", type: "button", onclick: () => dialog.close() }, "Cancel");

  async function submit(event) {
    event.preventDefault();
    [button.disabled, failure.textContent] = [true, ""];
    try {
      await save();
      dialog.close();
    } catch (error) {
      [button.disabled, failure.textContent] = [false, `Not saved. ${error.message}`];
    }
  }

  const heading = h("h2", { id: "dialog-title" }, title);
  const form = h("form", { onsubmit: submit }, heading, content, failure, h("footer", {}, cancel, button));
  const dialog = h("dialog", { "aria-labelledby": heading.id, onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
}
