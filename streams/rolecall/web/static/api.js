// Talks to the server. Events are read with fetch, because EventSource can neither send a token nor tell why it failed.

const SILENCE_MS = 7000;
const RETRY_MS = 1000;
const TOKEN_KEY = "rolecall-token";

export const rememberToken = (token) => localStorage.setItem(TOKEN_KEY, token);

function authorisation() {
  const token = localStorage.getItem(TOKEN_KEY);
  return token ? { Authorization: `Bearer ${token}` } : {};
}

/** Sends a `speaker` event, or throws an error whose message is for the user. */
export async function sendSpeaker(fields) {
  const headers = { ...authorisation(), "Content-Type": "application/json" };
  const body = JSON.stringify({ type: "speaker", ...fields });
  const response = await fetch("api/speaker", { method: "POST", headers, body }).catch(() => {
    throw new Error("the monitor cannot be reached");
  });
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).error ?? response.statusText);
}

/** Calls `handlers[name](data)` for each event, reconnecting until stopped. Also calls `lost` and `refused`. */
export function subscribe(path, handlers) {
  const stop = new AbortController();
  (async () => {
    while (!stop.signal.aborted) {
      const status = await listen(path, handlers, stop.signal).catch((error) => {
        // A failed fetch is a TypeError, and an aborted one a DOMException.
        if (!(error instanceof DOMException)) console.warn(error);
      });
      if (stop.signal.aborted) return;
      if (status === 401) return handlers.refused(localStorage.getItem(TOKEN_KEY) !== null);
      handlers.lost();
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  })();
  return () => stop.abort();
}

async function listen(path, handlers, stopped) {
  // A line can die without closing. The server is never silent for this long.
  const attempt = new AbortController();
  const watch = () => setTimeout(() => attempt.abort(), SILENCE_MS);
  let watchdog = watch();
  try {
    const response = await fetch(path, {
      headers: authorisation(),
      signal: AbortSignal.any([stopped, attempt.signal]),
    });
    if (!response.ok) return response.status;
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let [unfinished, name] = ["", ""];
    for (let chunk = await reader.read(); !chunk.done && !stopped.aborted; chunk = await reader.read()) {
      clearTimeout(watchdog);
      const lines = chunk.value.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop();
      for (const line of lines) {
        if (line.startsWith("event: ")) name = line.slice("event: ".length);
        if (line.startsWith("data: ")) handlers[name]?.(JSON.parse(line.slice("data: ".length)));
      }
      watchdog = watch();
    }
  } finally {
    clearTimeout(watchdog);
    attempt.abort();
  }
}
