// What people have decided, and when.

import { hrefOf } from "../address.js";
import { h } from "../elements.js";
import { moment } from "../format.js";
import { card, fed, folded } from "../parts.js";
import { named, prose } from "../prose.js";
import { steady } from "../steady.js";
import { exclusion, inclusion, note } from "./actions.js";

/** The periods that are excluded now, as `[from, until]` in milliseconds. They may overlap. */
export function excludedBy(decisions) {
  let periods = [];
  for (const { action, from, until } of decisions) {
    const [start, end] = [from, until].map(Date.parse);
    if (action === "exclude") periods.push([start, end]);
    if (action === "include")
      periods = periods
        .flatMap(([a, b]) => [
          [a, Math.min(b, start)],
          [Math.max(a, end), b],
        ])
        .filter(([a, b]) => a < b);
  }
  return periods;
}

export function logCard({ result: { experiment }, names }, place, feed, manages) {
  const settings = h("a.button", { href: hrefOf({ page: "settings", experiment }) }, "Settings");
  const aside = h("div.actions", manages && [note(experiment), exclusion(experiment)], settings);
  function entries({ decisions }) {
    const excluded = excludedBy(decisions);
    const holds = ({ action, from, until }) =>
      action === "exclude" && excluded.some(([a, b]) => a < Date.parse(until) && b > Date.parse(from));
    const all = decisions.map((entry, key) => ({ ...entry, key })).reverse();
    const [rows, more] = folded(
      steady("log", feed, all, ({ key }) => key),
      place,
      "log",
    );
    const item = (entry) =>
      h(
        "li",
        { key: entry.key },
        h("div.note", h("time", { datetime: entry.at }, moment(entry.at)), h("div", named(entry.by))),
        h(
          "div",
          entry.action !== "note" && h("p", prose(entry.summary, names)),
          entry.note && h("p.quote", h("bdi", entry.note)),
          entry.gate && h("p.note", `The gate said ${entry.gate.decision}: `, prose(entry.gate.reason, names)),
        ),
        h("div.actions", manages && holds(entry) && inclusion(experiment, entry)),
      );
    return [rows.length ? h("ul.log", rows.map(item)) : h("p.note", "Nothing has been decided or changed yet."), more];
  }
  return card(
    { id: "log", title: "Log", note: "Decisions, notes and changes of settings, the newest first.", aside },
    fed(feed, entries),
  );
}
