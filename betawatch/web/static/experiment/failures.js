// Where one model fails, and since when.

import { hrefWith } from "../address.js";
import { h } from "../elements.js";
import { NONE, count, counted, moment, percent, probability, range } from "../format.js";
import { card, chooser, fed, notice, nothing, optionsOf, table } from "../parts.js";
import { named, prose } from "../prose.js";
import { steady } from "../steady.js";

const FEW = 8;
const VERBS = { higher: ["fell", "dipped"], lower: ["rose", "spiked"] };

export function failuresCard({ models, baseline, metric, units, result }, name, feeds) {
  const feed = feeds.get("explanation");
  const frame = {
    id: "failures",
    title: ["Where ", named(name), " fails"],
    note: [
      "Its ",
      named(metric.name),
      feed.data?.from ? ` since ${moment(feed.data.from)}` : " from the start",
      feed.data?.until && ` until ${moment(feed.data.until)}`,
      result.segment ? ", in all segments." : ".",
    ],
    aside: models.length > 1 && chooser("Model", "model", name, optionsOf(models.map((one) => one.name))),
  };
  // A fall that the baseline shares points at the traffic or the labels, and not at the challenger.
  const ofBaseline = figuresIn(feeds.get("baselineExplanation").data, baseline.name)?.falls ?? [];
  const explained = (explanation) => {
    const own = figuresIn(explanation, name);
    if (!own?.count) return nothing("This model has no outcomes here. ", prose(explanation.notes.join(" ")));
    const { falls, risks, classes, class_count: classCount, confusions } = own;
    const parts = [
      risks.length > 0 &&
        part(
          "Risky segments",
          riskTable(
            steady("failures", feed, risks.slice(0, FEW), ({ segment }) => segment),
            metric,
            units,
          ),
        ),
      classes.length > 0 && part(classTitle(classCount), classTable(classes)),
      confusions.length > 0 && part("Commonest confusions", confusionTable(confusions)),
    ];
    const scored = counted(own.count, `scored ${explanation.per}`);
    const none = `No segment stands out and no turn for the worse shows in its ${scored}.`;
    return [
      falls.map((one) => fall(name, one, metric, units)),
      ofBaseline.map((one) => fall(baseline.name, one, metric, units, "the baseline ")),
      parts.some(Boolean) ? h("div.parts", parts) : falls.length === 0 && h("p.note", none),
    ];
  };
  return card(frame, fed(feed, explained));
}

const figuresIn = (explanation, name) =>
  Object.hasOwn(explanation?.models ?? {}, name) ? explanation.models[name] : null;

const part = (title, content) => h("div", h("h3", title), content);

const classTitle = (total) => (total > FEW ? `The ${FEW} most missed of ${count(total)} classes` : "Classes");

const fall = (name, drop, metric, units, role) =>
  notice(
    drop.end ? "plain" : "warn",
    h(
      "strong",
      ["The ", named(metric.name), " of "],
      role,
      named(name),
      ` ${VERBS[metric.better][drop.end ? 1 : 0]} from ${units.value(drop.accuracy_before)} to ${units.value(drop.accuracy_during)}`,
    ),
    `, most likely at ${moment(drop.start)}`,
    drop.earliest !== drop.latest && ` (between ${moment(drop.earliest)} and ${moment(drop.latest)})`,
    drop.end && `, and recovered at ${moment(drop.end)}`,
    `. The probability that it turned worse is ${probability(drop.probability)}.`,
  );

const rough = (rate) => percent(rate, 1);

const rate = (figures) => (figures ? [rough(figures.mle), h("div.note", range(figures.interval, rough))] : NONE);

function riskTable(risks, metric, units) {
  const columns = [
    ["Segment", (row) => h("a", { href: hrefWith({ segment: row.segment }) }, named(row.segment))],
    [
      named(metric.name),
      (row) => [units.value(row.value), h("div.note", range(row.value_interval, units.value))],
      "number",
    ],
    ["Elsewhere", (row) => units.value(row.value_elsewhere), "number"],
  ];
  return table("Risky segments", columns, risks, (row) => ({ key: row.segment }));
}

function classTable(classes) {
  const columns = [
    ["Class", (row) => [named(row.name), h("div.note", `${count(row.labels)} labelled`)]],
    ["Precision", (row) => rate(row.precision), "number"],
    ["Recall", (row) => rate(row.recall), "number"],
  ];
  return table("Classes", columns, classes.slice(0, FEW));
}

function confusionTable(confusions) {
  const columns = [
    ["Label", (row) => named(row.label)],
    ["Predicted", (row) => (row.prediction === "" ? h("em", "no answer") : named(row.prediction))],
    ["Times", (row) => [count(row.count), h("div.note", `${rough(row.share.mle)} of the label`)], "number"],
  ];
  return table("Confusions", columns, confusions.slice(0, FEW));
}
