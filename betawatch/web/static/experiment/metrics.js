// Every metric in one forest plot, each against its own tolerance.

import { intervalBar, scaleAround } from "../charts/intervals.js";
import { h } from "../elements.js";
import { NONE, range } from "../format.js";
import { byName, card, folded, inPlace, narrow, pill, standingOf, table, toneOf, verdictLabel } from "../parts.js";
import { named } from "../prose.js";
import { steady } from "../steady.js";
import { toleranceOf, unitsOf } from "../units.js";
import { comparableIn, leading, valueIn } from "./focus.js";

const ROLES = ["main", "guardrail", "shown"];
const ROLE_NAMES = { main: "decides", guardrail: "guardrail" };

export function metricsCard({ result, baseline, challenger }, place, feed) {
  const all = Object.entries(result.metrics)
    .map(([name, metric]) => {
      const comparison = comparableIn(metric).find((one) => one.challenger === challenger.name);
      const { evidence } = comparison ?? {};
      const difference = evidence
        ? { mean: evidence.estimate, interval: evidence.interval }
        : comparison && leading(comparison).difference;
      return { ...metric, name, comparison, difference, units: unitsOf(metric) };
    })
    .sort((a, b) => ROLES.indexOf(a.role) - ROLES.indexOf(b.role) || byName(a.name, b.name));
  const [rows, more] = folded(
    steady("metrics", feed, all, ({ name }) => name),
    place,
    "metrics",
    (row) => row.role !== "shown" || row.name === result.metric,
  );
  const value = (model) => (row) => row.units.value(valueIn(row.comparison, model.role, row.models[model.name]));
  const link = (row) => [
    inPlace({ metric: row.name }, {}, named(row.name)),
    h("div.note", [ROLE_NAMES[row.role], row.better === "lower" && "lower is better"].filter(Boolean).join(", ")),
  ];
  const figure = ({ difference, units, comparison }) =>
    difference
      ? [
          `${units.difference(difference.mean)} ${units.name}`,
          h("div.note", range(difference.interval, units.difference)),
          narrow(labelFor(comparison), toneFor(comparison)),
        ]
      : NONE;
  const axis = h("div.directions", h("span", "← worse"), h("span", "better →"));
  const columns = [
    ["Metric", link],
    [h("span.swatched.baseline", "Baseline"), value(baseline), "number extra"],
    [h("span.swatched.challenger", "Challenger"), value(challenger), "number extra"],
    [axis, (row) => intervalBar(scaleAround(row.difference, row), row.difference, toneFor(row.comparison)), "plot"],
    ["Difference", figure, "number"],
    ["Tolerance", toleranceOf, "number extra"],
    all.some((row) => row.comparison?.verdict) && ["Verdict", ({ comparison }) => standing(comparison), "last"],
  ];
  const kind = result.window === "all" ? "always-valid intervals" : "intervals that hold for one look";
  return card(
    {
      id: "metrics",
      title: "Metrics",
      note: `Challenger less baseline, with ${kind}. Each has its own scale, on which its tolerance is shaded.`,
      busy: feed.loading,
    },
    table("Metrics", columns, rows, (row) => ({
      key: row.name,
      "aria-current": all.length > 1 && row.name === result.metric,
    })),
    more,
  );
}

const isWithin = (comparison) =>
  comparison?.non_inferior &&
  !comparison.doubts.length &&
  !comparison.setback &&
  ["undecided", "worse"].includes(comparison.verdict);

const toneFor = (comparison) => (isWithin(comparison) ? "info" : toneOf(standingOf(comparison)));

const labelFor = (comparison) => (isWithin(comparison) ? "Within tolerance" : verdictLabel(standingOf(comparison)));

const standing = (comparison) => labelFor(comparison) && pill(labelFor(comparison), toneFor(comparison));
