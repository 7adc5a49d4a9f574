// Numbers, times and labels in words.

export const ROLE_NAMES = {
  host: "Host",
  guest: "Guest",
  soundbite: "Soundbite",
  leader: "Leader",
  participant: "Participant",
};
export const GENRE_NAMES = { broadcast: "Show", meeting: "Meeting" };
export const UNLABELLED = "No speaker label";

const SECONDS_SINCE_1970 = 1e8;
const wholeNumbers = new Intl.NumberFormat("en");
const days = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });
const languages = new Intl.DisplayNames("en", { type: "language" });

export const number = (value) => wholeNumbers.format(value);
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);
export const nameOf = (speaker) => speaker.name ?? speaker.speaker;
export const wordList = (words) => words.join("\u00a0· ");
export const offset = (place) => `${(place * 100).toFixed(2)}%`;

export function clock(seconds) {
  if (seconds > SECONDS_SINCE_1970) return new Date(seconds * 1000).toLocaleTimeString("en-GB");
  const whole = Math.floor(Math.abs(seconds));
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const padded = (value) => String(value).padStart(2, "0");
  return `${seconds <= -1 ? "−" : ""}${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(whole % 60)}`;
}

/** As the command line gives it: by `seq` where there is no time. A tilde marks an estimate. */
export const moment = (seq, start, estimated) => (start == null ? `#${seq}` : `${estimated ? "~" : ""}${clock(start)}`);

export function dayName(isoDate) {
  const day = new Date(isoDate);
  return Number.isNaN(day.getTime()) ? isoDate : days.format(day);
}

/** What to call a conversation. Its id is the last resort. */
export const conversationName = ({ conversation_id, title, programme, date }) =>
  title ?? (programme && date ? `${programme}, ${dayName(date)}` : conversation_id);

/** Whatever tells a conversation from others and is not in its name. */
export function conversationDetails(conversation) {
  const { conversation_id, programme, date } = conversation;
  const name = conversationName(conversation);
  const details = [date && dayName(date), programme].filter((detail) => detail && !name.includes(detail));
  return { name, details, id: name !== conversation_id && conversation_id };
}

export function dateRange({ first_date, last_date }) {
  if (!first_date) return null;
  return first_date === last_date ? dayName(first_date) : `${dayName(first_date)} to ${dayName(last_date)}`;
}

export function duration(seconds) {
  const minutes = Math.round(seconds / 60);
  if (seconds < 59.5) return `${Math.round(seconds)} s`;
  if (minutes < 60) return `${minutes} min`;
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)} h${minutes % 60 ? ` ${minutes % 60} min` : ""}`;
  return `${Math.round(minutes / 1440)} days`;
}

export function languageName(code) {
  if (!code || code === "und") return null;
  try {
    return languages.of(code);
  } catch {
    return code; // A producer may state anything.
  }
}
