// The parts of the front page that are not experiments: rejects, and what was promoted and stopped.

import { hrefOf } from "../address.js";
import { h } from "../elements.js";
import { counted, moment } from "../format.js";
import { card, folded, pill, when } from "../parts.js";
import { named } from "../prose.js";
import { unitsOf } from "../units.js";

const DAY = 86_400_000;
const OUTCOMES = {
  promoted: ["Promoted", "info", " replaced "],
  stopped: ["Stopped", "plain", " was stopped beside "],
  rolled_back: ["Rolled back", "bad", " gave way again to "],
};

/** For each experiment, those of its causes of rejects that were met in the last day: `{experiment, causes}`. */
export function rejectsOfToday(feed, now) {
  const causes = (feed.data?.causes ?? []).filter(({ last }) => now - Date.parse(last) < DAY);
  return [...new Set(causes.map((one) => one.experiment))].map((experiment) => ({
    experiment,
    causes: causes.filter((one) => one.experiment === experiment),
  }));
}

export function rejectsNotice({ experiment, causes }, now, attributes) {
  const total = causes.reduce((sum, one) => sum + one.count, 0);
  const latest = causes
    .map(({ last }) => last)
    .sort()
    .at(-1);
  return h(
    "div.notice.warn",
    attributes,
    h("strong", `${counted(total, "event")}`, experiment != null && [" of ", named(experiment)], " could not be used"),
    [", the latest ", when(latest, now), ": ", h("bdi", causes[0].latest.reason), ". "],
    h("a", { href: hrefOf({ page: "rejects", experiment }) }, "See the rejects"),
  );
}

export function weekCard({ outcomes }, place, now) {
  const [rows, more] = folded(outcomes, place, "week");
  return card(
    { id: "week", title: "Promoted and stopped in the last 7 days" },
    h(
      "ul.log",
      rows.map((one) => outcome(one, now)),
    ),
    more,
  );
}

function outcome({ experiment, outcome: kind, model, other, at, by, metric, values, since }, now) {
  const [label, tone, verb] = OUTCOMES[kind];
  const units = metric && unitsOf(metric);
  const against = () =>
    ` against ${units.value(values.baseline)} (${`${units.difference(values.challenger - values.baseline)} ${units.name}`.trim()})`;
  const effect = values.challenger != null && [
    named(metric.name),
    metric.better === "lower" && " (lower is better)",
    ` was ${units.value(values.challenger)}`,
    values.baseline != null && against(),
    kind === "rolled_back" && " while it served",
    since != null && `, and ${units.value(since)} afterwards`,
  ];
  return h(
    "li",
    { key: `${at} ${experiment} ${model} ${kind}` },
    h("div", pill(label, tone)),
    h(
      "div",
      h(
        "p",
        h("a", { href: hrefOf({ experiment, baseline: other, challenger: model }) }, named(experiment)),
        ": ",
        named(model),
        other ? [verb, named(other)] : ` was ${label.toLowerCase()}`,
        ". ",
        effect && ["Its ", effect, "."],
      ),
      h("p.facts", h("span", { title: moment(at) }, when(at, now)), h("span", "by ", named(by))),
    ),
  );
}
