// Which metric and which two models an experiment's page is about. The result and the address alone decide that.

import { unitsOf } from "../units.js";

const TURNS = ["recently_worse", "drop"];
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
export const isDisputed = ({ paired, confidence }) =>
  paired != null && (paired.confidence - 0.5) * (confidence - 0.5) < 0;

/** A metric's comparisons in which both models have outcomes: priors alone say nothing. */
export function comparableIn({ models, comparisons }) {
  const isScored = (name) => Object.hasOwn(models, name) && models[name].count > 0;
  return comparisons.filter((one) => isScored(one.baseline) && isScored(one.challenger));
}

/**
 * The result, with its `metric` and `models` as `{name, ...figures}`. Among those are the `baseline` and, unless the
 * page is about the baseline itself, the `challenger`; `comparison` is theirs. `asked` is the challenger's name, even
 * where there is no such model. `serving` is the baseline that the settings name: null for none, and undefined until
 * they have come.
 */
export function focusOn(feeds, place) {
  const result = withSetbacks(feeds.get("result").data, feeds.get("alerts").data?.alerts ?? []);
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
    serving: feeds.get("settings").data?.settings.baseline,
    baseline: models.find(({ role }) => role === "baseline"),
    challenger: models.find(({ role }) => role === "challenger"),
    comparison: comparable.find((one) => one.challenger === asked) ?? null,
  };
}

/** A verdict counts all time, so it is slow to show a turn for the worse. The alerts know of one. */
function withSetbacks(result, alerts) {
  const turns = alerts.filter(({ state, kind, segment }) => state === "firing" && TURNS.includes(kind) && !segment);
  const mark = (name) => (one) =>
    turns.some(({ model, details }) => model === one.challenger && details.metric === name)
      ? { ...one, setback: "turned_worse" }
      : one;
  const marked = ([name, metric]) => [name, { ...metric, comparisons: metric.comparisons.map(mark(name)) }];
  return { ...result, metrics: Object.fromEntries(Object.entries(result.metrics).map(marked)) };
}

function mostTelling(comparisons) {
  const news = (one) => (one.materially_worse ? 5 : (NEWS[one.verdict] ?? 0));
  const size = (one) => Math.abs(leading(one).difference.mean);
  return comparisons.toSorted((a, b) => news(b) - news(a) || size(b) - size(a))[0]?.challenger;
}
