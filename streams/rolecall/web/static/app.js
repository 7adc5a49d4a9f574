// What the live monitor and the archive's pages share: following the address, signing in and out, and the masthead.
//
// A screen lasts while the address gives the same name. Its `connect(problems)` starts loading, and returns a function
// that stops. Its `followAddress()` is called when the rest of the address changes. One that `isList` has its place
// kept once it `isDrawn`.

import { addressFields } from "./address.js";
import { forgetToken, hasToken, onTokenChangedElsewhere } from "./api.js";
import { showLost, showNothing } from "./connection-status.js";
import { h } from "./dom.js";
import { forgetPlaces, lastListAddress, leaveList, startKeepingPlaces } from "./list-place.js";
import { signInForm } from "./sign-in.js";

const main = document.querySelector("main");
const [back, signOut] = ["back", "sign-out"].map((id) => document.getElementById(id));
let screen = null;
let disconnect = () => {};

export const notice = (...content) => h("p", { class: "empty" }, content);

export function display(element, title) {
  if (main.firstChild !== element) main.replaceChildren(element);
  document.title = `${title} · rolecall`;
}

/** `nameAt(fields)` names the screen for an address, and `makeScreen(fields)` makes it. */
export function startApp(nameAt, makeScreen) {
  function route() {
    const name = nameAt(addressFields());
    document.querySelector("dialog")?.close();
    if (screen?.name === name) return screen.followAddress();
    screen = Object.assign(makeScreen(addressFields()), { name });
    Object.assign(back, { hidden: screen.isList, href: lastListAddress() });
    signOut.hidden = !hasToken();
    display(notice("Loading…"), "Loading");
    main.focus({ preventScroll: true });
    connect();
  }

  function connect() {
    disconnect();
    // Browsers allow six connections to a server, so tabs in the background give theirs up.
    if (document.hidden) return showNothing();
    disconnect = screen.connect({ lost: showLost, refused: askForToken });
  }

  /** Dropping the screen drops all that it showed. */
  function askForToken() {
    const form = signInForm(hasToken(), route);
    disconnect();
    forgetToken();
    showNothing();
    document.querySelector("dialog")?.close();
    [screen, signOut.hidden, back.hidden] = [null, true, true];
    display(form, "Sign in");
    form.querySelector("input").focus();
  }

  const leave = (address) => screen?.isList && screen.isDrawn && leaveList(address);
  addEventListener("hashchange", (event) => {
    leave(new URL(event.oldURL).hash);
    route();
  });
  addEventListener("pagehide", () => leave(location.hash));
  document.addEventListener("visibilitychange", () => screen && connect());
  const signedOut = () => {
    forgetToken();
    forgetPlaces();
    askForToken();
  };
  signOut.addEventListener("click", signedOut);
  onTokenChangedElsewhere(() => (hasToken() ? route() : screen && signedOut()));
  startKeepingPlaces();
  route();
}
