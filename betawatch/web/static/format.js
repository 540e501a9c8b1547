// Numbers and times as text. Figures read as they do in the terminal (betawatch/formats.py).

export const NONE = "–";

const formats = new Map();

function number(value, options) {
  const key = JSON.stringify(options);
  if (!formats.has(key)) formats.set(key, new Intl.NumberFormat("en-US", { roundingMode: "halfEven", ...options }));
  return formats.get(key).format(value);
}

const fixed = (value, digits) => number(value, { minimumFractionDigits: digits, maximumFractionDigits: digits });

export const significant = (value, digits) => number(value, { maximumSignificantDigits: digits });

export const count = (value) => fixed(value, 0);

export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** Never rounded to certainty. */
export const probability = (p) => (p > 0.9999 ? ">0.9999" : p < 0.0001 ? "<0.0001" : fixed(p, 4));

export function percent(rate, digits = 2) {
  if (rate == null) return NONE;
  const edge = Math.min(rate, 1 - rate);
  return `${fixed(rate * 100, edge > 0 && edge < 0.001 ? (edge > 1e-5 ? 3 : 6) : digits)}%`;
}

export const share = (rate) => `${significant(rate * 100, 6)}%`;

/** A difference in accuracy, in percentage points. */
export function points(difference) {
  const size = Math.abs(difference) * 100;
  if (size < 1e-4) return "0.0";
  return (difference < 0 ? "−" : "+") + (size >= 0.995 ? fixed(size, 1) : significant(size, 2));
}

export const range = ([low, high], format) => `${format(low)} to ${format(high)}`;

export function duration(seconds) {
  if (seconds < 60) return `${Math.max(0, Math.round(seconds))} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  return seconds < 86400 ? `${Math.floor(seconds / 3600)} h` : counted(Math.floor(seconds / 86400), "day");
}

/** As settings take it, such as 1h30m. */
export function exactDuration(seconds) {
  const parts = [
    Math.floor(seconds / 86400),
    Math.floor(seconds / 3600) % 24,
    Math.floor(seconds / 60) % 60,
    +(seconds % 60).toFixed(6),
  ];
  return parts.map((many, index) => (many ? many + "dhms"[index] : "")).join("") || "0s";
}

export function ago(time, now) {
  const seconds = (now - new Date(time)) / 1000;
  return seconds < 10 ? "just now" : `${duration(seconds)} ago`;
}

const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** In the viewer's time zone. A time that no calendar here can show stays as it was written. */
export const moment = (time) => (Number.isNaN(+new Date(time)) ? String(time) : MOMENT.format(new Date(time)));

/** The viewer's wall clock in ISO 8601, for what knows no time zones. */
export function wallClock(time) {
  const date = new Date(time);
  return new Date(date - 60_000 * date.getTimezoneOffset()).toISOString().slice(0, -1);
}

/** A name from the code, such as `recently_worse`, as words. */
export const words = (code) => code.charAt(0).toUpperCase() + code.slice(1).replaceAll("_", " ");

/** Names for a narrow place. Of each long one there remain its start, and the part where it parts from the others. */
export function toldApart(names, most = 28) {
  const sorted = names.toSorted().map((name) => [...name]);
  const shared = (one, other = []) => one.findIndex((letter, index) => letter !== other[index]);
  const short = sorted.map((name, index) => {
    if (name.length <= most) return name.join("");
    const alike = [sorted[index - 1], sorted[index + 1]].map((other) => (shared(name, other) + 1 || name.length) - 1);
    const from = Math.min(Math.max(...alike) - 6, name.length - most + 9);
    const kept = from > 8 ? [...name.slice(0, 8), "…", ...name.slice(from)] : name;
    return kept.length > most ? `${kept.slice(0, most - 1).join("")}…` : kept.join("");
  });
  const isUnique = (text) => short.indexOf(text) === short.lastIndexOf(text);
  return new Map(sorted.map((name, index) => [name.join(""), isUnique(short[index]) ? short[index] : name.join("")]));
}

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");
