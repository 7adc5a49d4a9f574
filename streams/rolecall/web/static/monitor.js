// Starts the monitor, and shows what the address names: the overview, or `#id=...` for a conversation.

import { subscribe } from "./api.js";
import { ConversationPage } from "./conversation.js";
import { h } from "./dom.js";
import { editSpeaker } from "./editor.js";
import { showLost, showNothing, showStatus } from "./connection-status.js";
import { Overview } from "./overview.js";
import { signInForm } from "./sign-in.js";

const main = document.querySelector("main");
const overview = new Overview((id) => `#${new URLSearchParams({ id })}`, true);
let screen;
let unsubscribe = () => {};

function display(element, title) {
  if (main.firstChild !== element) main.replaceChildren(element);
  document.title = `${title} · rolecall`;
}

function overviewScreen() {
  display(overview.element, "Conversations");
  return {
    path: "api/conversations/events",
    tick: (now) => overview.tick(now),
    conversations({ conversations, removed, whole }) {
      overview.update(conversations, removed, whole);
      display(overview.element, "Conversations");
    },
  };
}

function conversationScreen(id) {
  const page = new ConversationPage(editSpeaker);
  let lines = [];
  display(h("p", { class: "empty" }, "Loading…"), id);
  return {
    path: `api/conversation/events?${new URLSearchParams({ id })}`,
    conversation(view) {
      lines = lines.slice(0, view.kept).concat(view.utterances);
      display(page.element, view.title ?? id);
      page.show({ ...view, utterances: lines });
    },
    missing: () =>
      display(h("p", { class: "empty" }, "There is no such conversation. If it starts, it appears here."), id),
  };
}

function signIn(wasWrong) {
  showNothing();
  display(signInForm(wasWrong, route), "Sign in");
  main.querySelector("input").focus();
}

function connect() {
  unsubscribe();
  // Browsers allow six connections to a server, so tabs in the background give theirs up.
  if (document.hidden) return showNothing();
  const status = (data) => {
    showStatus(data);
    screen.tick?.(data.now);
  };
  unsubscribe = subscribe(screen.path, { ...screen, status, lost: showLost, refused: signIn });
}

function route() {
  const id = new URLSearchParams(location.hash.slice(1)).get("id");
  document.querySelector("dialog")?.close();
  document.getElementById("back").hidden = !id;
  screen = id ? conversationScreen(id) : overviewScreen();
  connect();
}

addEventListener("hashchange", () => {
  route();
  main.focus({ preventScroll: true });
});
document.addEventListener("visibilitychange", () => main.querySelector(".sign-in") || connect());
route();
