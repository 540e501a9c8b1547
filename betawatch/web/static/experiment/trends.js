// The cards that hold an experiment's charts.

import { chart } from "../charts/plot.js";
import { posteriorFigure } from "../charts/posteriors.js";
import { confidenceFigure, differenceFigure, isCompared, valueFigure } from "../charts/timelines.js";
import { h } from "../elements.js";
import { counted, duration, exactDuration, share, words } from "../format.js";
import { severityTone } from "../pages/alerts.js";
import { card, fed, nothing, switcher } from "../parts.js";
import { named } from "../prose.js";
import { swatched } from "./answer.js";
import { leadOf, misleads } from "./focus.js";

const MOST_MARKS = 30;
const KINDS = [
  ["", "Per period"],
  ["cumulative", "Cumulative"],
];

export function posteriorCard({ result, metric, models, baseline, challenger, comparison, comparable }, busy) {
  const { matched } = comparison ?? {};
  const isMisleading = (model) =>
    comparable.some((one) => one.challenger === model.name && misleads(one, metric.models));
  const scored = matched
    ? [baseline, challenger].map((model) => ({ ...model, ...matched[model.role] }))
    : models
        .filter((model) => model.count && !isMisleading(model))
        .map((model) => ({ ...model, ...result.models[model.name] }));
  if (matched ? leadOf(comparison) == null : misleads(comparison, metric.models)) return null;
  const others = scored.filter(({ role }) => role === "other").length;
  const inputs = [JSON.stringify(scored.map(({ name, role, alpha, beta }) => [name, role, alpha, beta]))];
  return card(
    {
      id: "posteriors",
      title: "Where each accuracy lies",
      note: `Posterior densities ${matched ? "like with like" : "on all events"}: narrower is surer.`,
      busy,
    },
    chart("Posterior density of each model’s accuracy", inputs, (...given) => posteriorFigure(scored, ...given)),
    legend(
      [baseline, challenger].filter(Boolean).map(swatched),
      others > 0 && h("span.swatched.other", counted(others, "other model")),
    ),
  );
}

const legend = (...keys) => h("div.legend", keys);

/** What happened when: `{marks, excluded}`, from the alerts and the log. */
export function happenings({ result: { segment }, baseline, challenger }, feeds) {
  const [alerts, decisions] = [feeds.get("alerts").data?.alerts ?? [], feeds.get("log").data?.decisions ?? []];
  const excluded = (feeds.get("settings").data?.exclusions ?? []).map((period) => period.map(Date.parse));
  const concerns = ({ model }) => model == null || model === baseline?.name || model === challenger?.name;
  const fired = alerts
    .filter((alert) => alert.kind !== "rollout" && concerns(alert) && (!segment || alert.segment === segment))
    .slice(0, MOST_MARKS)
    .map((alert) => ({
      time: Date.parse(alert.started_at),
      tone: severityTone(alert.severity),
      text: [words(alert.kind), alert.model, alert.segment].filter(Boolean).join(" · "),
    }));
  const decided = decisions
    .filter((entry) => entry.from == null && (["promote", "rollback"].includes(entry.action) || concerns(entry)))
    .slice(-MOST_MARKS)
    .map((entry) => ({
      time: Date.parse(entry.at),
      tone: "text",
      text: entry.action === "note" ? entry.note : entry.summary,
    }));
  return { marks: [...fired, ...decided], excluded };
}

/** `figure(history, happened, colours)` is drawn once `isReady(history)`, and again when that or `variant` changes. */
function timeline(feed, happened, { frame, label = frame.title, keys, figure, isReady, variant }) {
  const inputs = [feed.data, JSON.stringify([happened, variant])];
  const has = (isDecision) => happened.marks.some(({ tone }) => (tone === "text") === isDecision);
  const drawn = (history) =>
    isReady(history)
      ? [
          chart(label, inputs, (colours) => figure(history, happened, colours)),
          legend(
            keys,
            has(false) && h("span.flag", "alert"),
            has(true) && h("span.flag.decided", "decision or note"),
            happened.excluded.length > 0 && h("span.swatched.warn.pale", "excluded"),
          ),
        ]
      : nothing("No history yet.");
  return card(frame, h("div.chart-room", fed(feed, drawn)));
}

export function valueCard(focus, { cumulative }, feed, happened) {
  const { result, metric, units, baseline, challenger, comparison, labelDelay } = focus;
  const models = [baseline, challenger].filter(Boolean);
  const kind = !cumulative ? "bucket" : misleads(comparison, metric.models) ? "matched" : "cumulative";
  const bands = `with ${share(result.level)} bands`;
  const notes = {
    bucket: `Each ${feed.data ? duration(feed.data.resolution) : "period"}, ${bands}.`,
    cumulative: `All events so far, ${bands}.`,
    matched: "So far, like with like.",
  };
  const late = labelDelay > 0 && kind !== "matched" && ` The last ${exactDuration(labelDelay)} may still lack labels.`;
  return timeline(feed, happened, {
    frame: {
      id: "values",
      title: ["Each model’s ", named(metric.name)],
      note: [notes[kind], late],
      aside: switcher("Periods", "accuracy", cumulative ? "cumulative" : "", KINDS),
    },
    label: `Each model’s ${metric.name} over time`,
    keys: models.map(swatched),
    figure: (...given) => valueFigure(...given, models, kind, units),
    isReady: (history) => history.points.length > 0,
    variant: kind,
  });
}

export function differenceCard({ result, metric, units, challenger: { name } }, feed, happened) {
  const band =
    result.window === "all"
      ? "The always-valid interval narrows as evidence comes in"
      : `With a ${share(result.level)} band for one look`;
  const key = [
    "challenger less baseline",
    units.name && `in ${units.name}`,
    metric.better === "lower" && "lower is better",
  ];
  return timeline(feed, happened, {
    frame: { id: "trend", title: "Difference over time", note: `${band}.` },
    keys: [h("span.swatched.challenger", key.filter(Boolean).join(", ")), h("span.swatched.other", "tolerance")],
    figure: (...given) => differenceFigure(...given, name, units),
    isReady: (history) => isCompared(history, name),
  });
}

export const confidenceCard = ({ challenger: { name } }, feed, happened) =>
  timeline(feed, happened, {
    frame: { id: "confidence", title: "Confidence over time", note: "It wanders by chance, so act on the decision." },
    keys: h("span.swatched.challenger", "probability that the challenger is better"),
    figure: (...given) => confidenceFigure(...given, name),
    isReady: (history) => isCompared(history, name),
  });
