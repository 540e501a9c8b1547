// The decision: the gate's answer, and each of its checks.

import { hrefOf, hrefWith } from "../address.js";
import { h } from "../elements.js";
import { duration, moment, words } from "../format.js";
import { fed, loading, pill, switcher } from "../parts.js";
import { named, prose } from "../prose.js";
import { naming, promotion, retirement } from "./actions.js";

const DECISIONS = {
  fail: { answer: "No", state: "Fails", tone: "bad" },
  wait: { answer: "Not yet", state: "Waits", tone: "warn" },
  pass: { answer: "Yes", state: "Passes", tone: "good" },
};
const REQUIREMENTS = [
  ["", "No worse"],
  ["better", "Better"],
];

export function decisionCard(focus, place, feeds, manages) {
  const feed = feeds.get("gate");
  const [gate, { result, asked }] = [feed.data, focus];
  const settings = feeds.get("settings").data?.settings;
  const isGuess = settings?.baseline === null;
  const isOther = settings?.baseline != null && settings.baseline !== result.baseline;
  const aside = (...text) => h("p.note", text);
  const answer = ({ decision, reason }) => [
    h("p.answer", h("span.mark", { "aria-hidden": true }), DECISIONS[decision].answer),
    h("p.reason", prose(reason, focus.names)),
  ];
  return h(
    "section.card.flush.decision",
    {
      id: "decision",
      key: "decision",
      class: [gate?.decision, DECISIONS[gate?.decision]?.tone],
      "aria-labelledby": "decision-title",
    },
    h(
      "div.words",
      h(
        "div",
        h("h2", { id: "decision-title" }, "May ", named(asked), " replace ", named(result.baseline), "?"),
        h("div.said", fed(feed, answer)),
        (result.window !== "all" || result.segment || place.metric) &&
          aside("The gate judges all the traffic on the experiment’s own metrics, whatever is chosen above."),
        isOther &&
          aside(
            "The experiment’s own baseline is ",
            h("a", { href: hrefWith({ baseline: null }) }, named(settings.baseline)),
            ".",
          ),
        isGuess &&
          !place.baseline &&
          aside(
            h(
              "a",
              { href: hrefWith({ baseline: result.baseline }) },
              "Ask with ",
              named(result.baseline),
              " as the baseline",
            ),
          ),
      ),
      h(
        "div.side",
        h(
          "div.require",
          h("span.note", "Must be"),
          switcher("What the challenger must be", "require", place.require ?? "", REQUIREMENTS),
        ),
        manages &&
          gate &&
          settings &&
          focus.challenger &&
          h(
            "div.actions",
            retirement(focus, gate),
            isGuess && !place.baseline
              ? naming(result)
              : !isOther && !focus.challenger.retired && promotion(focus, gate, place.require),
          ),
      ),
    ),
    gate && checkList(gate, focus.names),
  );
}

function checkList({ checks = [] }, names) {
  const order = Object.keys(DECISIONS);
  const sorted = checks.toSorted((a, b) => order.indexOf(a.decision) - order.indexOf(b.decision));
  return (
    checks.length > 0 &&
    h(
      "ul.checks",
      { "aria-label": "The gate’s checks" },
      sorted.map((one) => check(one, names)),
    )
  );
}

function check({ name, decision, reason, seconds_left: left }, names) {
  const [kind, ...rest] = name.split(":");
  const { state, tone } = DECISIONS[decision];
  return h(
    "li",
    { key: name, class: [decision, tone] },
    h("span.mark", { role: "img", "aria-label": state }),
    h("strong", words(kind), rest.length > 0 && [": ", named(rest.join(":"))]),
    h("p", prose(reason, names)),
    left != null && pill(`about ${duration(Math.max(60, left))} left`, "warn"),
  );
}

/** In place of the decision, where there is no challenger to decide on: how the baseline came to be it. */
export function baselineCard({ result, models, names }, feeds) {
  const feed = feeds.get("log");
  const promoted = feed.data?.decisions.findLast(({ action }) => action === "promote");
  const entry = promoted?.model === result.baseline && promoted;
  const hasLive = models.some(({ role, retired }) => role !== "baseline" && !retired);
  const next = hasLive
    ? h("a", { href: hrefOf({ experiment: result.experiment }) }, "See its challengers")
    : "A challenger appears here with its first event.";
  return h(
    "section.card.flush.decision",
    { id: "decision", key: "decision", "aria-labelledby": "decision-title" },
    h(
      "div.words",
      h(
        "div",
        h(
          "h2",
          { id: "decision-title" },
          result.baseline == null ? "No model has sent an event yet" : [named(result.baseline), " is the baseline"],
        ),
        feed.loading && loading(),
        entry && [
          h("p.reason", prose(entry.summary, names), " ", entry.note && h("bdi", entry.note)),
          h(
            "p.note",
            `By `,
            named(entry.by),
            ` at ${moment(entry.at)}, when the gate said ${entry.gate.decision}: `,
            prose(entry.gate.reason, names),
          ),
        ],
        h("p.note", next),
      ),
    ),
    entry && checkList(entry.gate, names),
  );
}
