// One metric: what can be said of it, and the figures behind that.

import { hrefWith } from "../address.js";
import { h } from "../elements.js";
import { count, counted, moment, percent, probability, range } from "../format.js";
import { card, meter, standingOf, tile, verdictPill } from "../parts.js";
import { named, prose } from "../prose.js";
import { isDisputed, leading, valueIn } from "./focus.js";

const ESTIMATES = { certainty: "from its own certainty", audit: "corrected by audits" };
const SETBACKS = {
  turned_worse: "has turned worse lately",
  rolled_back: "was rolled back",
  past_floor: "is on the wrong side of the floor",
  segment: "is worse on a segment",
};
const BASES = {
  matched_time: () => "at the same times",
  shared_examples: ({ paired, per }) => `on ${counted(paired.count, `shared ${per === "unit" ? per : "example"}`)}`,
  settled: () => "among the events that the verdict counts",
};

export function answerCard(focus, busy) {
  const { result, metric, comparison, baseline, challenger, asked, names } = focus;
  const early = result.unmatched_labels.waiting;
  return h(
    "section.card.flush",
    { id: "answer", key: "answer", "aria-labelledby": "answer-title", "aria-busy": busy },
    h(
      "div.words",
      h(
        "div",
        h("h2.title", { id: "answer-title" }, named(metric.name), comparison && verdictPill(standingOf(comparison))),
        comparison && conclusion(comparison, names),
        !asked && !focus.comparable.length && h("p.headline", prose(result.headline, names)),
        asked && !comparison && h("p.headline", prose(absence(focus), names)),
        metric.complete_from && h("p.note", `Outcomes before ${moment(metric.complete_from)} may be missing from it.`),
        early > 0 && h("p.note", `${counted(early, "label")} came without a prediction.`),
      ),
    ),
    h(
      "dl.tiles",
      [baseline, challenger].map((model) => model && modelTile(model, focus)),
      comparison && [differenceTile(focus), confidenceTile(comparison)],
    ),
  );
}

const absence = ({ result, asked }) => result.comparisons.find((one) => one.challenger === asked)?.headline ?? "";

function conclusion(comparison, names) {
  const { challenger, verdict, evidence, conclusion, headline } = comparison;
  const setback = SETBACKS[standingOf(comparison)];
  const all = h("a", { href: hrefWith({ window: null, until: null }), "data-stay": "" }, "See all time");
  const done = Math.floor(100 * evidence?.progress);
  return [
    setback && h("p.headline", named(challenger), ` ${setback}. The totals below may hide that.`),
    h(setback ? "p.note" : "p.headline", prose(conclusion ?? headline, names)),
    conclusion && h("p.note.look", "At one look: ", prose(headline, names)),
    !evidence && h("p.note", "A verdict counts from the experiment’s start, so a window has none. ", all),
    verdict === "undecided" &&
      meter(done / 100, { role: "progressbar", "aria-label": "Evidence towards a verdict", "aria-valuenow": done }),
  ];
}

export const swatched = ({ name, role }) => h("span.swatched", { class: role }, named(name));

function modelTile(model, { units, comparison }) {
  const value = valueIn(comparison, model.role, model);
  const basis = BASES[comparison?.basis]?.(comparison) ?? (model.clipped > 0 && "held to the range");
  const isPart = basis && units.value(value) !== units.value(model.value);
  const { estimated } = model;
  const lines = [
    isPart && `${basis}; ${units.value(model.value)} on all ${count(model.count)}`,
    !isPart && (model.count ? `${count(model.count)} scored` : "nothing is scored"),
    model.units > 0 && `in ${counted(model.units, "unit")}`,
    model.clipped > 0 && `${count(model.clipped)} clipped to the range`,
    model.pending > 0 && `${count(model.pending)} waiting for a label`,
    model.expired > 0 && `${count(model.expired)} never got one`,
    model.unusable > 0 && `${count(model.unusable)} unusable`,
    estimated && [
      h("em.estimate", `Estimated accuracy ${percent(estimated.value, 1)}`),
      ` (${range(estimated.interval, (one) => percent(one, 1))}), ${ESTIMATES[estimated.method]}, on ${count(estimated.count)}`,
    ],
  ];
  return tile(
    [swatched(model), h("span.role", model.role)],
    units.value(value),
    lines.map((line) => line && h("div", line)),
  );
}

function differenceTile({ comparison, units, metric }) {
  const { evidence } = comparison;
  const { mean, interval } = evidence ? { ...evidence, mean: evidence.estimate } : leading(comparison).difference;
  return tile(
    "Difference",
    [units.difference(mean), h("small", ` ${units.name}`)],
    [
      h("div", `${range(interval, units.difference)}, ${evidence ? "always valid" : "at one look"}`),
      metric.better === "lower" && h("div", "lower is better"),
    ],
  );
}

function confidenceTile(comparison) {
  const label = leading(comparison) === comparison ? "Confidence" : "Paired confidence";
  return tile(label, probability(leading(comparison).confidence), "that the challenger is better, at one look");
}

export function pairsCard({ comparison, baseline, challenger }, busy) {
  const { paired, confidence } = comparison;
  if (comparison.design !== "paired" && isDisputed(comparison)) return null;
  const unpaired = isDisputed(comparison) ? "" : `, and ${probability(confidence)} unpaired`;
  const figures = `${probability(paired.confidence)} paired${unpaired}`;
  const total = paired.both + paired.baseline_only + paired.challenger_only + paired.neither;
  const cell = (value, role) =>
    h("td", { class: role }, h("strong", count(value)), h("span.note", percent(value / total, 1)));
  const who = (model) => [h("div.note", model.role), swatched(model)];
  const head = (scope, text) => h("th", { scope }, text);
  return card(
    {
      id: "pairs",
      title: "On the same examples",
      busy,
      note: `${counted(total, "example")}. Confidence is ${figures}.`,
    },
    h(
      "table.pairs",
      h(
        "thead",
        h("tr", h("td", { colspan: 2, rowspan: 2 }), h("th", { scope: "col", colspan: 2 }, who(challenger))),
        h("tr", head("col", "right"), head("col", "wrong")),
      ),
      h(
        "tbody",
        h(
          "tr",
          h("th", { scope: "row", rowspan: 2 }, who(baseline)),
          head("row", "right"),
          cell(paired.both),
          cell(paired.baseline_only, "baseline"),
        ),
        h("tr", head("row", "wrong"), cell(paired.challenger_only, "challenger"), cell(paired.neither)),
      ),
    ),
  );
}
