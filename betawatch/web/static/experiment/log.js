// What people have decided, and when.

import { h } from "../elements.js";
import { count, moment } from "../format.js";
import { card, fed, folded, pill } from "../parts.js";
import { named, prose } from "../prose.js";
import { steady } from "../steady.js";
import { exclusion, inclusion, note, rollback } from "./actions.js";

/** `at` is there for those who may manage. */
export function logCard({ result: { experiment }, names, asked, serving }, place, feeds, at) {
  const [feed, rollout] = [feeds.get("log"), feeds.get("rollout").data];
  // Without a challenger, the first card has the way back.
  const back = rollout?.previous && asked && asked !== serving && rollout.state !== "watching" && rollback(rollout);
  const aside = at && h("div.actions", back, note(experiment), exclusion(experiment));
  const periods = (feeds.get("settings").data?.exclusions ?? []).map((period) =>
    h(
      "li",
      { key: String(period) },
      h("div", pill("Excluded", "warn")),
      h("p", period.map(moment).join(" to ")),
      h("div.actions", at && inclusion(experiment, period)),
    ),
  );
  function entries({ decisions, total }) {
    const all = decisions.map((entry, index) => ({ ...entry, key: total - decisions.length + index })).reverse();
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
          entry.gate &&
            !entry.summary.includes(entry.gate.reason) &&
            h("p.note", `The gate said ${entry.gate.decision}: `, prose(entry.gate.reason, names)),
        ),
      );
    return [
      rows.length ? h("ul.log", rows.map(item)) : h("p.note", "Nothing has been decided or changed yet."),
      more,
      total > decisions.length &&
        h("p.note", prose(`These are the latest of ${count(total)}. \`betawatch experiments log\` has the rest.`)),
    ];
  }
  return card(
    { id: "log", title: "Log", note: "Decisions, notes and changes of settings, the newest first.", aside },
    periods.length > 0 && h("ul.log.periods", periods),
    fed(feed, entries),
  );
}
