// Forest plots: every model against the baseline, and one challenger against it in every segment.

import { hrefWith } from "../address.js";
import { intervalAxis, intervalBar, scaleFor } from "../charts/intervals.js";
import { h } from "../elements.js";
import { NONE, count, moment, percent, probability, range, share } from "../format.js";
import {
  byName,
  card,
  fed,
  folded,
  inPlace,
  narrow,
  nothing,
  pill,
  searchBox,
  standingOf,
  table,
  toneOf,
  verdictLabel,
} from "../parts.js";
import { named } from "../prose.js";
import { steady } from "../steady.js";
import { swatched } from "./answer.js";
import { isDisputed, leadOf, leading, misleads } from "./focus.js";

/** The columns for rows that have `difference`, `confidence` and `verdict`, or lack all three. */
function differenceColumns(rows, { metric, units }) {
  const scale = scaleFor(
    rows.flatMap((row) => row.difference ?? []),
    metric,
  );
  const standingIn = ({ role, retired, verdict }) =>
    role === "baseline"
      ? ["Baseline", "outline"]
      : retired
        ? ["Retired", "outline"]
        : [verdictLabel(verdict), toneOf(verdict)];
  const figure = ({ difference, ...row }) => [
    difference
      ? h("span", { title: range(difference.interval, units.difference) }, units.difference(difference.mean))
      : NONE,
    narrow(...standingIn(row)),
  ];
  const standing = (row) => standingIn(row)[0] && pill(...standingIn(row));
  return {
    plot: [
      [h("span.unseen", "Interval"), intervalAxis(scale)],
      (row) => intervalBar(scale, row.difference, toneOf(row.verdict)),
      "plot",
    ],
    difference: [units.name ? "Points" : "Difference", figure, "number"],
    confidence: ["Confidence", (row) => (row.difference ? probability(row.confidence) : NONE), "number extra"],
    verdict: rows.some((row) => row.verdict || row.retired) && ["Verdict", standing, "last"],
  };
}

/** By the address's `sort`: what a model is ranked by, the best or the most first. A leading minus turns it round. */
const rankings = (sign) => ({
  name: (row) => row.name,
  value: (row) => (row.rank == null ? null : -sign * row.rank),
  count: (row) => -row.count,
  best: (row) => (row.prob_best == null ? null : -row.prob_best),
  difference: (row) => (row.difference ? -sign * row.difference.mean : row.role === "baseline" ? 0 : null),
  confidence: (row) => (row.difference ? -row.confidence : null),
});

function ranked(models, sort, metric) {
  const keys = rankings(metric.better === "lower" ? -1 : 1);
  const [, minus, asked] = /^(-?)(.*)/s.exec(sort ?? "");
  const by = Object.hasOwn(keys, asked) ? asked : "value";
  const compare = (a, b) =>
    a == null || b == null ? (a == null) - (b == null) : (minus ? -1 : 1) * (by === "name" ? byName(a, b) : a - b);
  const rises = (name) =>
    (name === "name" || (metric.better === "lower" && ["value", "difference"].includes(name))) !== Boolean(minus);
  const sortable = (name, [title, cell, kind]) => [
    inPlace({ sort: name === by && !minus ? `-${name}` : name }, { class: "sort" }, title),
    cell,
    kind,
    { "aria-sort": name === by && (rises(name) ? "ascending" : "descending") },
  ];
  return [models.toSorted((a, b) => compare(keys[by](a), keys[by](b)) || byName(a.name, b.name)), sortable];
}

export function modelsCard(focus, place, feed) {
  const { result, metric, units, models, comparable, breaches } = focus;
  const comparisons = new Map(comparable.map((one) => [one.challenger, one]));
  const isMatched = comparable.some((one) => misleads(one, metric.models));
  const figures = models.map((model) => {
    const comparison = comparisons.get(model.name);
    const { difference, confidence } = comparison ? leading(comparison) : {};
    const lead = model.role === "baseline" ? 0 : comparison && leadOf(comparison);
    const rank = isMatched ? lead : model.value;
    const setback = comparison?.setback ?? (breaches.some((one) => one.challenger === model.name) && "guardrail");
    const verdict = standingOf({ ...comparison, setback });
    return { ...model, difference, confidence, rank, values: comparison?.values, verdict };
  });
  const [all, sortable] = ranked(figures, place.sort, metric);
  const [rows, more] = folded(
    steady("models", feed, all, ({ name }) => name),
    place,
    "models",
    ({ role }) => role !== "other",
  );
  const link = (row) => h("a", { href: hrefWith({ challenger: row.name, model: null }) }, swatched(row));
  const value = (row) => h("span", { title: row.interval && range(row.interval, units.value) }, units.value(row.value));
  // Each challenger has its own times or examples, and so its own value of the baseline.
  const matched = ({ values }) =>
    values?.challenger == null
      ? NONE
      : [units.value(values.challenger), h("div.note", `against ${units.value(values.baseline)}`)];
  const estimate = ({ estimated }) => (estimated ? h("em.estimate", percent(estimated.value)) : NONE);
  const against = comparable.length > 0 && differenceColumns(rows, focus);
  const columns = [
    sortable("name", ["Model", link]),
    sortable("value", [named(metric.name), isMatched ? matched : value, "number"]),
    metric.name === "accuracy" && all.some((row) => row.estimated) && ["Estimated", estimate, "number extra"],
    sortable("count", ["Scored", (row) => count(row.count), "number extra"]),
    all.some((row) => row.pending) && ["Pending", (row) => count(row.pending), "number extra"],
    all.some((row) => row.prob_best != null) &&
      !comparable.some(isDisputed) &&
      sortable("best", [
        "P(best)",
        (row) => (row.prob_best == null ? NONE : probability(row.prob_best)),
        "number extra",
      ]),
    ...(against
      ? [
          against.plot,
          sortable("difference", against.difference),
          sortable("confidence", against.confidence),
          against.verdict,
        ]
      : []),
  ];
  const note = `Each against the baseline, with a ${share(result.level)} interval for one look. Choose one to decide on it.`;
  return card(
    { id: "models", title: "Models", note, busy: feed.loading },
    table("Models", columns, rows, (row) => ({ key: row.name, "aria-current": row.role === "challenger" })),
    more,
  );
}

export function segmentsCard(focus, place, feeds) {
  const { result, units, baseline, challenger, comparison } = focus;
  const [every, feed] = [feeds.get("segments"), feeds.get(place.find ? "found" : "segments")];
  if (!every.error && !every.data?.total) return null;
  const from = feed.data?.from;
  const note = [
    `Challenger less baseline, the worst first, with ${share(result.level)} intervals.`,
    result.window === "all" && " Verdicts allow for how many segments there are.",
    from &&
      (from === result.from
        ? ` Since ${moment(from)}.`
        : h(
            "strong",
            ` Since ${moment(from)}, which is longer than the window: segments are counted in coarser steps.`,
          )),
  ];
  const forest = ({ segments, total }) => {
    // What puts the whole in doubt does so for its parts, but a loss there is shown all the same.
    const { doubts = [], setback } = comparison ?? {};
    const shown = ({ verdict }) =>
      verdict === "worse" && !doubts.includes("metric_assumed")
        ? verdict
        : standingOf({ verdict, doubts: setback && setback !== "segment" ? [setback] : doubts });
    const all = segments.flatMap((entry) =>
      entry.comparisons.map((one) => ({ ...entry, ...one, verdict: shown(one) })),
    );
    if (!all.length) return nothing(`No ${place.find ? "such " : ""}segment has scored events of both models.`);
    const [rows, more] = folded(
      steady("segments", feed, all, ({ segment }) => segment),
      place,
      "segments",
      (row) => row.segment === result.segment,
    );
    const value = (model) => (row) => units.value(row.values[model.role]);
    const columns = [
      ["Segment", ({ segment }) => h("a", { href: hrefWith({ segment }) }, named(segment))],
      ["Scored", (row) => count(row.models[challenger.name].count), "number extra"],
      [h("span.swatched.baseline", "Baseline"), value(baseline), "number extra"],
      [h("span.swatched.challenger", "Challenger"), value(challenger), "number extra"],
      ...Object.values(differenceColumns(rows, focus)),
    ];
    return [
      table("Segments", columns, rows, (row) => ({ key: row.segment, "aria-current": row.segment === result.segment })),
      more,
      total > segments.length &&
        h(
          "p.note",
          `These are the ${count(segments.length)} worst of ${count(total)} segments. Search to find any other.`,
        ),
    ];
  };
  const aside = (place.find || every.data?.total > 10) && searchBox("Find a segment", "find", place.find);
  return card({ id: "segments", title: "Segments", note, aside }, fed(feed, forest));
}
