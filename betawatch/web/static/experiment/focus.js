// Which metric and which two models an experiment's page is about. The result and the address alone decide that.

import { unitsOf } from "../units.js";

const NEWS = { worse: 4, better: 3, equivalent: 2, undecided: 1 };

/** The figures that suit the design. */
export const leading = (comparison) => (comparison.design === "paired" && comparison.paired) || comparison;

/** The challenger's value less the baseline's, like with like, or null. */
export const leadOf = ({ values }) => (values.challenger == null ? null : values.challenger - values.baseline);

/** A model's value in a comparison, or on all its events where there is none. */
export const valueIn = (comparison, role, own) => comparison?.values[role] ?? own?.value;

/** Whether the two models' values on all their events, side by side, could tell another story than their comparison. */
export function misleads(comparison, models) {
  if (!comparison || comparison.basis === "all" || leadOf(comparison) == null) return false;
  const lead = models[comparison.challenger].value - models[comparison.baseline].value;
  return comparison.pooled != null || lead * leadOf(comparison) < 0;
}

/** Whether the paired and the independent figures point opposite ways. */
export const isDisputed = ({ paired, confidence }) => paired != null && (paired.confidence - 0.5) * (confidence - 0.5) < 0;

/** A metric's comparisons in which both models have outcomes: priors alone say nothing. */
export function comparableIn({ models, comparisons }) {
  const isScored = (name) => Object.hasOwn(models, name) && models[name].count > 0;
  return comparisons.filter((one) => isScored(one.baseline) && isScored(one.challenger));
}

/**
 * The result, with its `metric` and `models` as `{name, ...figures}`. Among those are the `baseline` and, unless the
 * page is about the baseline itself, the `challenger`; `comparison` is theirs. `asked` is the challenger's name, even
 * where there is no such model.
 */
export function focusOn(result, place) {
  const metric = { ...result.metrics[result.metric], name: result.metric };
  const comparable = comparableIn(metric);
  const live = Object.keys(result.models).filter((name) => name !== result.baseline && !result.models[name].retired);
  const chosen = place.challenger ?? mostTelling(comparable.filter((one) => live.includes(one.challenger))) ?? live[0];
  const asked = chosen === result.baseline ? undefined : chosen;

  const roleOf = (name) => (name === result.baseline ? "baseline" : name === asked ? "challenger" : "other");
  const models = Object.entries(result.models).map(([name, own]) => ({
    ...own,
    ...metric.models[name],
    name,
    role: roleOf(name),
  }));
  return {
    result,
    metric,
    units: unitsOf(metric),
    models,
    names: [...models.map(({ name }) => name), ...Object.keys(result.metrics), result.segment, asked],
    comparable,
    asked,
    baseline: models.find(({ role }) => role === "baseline"),
    challenger: models.find(({ role }) => role === "challenger"),
    comparison: comparable.find((one) => one.challenger === asked) ?? null,
  };
}

function mostTelling(comparisons) {
  const news = (one) => (one.materially_worse ? 5 : (NEWS[one.verdict] ?? 0));
  const size = (one) => Math.abs(leading(one).difference.mean);
  return comparisons.toSorted((a, b) => news(b) - news(a) || size(b) - size(a))[0]?.challenger;
}
