// Starts the index of a folder of reports, whose file names and summaries are embedded in the page.

import { embeddedData } from "./dom.js";
import { lastListAddress, leaveList, returnToList, startKeepingPlaces } from "./list-place.js";
import { Overview } from "./overview.js";

const entries = embeddedData();
const files = new Map(entries.map(([file, summary]) => [summary.conversation_id, file]));
const linkTo = (id, seq) => encodeURIComponent(files.get(id)) + (seq === undefined ? "" : `#seq=${seq}`);
const overview = new Overview(linkTo, false);

function followAddress() {
  // A report's link asks for this, since it cannot know what the reader had searched for.
  if (location.hash === "#return") history.replaceState(null, "", lastListAddress());
  overview.searchAsAddressed();
  returnToList();
}

overview.update(entries.map(([, summary]) => summary));
document.querySelector("main").replaceChildren(overview.element);
startKeepingPlaces();
followAddress();
addEventListener("hashchange", followAddress);
addEventListener("pagehide", () => leaveList(location.hash));
