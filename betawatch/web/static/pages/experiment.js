// One experiment: the decision first, then what it rests on, then where and since when a model fails.

import { currentPlace, hrefOf, hrefWith, pin } from "../address.js";
import { steadierResolution } from "../charts/timelines.js";
import { h } from "../elements.js";
import { answerCard, pairsCard } from "../experiment/answer.js";
import { baselineCard, decisionCard, warningList } from "../experiment/decision.js";
import { examplesCard } from "../experiment/examples.js";
import { failuresCard } from "../experiment/failures.js";
import { focusOn } from "../experiment/focus.js";
import { modelsCard, segmentsCard } from "../experiment/forests.js";
import { logCard } from "../experiment/log.js";
import { metricsCard } from "../experiment/metrics.js";
import { isNews, rolloutCard } from "../experiment/rollout.js";
import { confidenceCard, differenceCard, happenings, posteriorCard, valueCard } from "../experiment/trends.js";
import { count, moment, sentence } from "../format.js";
import { chooser, heading, loading, mayManage, nothing, optionsOf, when } from "../parts.js";
import { named, prose } from "../prose.js";
import { steady } from "../steady.js";
import { alertList } from "./alerts.js";
import { rejectsNotice, rejectsOfToday } from "./today.js";

const MOST_SEGMENTS = 200;
const MOST_ENTRIES = 200;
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

const resultRequest = ({ experiment, baseline, metric, window, until, segment }) => ({
  path: "v1/comparisons",
  parameters: { experiment, baseline, metric, window, until, segment },
  lingers: true,
});

/** The defaults move with time, so the address names them, and a link opens the same comparison later. */
function pinChoices({ result, asked }, place, feeds) {
  if (!asked || !feeds.isAnswered("result", resultRequest(place))) return place;
  const metric = Object.keys(result.metrics).length > 1 ? result.metric : place.metric;
  const choices = { baseline: result.baseline, challenger: asked, metric };
  if (Object.keys(choices).some((name) => choices[name] !== place[name])) pin(choices);
  feeds.adopt("result", resultRequest(currentPlace()));
  return currentPlace();
}

/** A link from before a promotion has the baseline for its challenger. */
const isOpen = ({ asked, serving }) => asked && asked !== serving;

export function requests(given, feeds) {
  const { experiment, until, require } = given;
  const focus = feeds.get("result").data && focusOn(feeds, given);
  const place = focus ? pinChoices(focus, given, feeds) : given;
  const cheap = (path, parameters) => ({ path, parameters: { experiment, ...parameters } });
  const first = { result: resultRequest(place), settings: cheap("v1/settings"), rollout: cheap("v1/rollouts") };
  // The rest follows the result, so that it is asked only for names that exist.
  const settings = feeds.get("settings");
  if (!focus || settings.loading) return first;

  const { result } = focus;
  const version = `${result.from} ${result.revision} ${settings.data?.version}`;
  const costly = (path, parameters) => ({ ...cheap(path, parameters), version });
  const [baseline, challenger] = [focus.baseline?.name, focus.challenger?.name];
  const scope = { baseline, metric: result.metric, window: result.window === "all" ? null : result.window, until };
  const pair = { ...scope, challenger };
  // The gate is given no baseline that is a mere guess, unless the reader has asked for that.
  const question = {
    baseline: focus.serving == null && !place.assume ? null : place.baseline,
    challenger: focus.asked,
    require,
  };
  const urgent = {
    ...first,
    gate: isOpen(focus) && cheap("v1/gate", question),
    history: costly("v1/history", { ...pair, segment: result.segment }),
    alerts: cheap("v1/alerts"),
  };
  // The decision and its first chart do not queue behind the rest.
  if (!feeds.get("log").url && feeds.get("history").loading) return urgent;

  const model = explained(focus, place);
  const resolution = coarser(focus, place, feeds.get("history"));
  const segments = (search) => costly("v1/segments", { ...pair, search, order: "worst", limit: MOST_SEGMENTS });
  const rejected = feeds.get("status").data?.counters?.rejected;
  return {
    ...urgent,
    form: mayManage(feeds) && { ...cheap("v1/settings/form"), version: `${settings.data?.version} ${focus.names}` },
    log: costly("v1/decisions", { limit: MOST_ENTRIES }),
    periods: resolution && costly("v1/history", { ...pair, segment: result.segment, resolution: `${resolution}s` }),
    segments: challenger && segments(),
    found: challenger && place.find && segments(place.find),
    examples: model && costly("v1/examples", { model, baseline, metric: result.metric, segment: result.segment }),
    explanation: model && costly("v1/explain", { ...scope, model }),
    baselineExplanation: model && model !== baseline && costly("v1/explain", { ...scope, model: baseline }),
    listed: costly("v1/experiments", { experiment: null, search: experiment, limit: 10 }),
    rejects: rejected > 0 && { ...cheap("v1/rejects/causes"), version: rejected },
  };
}

export function view(place, feeds, now) {
  const feed = feeds.get("result");
  // Which card leads depends on all three.
  const isEarly = feeds.get("settings").loading || feeds.get("rollout").loading;
  if (!feed.data || isEarly) return [heading(named(place.experiment)), h("div.card", absence(feed, place))];

  const focus = focusOn(feeds, place);
  const { result, metric, comparison, baseline, challenger, models } = focus;
  const [inForce, form, rollout] = ["settings", "form", "rollout"].map((name) => feeds.get(name).data);
  const at = inForce && form && { experiment: result.experiment, inForce, form };
  const leading = isNews(rollout, focus.asked, now) && rolloutCard(rollout, at, focus, now);
  const [busy, manages, model] = [feed.loading, mayManage(feeds), explained(focus, place)];
  const history = feeds.get("history");
  const periods = coarser(focus, place, history) ? feeds.get("periods") : history;
  const happened = happenings(focus, feeds);
  const [isScored, isAccuracy] = [models.some((one) => one.count), metric.name === "accuracy"];
  const columns = (key, ...cards) => cards.some(Boolean) && h("div.columns", { key }, cards);
  return [
    heading(
      named(result.experiment),
      scopeOf(result, place, feeds.get("listed").data, now),
      controls(focus, place, feeds),
    ),
    leading,
    isOpen(focus) ? decisionCard(focus, place, feeds, at) : baselineCard(focus, feeds, at, Boolean(leading)),
    !(isOpen(focus) && feeds.get("gate").loading) && warningList(focus, feeds.get("gate").data, at),
    rejectsOfToday(feeds.get("rejects"), now).map((one) => rejectsNotice(one, now)),
    firingCard(feeds.get("alerts"), focus, { now, manages, brief: true }),
    baseline && challenger && metricsCard(focus, place, feed),
    models.length > 2 && modelsCard(focus, place, feed),
    baseline && answerCard(focus, busy),
    columns(
      "trends",
      comparison && differenceCard(focus, history, happened),
      isScored && valueCard(focus, { cumulative: isCumulative(place) }, periods, happened),
    ),
    baseline && challenger && segmentsCard(focus, place, feeds),
    columns(
      "cases",
      model && examplesCard(focus, model, place, feeds.get("examples")),
      comparison?.paired?.both != null && pairsCard(focus, busy),
    ),
    model && isScored && failuresCard(focus, model, feeds),
    columns(
      "one look",
      isAccuracy && isScored && !models.some((one) => one.units) && posteriorCard(focus, busy),
      comparison && confidenceCard(focus, history, happened),
    ),
    logCard(focus, place, feeds, at),
  ];
}

function absence({ error }, { experiment, baseline, metric, window, until, segment }) {
  if (!error) return loading();
  const [text, place] =
    baseline || metric || window || until || segment
      ? ["Show the whole experiment", { experiment }]
      : ["See all experiments", {}];
  return nothing(prose(sentence(error.reason)), " ", h("a", { href: hrefOf(place) }, text));
}

function scopeOf(result, place, overview, now) {
  const updated = overview?.experiments.find(({ name }) => name === result.experiment)?.updated;
  return h(
    "span.facts",
    result.segment && h("span", "only ", named(result.segment)),
    result.from && h("span", `since ${moment(result.from)}`),
    place.until &&
      h(
        "strong",
        `until ${moment(result.until)} `,
        h("a", { href: hrefWith({ until: null, window: null }) }, "Show all time"),
      ),
    updated && h("span", "last event ", when(updated, now)),
    h("a", { href: hrefOf({ page: "settings", experiment: result.experiment }) }, "Settings"),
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
      chooser("Metric", "metric", place.metric ?? result.metric, options("metric", "result", metrics)),
    chooser("Window", "window", place.window === "all" ? "" : (place.window ?? ""), WINDOWS, () => ({ until: null })),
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
