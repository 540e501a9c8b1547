// Which metric and which two models an experiment's page is about. The result and the address alone decide that.

import { unitsOf } from "../units.js";

// A kind of alert, whether it is about a segment, and the setback that it tells of.
const SETBACKS = [
  ["recently_worse", false, "turned_worse"],
  ["drop", false, "turned_worse"],
  ["below_floor", false, "past_floor"],
  ["worse", true, "segment"],
];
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
 * they have come. `breaches` are the comparisons that fail a guardrail.
 */
export function focusOn(feeds, place) {
  const result = withSetbacks(
    feeds.get("result").data,
    feeds.get("alerts").data?.alerts ?? [],
    feeds.get("rollout").data,
  );
  const metric = { ...result.metrics[result.metric], name: result.metric };
  const comparable = comparableIn(metric);
  const live = Object.keys(result.models).filter((name) => name !== result.baseline && !result.models[name].retired);
  const breaches = Object.values(result.metrics)
    .flatMap((own) => (own.role === "guardrail" ? own.comparisons : []))
    .filter((one) => one.materially_worse);
  const telling = [...comparable, ...breaches].filter((one) => live.includes(one.challenger));
  const chosen = place.challenger ?? mostTelling(telling) ?? live[0];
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
    breaches,
    asked,
    serving: feeds.get("settings").data?.settings.baseline,
    baseline: models.find(({ role }) => role === "baseline"),
    challenger: models.find(({ role }) => role === "challenger"),
    comparison: comparable.find((one) => one.challenger === asked) ?? null,
  };
}

/** A verdict counts all traffic and all time, so it can hide bad news that the alerts and the rollout know of. */
function withSetbacks(result, alerts, rollout) {
  function setbackOf(name, model) {
    if (rollout?.decision === "fail" && rollout.model === model && result.models[model].retired) return "rolled_back";
    const own = alerts.filter((one) => one.state === "firing" && one.model === model && one.details.metric === name);
    return SETBACKS.find(([kind, isPart]) =>
      own.some((one) => one.kind === kind && Boolean(one.segment) === isPart),
    )?.[2];
  }
  const mark = (name) => (one) => ({ ...one, setback: setbackOf(name, one.challenger) });
  const marked = ([name, metric]) => [name, { ...metric, comparisons: metric.comparisons.map(mark(name)) }];
  return { ...result, metrics: Object.fromEntries(Object.entries(result.metrics).map(marked)) };
}

function mostTelling(comparisons) {
  const news = (one) => (one.materially_worse ? 5 : (NEWS[one.verdict] ?? 0));
  const size = (one) => Math.abs(leading(one).difference.mean);
  return comparisons.toSorted((a, b) => news(b) - news(a) || size(b) - size(a))[0]?.challenger;
}
