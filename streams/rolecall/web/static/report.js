// Starts a report: the conversation that is embedded in the page.

import { ConversationPage } from "./conversation.js";
import { embeddedData } from "./dom.js";

const page = new ConversationPage();
document.querySelector("main").replaceChildren(page.element);
page.show(embeddedData());
page.goToAddress();
addEventListener("hashchange", () => page.goToAddress());
