// Asks for the access token.

import { rememberToken } from "./api.js";
import { h } from "./dom.js";

export function signInForm(wasWrong, onDone) {
  const rules = { required: true, pattern: "\\s*[!-~]+\\s*" };
  const token = h("input", { id: "token", type: "password", autocomplete: "current-password", ...rules });
  const submit = (event) => {
    event.preventDefault();
    rememberToken(token.value.trim());
    onDone();
  };
  return h(
    "form",
    { class: "card sign-in", onsubmit: submit },
    h("h1", {}, "This monitor is private"),
    h("div", {}, h("label", { for: "token" }, "Access token"), token),
    h("p", { class: "failure", role: "alert" }, wasWrong && "That token is not the monitor's."),
    h("footer", {}, h("button", { class: "button primary" }, "Open")),
  );
}
