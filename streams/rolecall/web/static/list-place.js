// Keeps the reader's place in a list while they are elsewhere: its address, the row, and how far down that stood.

const MOST_PLACES = 20;
const PLACES_KEY = `rolecall-places:${location.pathname}`;
const listLinks = () => [...document.querySelectorAll("main a[href]")].filter((link) => !link.closest("[hidden]"));
let clickedLink = null;

// A browser that blocks storage throws, and then no place is kept.
function storedPlaces() {
  try {
    return JSON.parse(sessionStorage.getItem(PLACES_KEY)) ?? [];
  } catch {
    return [];
  }
}

function storePlaces(places) {
  try {
    sessionStorage.setItem(PLACES_KEY, JSON.stringify(places));
  } catch {}
}

export function startKeepingPlaces() {
  history.scrollRestoration = "manual";
  document.addEventListener("click", (event) => (clickedLink = event.target.closest("main a[href]")));
}

/** A row is the landmark, and not a distance from the top, since rows come and go meanwhile. */
export function leaveList(address) {
  const inSight = (link) => link.getBoundingClientRect().bottom > 0 && link.getBoundingClientRect().top < innerHeight;
  const opened = clickedLink?.isConnected && inSight(clickedLink) ? clickedLink : null;
  const landmark = opened ?? (scrollY > 0 ? listLinks().find(inSight) : null);
  const place = {
    address,
    href: landmark?.getAttribute("href"),
    top: landmark?.getBoundingClientRect().top,
    scrolled: scrollY,
    focused: Boolean(opened),
  };
  storePlaces([place, ...storedPlaces().filter((other) => other.address !== address)].slice(0, MOST_PLACES));
  clickedLink = null;
}

/** Call it once the list is drawn. */
export function returnToList() {
  const place = storedPlaces().find(({ address }) => address === location.hash);
  const landmark = listLinks().find((link) => link.getAttribute("href") === place?.href);
  if (!landmark) return scrollTo(0, place?.scrolled ?? 0);
  if (place.focused) landmark.focus({ preventScroll: true });
  const align = () => scrollBy(0, landmark.getBoundingClientRect().top - place.top);
  align();
  // Rows have only an estimated height until they have been in sight for a frame.
  requestAnimationFrame(() => requestAnimationFrame(align));
}

export const lastListAddress = () => storedPlaces()[0]?.address || "#";

export const forgetPlaces = () => storePlaces([]);
