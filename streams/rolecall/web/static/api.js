// Talks to the server. Events are read with fetch, because EventSource can neither send a token nor tell why it failed.

const SILENCE_MS = 7000;
const RETRY_MS = 1000;
const TOKEN_KEY = "rolecall-token";

export const rememberToken = (token) => localStorage.setItem(TOKEN_KEY, token);
export const forgetToken = () => localStorage.removeItem(TOKEN_KEY);
export const hasToken = () => localStorage.getItem(TOKEN_KEY) !== null;
export const onTokenChangedElsewhere = (react) =>
  addEventListener("storage", ({ key }) => key === TOKEN_KEY && react());

/** Its message is a sentence for the reader. */
class RequestError extends Error {
  constructor(reason, status) {
    super(`${reason[0].toUpperCase()}${reason.slice(1)}.`);
    this.status = status;
  }
}

function authorisation() {
  const token = localStorage.getItem(TOKEN_KEY);
  return token ? { Authorization: `Bearer ${token}` } : {};
}

/** The response, if it is a success. Otherwise it throws a `RequestError`. */
export async function request(path, { headers, ...options } = {}) {
  const response = await fetch(path, { headers: { ...authorisation(), ...headers }, ...options }).catch(() => null);
  if (response?.ok) return response;
  // An answer without our own error is a proxy's, which could not reach the monitor.
  const answer = await response?.json().catch(() => null);
  if (typeof answer?.error !== "string") throw new RequestError("the monitor cannot be reached");
  throw new RequestError(answer.error, response.status);
}

export const post = (path, fields) =>
  request(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(fields) });

/** Calls `handlers[name](data)` for each event, reconnecting until stopped. Also calls `lost` and `refused`. */
export function subscribe(path, handlers) {
  const stop = new AbortController();
  (async () => {
    while (!stop.signal.aborted) {
      const error = await listen(path, handlers, stop.signal).catch((error) => error);
      if (stop.signal.aborted) return;
      if (error?.status === 401) return handlers.refused();
      if (error && !(error instanceof RequestError || error instanceof DOMException)) console.warn(error);
      handlers.lost(error?.status && error.message);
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
    const response = await request(path, { signal: AbortSignal.any([stopped, attempt.signal]) });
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
