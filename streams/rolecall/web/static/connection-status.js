// Says whether the page is live, and if not, why and since when.

import { setText } from "./dom.js";

const badge = document.getElementById("connection");
const banner = document.getElementById("stale");
let lastHeard = null;

function announce(state, problem) {
  setText(badge, state);
  badge.className = state.toLowerCase();
  banner.hidden = !problem;
  setText(banner, problem ?? "");
}

export function showStatus({ problem }) {
  lastHeard = new Date();
  announce(problem ? "Stale" : "Live", problem && `This page may be out of date. ${problem}`);
}

/** `refusal` is the monitor's own reason, if it gave one. */
export function showLost(refusal) {
  const since = lastHeard ? `This page is as it was at ${lastHeard.toLocaleTimeString()}. ` : "";
  announce("Stale", `${refusal || "The connection to the monitor is lost."} ${since}Reconnecting…`);
}

export function showNothing() {
  announce("", null);
}
