// The service's sentences, set for a reader: times in their own zone, code as code, and each name on its own.

import { h } from "./elements.js";
import { moment } from "./format.js";

const TIME = String.raw`\b\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d+)?)?Z`;
const SCRIPTS = ["Hebrew", "Arabic", "Syriac", "Thaana", "Nko"].map((name) => `\\p{Script=${name}}`).join("");
const RIGHT_TO_LEFT = `[${SCRIPTS}\\p{Bidi_Control}]+(?: [${SCRIPTS}]+)*`;
const QUOTED = String.raw`(?<![\p{L}\d])'[^']*'(?![\p{L}\d])`;

/** A name that a user chose. It may be long, or written right to left. */
export const named = (text) => h("bdi.name", text);

const literally = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** `names` are those that the sentence may hold. They are shown as they are, whatever they look like. */
export function prose(text, names = []) {
  const present = names.filter((name) => name && text.includes(name)).sort((a, b) => b.length - a.length);
  // A plain word needs no care, and may as well be a word of the sentence.
  const known = present.flatMap((name) => [`'${name}'`, ...(/^[\w .-]*$/.test(name) ? [] : [name])]);
  const parts = [...known.map(literally), TIME, "`[^`]+`", QUOTED, RIGHT_TO_LEFT];
  return text.split(new RegExp(`(${parts.join("|")})`, "u")).map((part, index) => {
    if (index % 2 === 0) return part.replace(/(?<=^|[\s(])-(?=\d)/g, "−");
    if (known.includes(part)) return named(present.includes(part) ? part : part.slice(1, -1));
    if (part.startsWith("`")) return h("code", part.slice(1, -1));
    return /^\d/.test(part) ? h("time", { datetime: part, title: part }, moment(part)) : h("bdi", part);
  });
}
