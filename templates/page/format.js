// Numbers and days in words. A day is always "2026-10-03", and is reckoned in UTC so that no zone shifts it.

const LANGUAGE = "en-GB";

export const number = (value) => value.toLocaleString(LANGUAGE);
export const count = (value, noun, plural = `${noun}s`) => `${number(value)} ${value === 1 ? noun : plural}`;
export const entries = (value) => count(value, "entry", "entries");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const fileName = (path) => path.split("/").at(-1);

const dateOf = (day) => new Date(`${day.slice(0, 10)}T00:00Z`);

function written(options) {
  const format = new Intl.DateTimeFormat(LANGUAGE, { ...options, timeZone: "UTC" });
  // A hand edit may leave a date that is none.
  return (day) => (isNaN(dateOf(day)) ? day : format.format(dateOf(day)));
}

export const shortDay = written({ day: "numeric", month: "short", year: "numeric" });
export const longDay = written({ weekday: "long", day: "numeric", month: "long", year: "numeric" });
export const monthAndYear = written({ month: "long", year: "numeric" });
export const shortMonth = written({ month: "short" });
export const moment = (at) => [shortDay(at), at.slice(11, 16)].filter(Boolean).join(", ");

/** 0 for a Monday. */
export const weekday = (day) => (dateOf(day).getUTCDay() + 6) % 7;

export function shifted(day, days, months = 0) {
  const date = dateOf(day);
  date.setUTCMonth(date.getUTCMonth() + months, date.getUTCDate() + days);
  return date.toISOString().slice(0, 10);
}

export const SPEAKERS = { user: "You", agent: "Agent", web: "Web", note: "Note" };

/** For matching typed words, whatever the case and accents. */
export const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
