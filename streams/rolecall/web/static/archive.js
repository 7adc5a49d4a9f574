// Starts the pages of an archive: its shows, its people, a person, a search, or a conversation.

import { addressFields } from "./address.js";
import { startApp } from "./app.js";
import { peopleScreen } from "./archive-people.js";
import { personScreen } from "./archive-person.js";
import { searchScreen } from "./archive-search.js";
import { showsScreen } from "./archive-shows.js";
import { showNothing, showStatus } from "./connection-status.js";
import { conversationScreen } from "./conversation-screen.js";

const SECTIONS = ["shows", "people", "search"];

function kindOf({ id, page, person }) {
  if (id) return "conversation";
  if (SECTIONS.includes(page)) return page;
  return person ? "person" : "shows";
}

function nameAt(fields) {
  const kind = kindOf(fields);
  return `${kind} ${{ conversation: fields.id, person: fields.person }[kind] ?? ""}`;
}

function makeScreen(fields) {
  const status = (data) => (data.problem ? showStatus(data) : showNothing());
  const conversation = () =>
    conversationScreen(fields.id, { missing: "The archive has no such conversation.", status });
  const makers = { shows: showsScreen, people: peopleScreen, search: searchScreen, person: personScreen, conversation };
  return makers[kindOf(fields)]();
}

function markSection() {
  const kind = kindOf(addressFields());
  document.querySelectorAll("#sections a").forEach((link, index) => {
    link.ariaCurrent = SECTIONS[index] === (kind === "person" ? "people" : kind) ? "page" : null;
  });
}

addEventListener("hashchange", markSection);
markSection();
startApp(nameAt, makeScreen);
