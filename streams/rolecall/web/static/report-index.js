// Starts the index of a folder of reports, whose file names and summaries are embedded in the page.

import { embeddedData } from "./dom.js";
import { Overview } from "./overview.js";

const entries = embeddedData();
const files = new Map(entries.map(([file, summary]) => [summary.conversation_id, file]));
const overview = new Overview((id) => encodeURIComponent(files.get(id)), false);
overview.update(entries.map(([, summary]) => summary));
document.querySelector("main").replaceChildren(overview.element);
