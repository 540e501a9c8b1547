// Where one model fails, and since when.

import { hrefWith } from "../address.js";
import { h } from "../elements.js";
import { NONE, count, counted, moment, percent, probability, range } from "../format.js";
import { card, chooser, fed, notice, nothing, optionsOf, table } from "../parts.js";
import { named } from "../prose.js";
import { steady } from "../steady.js";

const FEW = 8;

export function failuresCard({ models, baseline }, name, feeds) {
  const feed = feeds.get("explanation");
  const frame = {
    id: "failures",
    title: ["Where ", named(name), " fails"],
    note: "Its accuracy over the whole experiment, whatever is chosen above.",
    aside: models.length > 1 && chooser("Model", "model", name, optionsOf(models.map((one) => one.name))),
  };
  // A fall that the baseline shares points at the traffic or the labels, and not at the challenger.
  const ofBaseline = figuresIn(feeds.get("baselineExplanation").data, baseline.name)?.falls ?? [];
  const explained = (explanation) => {
    const own = figuresIn(explanation, name);
    if (!(own?.successes + own?.failures > 0))
      return nothing("No prediction of this model is scored as right or wrong, so nothing can be said.");
    const { falls, risks, classes, class_count: classCount, confusions } = own;
    const parts = [
      risks.length > 0 &&
        part("Risky segments", riskTable(steady("failures", feed, risks.slice(0, FEW), ({ segment }) => segment))),
      classes.length > 0 && part(classTitle(classCount), classTable(classes)),
      confusions.length > 0 && part("Commonest confusions", confusionTable(confusions)),
    ];
    const none = `No segment stands out and no fall shows in its ${counted(own.successes + own.failures, "scored event")}.`;
    return [
      falls.map((one) => fall(name, one)),
      ofBaseline.map((one) => fall(baseline.name, one, "the baseline ")),
      parts.some(Boolean) ? h("div.parts", parts) : falls.length === 0 && h("p.note", none),
    ];
  };
  return card(frame, fed(feed, explained));
}

const figuresIn = (explanation, name) =>
  Object.hasOwn(explanation?.models ?? {}, name) ? explanation.models[name] : null;

const part = (title, content) => h("div", h("h3", title), content);

const classTitle = (total) => (total > FEW ? `The ${FEW} most missed of ${count(total)} classes` : "Classes");

const fall = (name, drop, role) =>
  notice(
    drop.end ? "plain" : "warn",
    h(
      "strong",
      "The accuracy of ",
      role,
      named(name),
      ` ${drop.end ? "dipped" : "fell"} from ${percent(drop.accuracy_before)} to ${percent(drop.accuracy_during)}`,
    ),
    `, most likely at ${moment(drop.start)}`,
    drop.earliest !== drop.latest && ` (between ${moment(drop.earliest)} and ${moment(drop.latest)})`,
    drop.end && `, and recovered at ${moment(drop.end)}`,
    `. The probability that it fell is ${probability(drop.probability)}.`,
  );

const rough = (rate) => percent(rate, 1);

const withInterval = (value, interval) => [rough(value), h("div.note", range(interval, rough))];

const rate = (figures) => (figures ? withInterval(figures.mle ?? figures.mean, figures.interval) : NONE);

function riskTable(risks) {
  const columns = [
    ["Segment", (row) => h("a", { href: hrefWith({ segment: row.segment }) }, named(row.segment))],
    ["Risk of error", (row) => withInterval(row.risk, row.interval), "number"],
    ["Elsewhere", (row) => rough(row.elsewhere), "number"],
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
