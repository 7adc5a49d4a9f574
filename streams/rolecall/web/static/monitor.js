// Starts the live monitor, which shows the overview or, at `#id=...`, a conversation.

import { addressOf } from "./address.js";
import { subscribe } from "./api.js";
import { display, startApp } from "./app.js";
import { showStatus } from "./connection-status.js";
import { conversationScreen } from "./conversation-screen.js";
import { returnToList } from "./list-place.js";
import { Overview } from "./overview.js";

const MISSING = "There is no such conversation. If it starts, it appears here.";

function overviewScreen() {
  const overview = new Overview((id, seq) => addressOf({ id, seq }), true);
  const handlers = {
    status(status) {
      showStatus(status);
      overview.tick(status.now, status.problem);
    },
    conversations({ conversations, removed, whole }) {
      overview.update(conversations, removed, whole);
      if (screen.isDrawn) return;
      screen.isDrawn = true;
      display(overview.element, "Conversations");
      screen.followAddress();
    },
  };
  const screen = {
    isList: true,
    connect: (problems) => subscribe("api/conversations/events", { ...handlers, ...problems }),
    followAddress() {
      overview.searchAsAddressed();
      returnToList();
    },
  };
  return screen;
}

startApp(
  ({ id }) => (id ? `conversation ${id}` : "overview"),
  ({ id }) => (id ? conversationScreen(id, { missing: MISSING, status: showStatus }) : overviewScreen()),
);
