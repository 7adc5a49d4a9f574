// The screen of one conversation, which follows its changes and lets its speakers be edited.

import { queryOf } from "./address.js";
import { subscribe } from "./api.js";
import { display, notice } from "./app.js";
import { ConversationPage } from "./conversation.js";
import { editSpeaker } from "./editor.js";
import { conversationName } from "./format.js";

/** `missing` is what to say if there is no such conversation, and `status` hears of the connection. */
export function conversationScreen(id, { missing, status }) {
  const page = new ConversationPage(editSpeaker);
  let lines = [];
  const handlers = {
    status,
    conversation(view) {
      const isFirst = !page.element.isConnected;
      lines = lines.slice(0, view.kept).concat(view.utterances);
      display(page.element, conversationName(view));
      page.show({ ...view, utterances: lines });
      if (!isFirst) return;
      scrollTo(0, 0);
      page.goToAddress();
    },
    missing: () => display(notice(missing), id),
  };
  return {
    isList: false,
    connect: (problems) => subscribe(`api/conversation/events?${queryOf({ id })}`, { ...handlers, ...problems }),
    followAddress: () => page.goToAddress(),
  };
}
