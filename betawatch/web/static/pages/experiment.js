// One experiment: the decision first, then what it rests on, then where and since when a model fails.

import { hrefOf, pin } from "../address.js";
import { steadierResolution } from "../charts/timelines.js";
import { h } from "../elements.js";
import { answerCard, pairsCard } from "../experiment/answer.js";
import { baselineCard, decisionCard } from "../experiment/decision.js";
import { examplesCard } from "../experiment/examples.js";
import { failuresCard } from "../experiment/failures.js";
import { focusOn } from "../experiment/focus.js";
import { modelsCard, segmentsCard } from "../experiment/forests.js";
import { logCard } from "../experiment/log.js";
import { metricsCard } from "../experiment/metrics.js";
import { confidenceCard, differenceCard, happenings, posteriorCard, valueCard } from "../experiment/trends.js";
import { count, moment, sentence } from "../format.js";
import { chooser, heading, loading, mayManage, notice, nothing, optionsOf, when } from "../parts.js";
import { named, prose } from "../prose.js";
import { steady } from "../steady.js";
import { alertList } from "./alerts.js";

const MOST_SEGMENTS = 200;
const FEW_ALERTS = 3;
const SEVERITIES = ["critical", "warning", "info"];
const WINDOWS = [
  ["", "All time"],
  ["15m", "Last 15 minutes"],
  ["1h", "Last hour"],
  ["6h", "Last 6 hours"],
  ["24h", "Last 24 hours"],
  ["7d", "Last 7 days"],
  ["30d", "Last 30 days"],
];

export const MAIN = "result";

export const title = (place) => place.experiment;

const explained = ({ models, challenger, baseline }, place) =>
  [place.model, challenger?.name, baseline?.name].find((name) => models.some((one) => one.name === name));

const isCumulative = (place) => place.accuracy === "cumulative";

/** The resolution of a second history, for figures per period, if the first is too fine for that. */
const coarser = ({ baseline, challenger }, place, history) =>
  history.data && !isCumulative(place) && steadierResolution(history.data, [baseline, challenger].filter(Boolean));

export function requests(place, feeds) {
  const { experiment, baseline, metric, window, segment, require } = place;
  const first = {
    result: { path: "v1/comparisons", parameters: { experiment, baseline, metric, window, segment }, lingers: true },
    alerts: { path: "v1/alerts", parameters: { experiment } },
  };
  // The rest follows the result, so that it is asked only for names that exist.
  const { data: result } = feeds.get("result");
  if (!result) return first;
  const focus = focusOn(result, place);
  if (feeds.isAnswered("result", first.result) && !place.challenger && focus.asked) pin({ challenger: focus.asked });

  const version = `${result.from} ${result.revision}`;
  const costly = (path, parameters) => ({ path, parameters: { experiment, ...parameters }, version });
  const pair = {
    baseline: focus.baseline?.name,
    challenger: focus.challenger?.name,
    metric: result.metric,
    window: result.window === "all" ? null : result.window,
  };
  const model = explained(focus, place);
  const resolution = coarser(focus, place, feeds.get("history"));
  const explanation = (name) => costly("v1/explain", { model: name, baseline: pair.baseline });
  const urgent = {
    ...first,
    gate: focus.asked && { path: "v1/gate", parameters: { experiment, baseline, challenger: focus.asked, require } },
    settings: costly("v1/settings"),
    log: costly("v1/decisions"),
  };
  // The decision does not queue behind the charts.
  if (focus.asked && !feeds.get("history").url && feeds.get("gate").loading) return urgent;
  return {
    ...urgent,
    history: costly("v1/history", { ...pair, segment: result.segment }),
    periods: resolution && costly("v1/history", { ...pair, segment: result.segment, resolution: `${resolution}s` }),
    segments: focus.challenger && costly("v1/segments", { ...pair, order: "worst", limit: MOST_SEGMENTS }),
    examples: model && costly("v1/examples", { model }),
    explanation: model && explanation(model),
    baselineExplanation: model && model !== pair.baseline && explanation(pair.baseline),
    listed: costly("v1/experiments", { experiment: null, search: experiment, limit: 10 }),
  };
}

export function view(place, feeds, now) {
  const feed = feeds.get("result");
  if (!feed.data) return [heading(named(place.experiment)), h("div.card", absence(feed, place))];

  const focus = focusOn(feed.data, place);
  const { result, metric, comparison, baseline, challenger, models, names } = focus;
  const [busy, manages, model] = [feed.loading, mayManage(feeds), explained(focus, place)];
  const history = feeds.get("history");
  const periods = coarser(focus, place, history) ? feeds.get("periods") : history;
  const happened = happenings(focus, feeds.get("alerts").data?.alerts ?? [], feeds.get("log").data?.decisions ?? []);
  const [isScored, isAccuracy] = [models.some((one) => one.count), metric.name === "accuracy"];
  const columns = (key, ...cards) => cards.some(Boolean) && h("div.columns", { key }, cards);
  return [
    heading(named(result.experiment), scope(result, feeds.get("listed").data, now), controls(focus, place, feeds)),
    focus.asked ? decisionCard(focus, place, feeds, manages) : baselineCard(focus, feeds),
    result.warnings.length > 0 &&
      notice(
        "warn",
        result.warnings.map(({ message }) => h("p", prose(message, names))),
      ),
    firingCard(feeds.get("alerts"), focus, { now, manages, brief: true }),
    baseline && challenger && metricsCard(focus, place, feed),
    models.length > 2 && modelsCard(focus, place, feed),
    baseline && answerCard(focus, busy),
    columns(
      "trends",
      comparison && differenceCard(focus, history, happened),
      isScored && valueCard(focus, { cumulative: isCumulative(place) }, periods, happened),
    ),
    baseline && challenger && segmentsCard(focus, place, feeds.get("segments")),
    columns(
      "cases",
      model && examplesCard(model, place, feeds.get("examples")),
      comparison?.paired?.both != null && pairsCard(focus, busy),
    ),
    model && models.some((one) => one.successes + one.failures) && failuresCard(focus, model, feeds),
    columns(
      "one look",
      isAccuracy && isScored && !models.some((one) => one.units) && posteriorCard(focus, busy),
      comparison && confidenceCard(focus, history, happened),
    ),
    logCard(focus, place, feeds.get("log"), manages),
  ];
}

function absence({ error }, { experiment, baseline, metric, window, segment }) {
  if (!error) return loading();
  const [text, place] =
    baseline || metric || window || segment
      ? ["Show the whole experiment", { experiment }]
      : ["See all experiments", {}];
  return nothing(prose(sentence(error.reason)), " ", h("a", { href: hrefOf(place) }, text));
}

function scope(result, overview, now) {
  const updated = overview?.experiments.find(({ name }) => name === result.experiment)?.updated;
  return h(
    "span.facts",
    result.segment && h("span", "only ", named(result.segment)),
    result.from && h("span", `since ${moment(result.from)}`),
    updated && h("span", "last event ", when(updated, now)),
  );
}

function controls({ result, models, asked }, place, feeds) {
  // A list that is open would close if its options changed.
  const options = (name, feed, names) =>
    steady(
      `choose-${name}`,
      feeds.get(feed),
      optionsOf(names).map((one) => ({ one })),
      ({ one }) => one[0],
    ).map(({ one }) => one);
  const names = models.map(({ name }) => name);
  const metrics = Object.keys(result.metrics);
  const segments = feeds.get("segments").data?.segments.map(({ segment }) => segment) ?? [];
  const baseline = place.baseline ?? result.baseline;
  const swap = (chosen) => (chosen === asked ? { challenger: baseline } : {});
  const challengers = options(
    "challenger",
    "result",
    names.filter((name) => name !== result.baseline),
  );
  return h(
    "div.controls",
    names.length > 1 && [
      chooser("Challenger", "challenger", asked ?? "", [...(asked ? [] : [["", "None"]]), ...challengers], () => ({
        model: null,
      })),
      chooser("Baseline", "baseline", baseline, options("baseline", "result", names), swap),
    ],
    metrics.length > 1 &&
      chooser("Metric", "metric", place.metric ?? result.metric, options("metric", "result", metrics), (chosen) =>
        result.metrics[chosen].role === "main" ? { metric: null } : {},
      ),
    chooser("Window", "window", place.window === "all" ? "" : (place.window ?? ""), WINDOWS),
    (segments.length > 0 || place.segment) &&
      chooser("Segment", "segment", place.segment ?? "", [
        ["", "All traffic"],
        ...options("segment", "segments", segments),
      ]),
  );
}

function firingCard(feed, { result: { experiment }, asked }, how) {
  const rank = (alert) => 2 * SEVERITIES.indexOf(alert.severity) + (alert.model === asked ? 0 : 1);
  // Good news is in the decision already.
  const firing = (feed.data?.alerts ?? [])
    .filter(({ state, severity }) => state === "firing" && severity !== "info")
    .sort((a, b) => rank(a) - rank(b));
  const list = alertList("firing", feed, firing.slice(0, FEW_ALERTS), how);
  const all = h(
    "a",
    { href: hrefOf({ page: "alerts", experiment }) },
    `${count(firing.length - FEW_ALERTS)} more firing`,
  );
  return (
    list &&
    h(
      "section.card.flush",
      { key: "firing", "aria-label": "Alerts that are firing" },
      list,
      firing.length > FEW_ALERTS && h("p.more", all),
    )
  );
}
