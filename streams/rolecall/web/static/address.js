// What a page shows is named after the # of its address, so that it can be copied, and works in a file too.

export const addressFields = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** Fields that are empty are left out. */
export const queryOf = (fields) =>
  String(new URLSearchParams(Object.entries(fields).filter(([, value]) => (value ?? "") !== "")));

export const addressOf = (fields) => `#${queryOf(fields)}`;

/** Changes some fields without a step in the history, so that Back still leaves the page. */
export function amendAddress(fields) {
  history.replaceState(null, "", addressOf({ ...addressFields(), ...fields }));
}
