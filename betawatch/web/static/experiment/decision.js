// The decision: the gate's answer, and each of its checks with what settles it.

import { hrefOf, hrefWith } from "../address.js";
import { h } from "../elements.js";
import { duration, moment, words } from "../format.js";
import { fed, loading, notice, pill, switcher } from "../parts.js";
import { named, prose } from "../prose.js";
import { naming, promotion, remedyButtons, retirement, rollback } from "./actions.js";
import { isOnTheRamp, start } from "./rollout.js";

const DECISIONS = {
  fail: { answer: "No", state: "Fails", tone: "bad" },
  wait: { answer: "Not yet", state: "Waits", tone: "warn" },
  pass: { answer: "Yes", state: "Passes", tone: "good" },
};
const REQUIREMENTS = [
  ["", "No worse"],
  ["better", "Better"],
];

const frame = (classes, words, side, ...more) =>
  h(
    "section.card.flush.decision",
    { id: "decision", key: "decision", class: classes, "aria-labelledby": "decision-title" },
    h("div.words", h("div", words), h("div.side", side)),
    more,
  );

const title = (...text) => h("h2", { id: "decision-title" }, text);

/** `at` is there for those who may manage. */
export function decisionCard(focus, place, feeds, at) {
  const [feed, rollout] = [feeds.get("gate"), feeds.get("rollout").data];
  const [gate, { result, asked, challenger, serving, metric }] = [feed.data, focus];
  const isOther = serving != null && serving !== result.baseline;
  // The rollout's card has just said what it waits for.
  const isRamping = isOnTheRamp(rollout) && rollout.model === asked && !isOther;
  const answer = ({ decision, reason }) => [
    h(
      "p.answer",
      h("span.mark", { "aria-hidden": true }),
      decision === "wait" && challenger?.retired ? "Not while it is retired" : DECISIONS[decision].answer,
    ),
    !isRamping && h("p.reason", prose(reason, focus.names)),
  ];
  const buttons = () => [
    challenger &&
      retirement(result.experiment, challenger.retired ? "restore" : "retire", asked, {
        kind: !challenger.retired && gate.decision === "fail" && "primary",
      }),
    serving === result.baseline && !isOnTheRamp(rollout) && gate.decision !== "fail" && start(at, asked),
    serving == null && naming(at, result.baseline),
    (serving == null ? place.assume : !isOther) &&
      challenger?.retired === false &&
      promotion(focus, gate, place.require),
  ];
  return frame(
    [gate?.decision, DECISIONS[gate?.decision]?.tone],
    [
      isOther
        ? title("Could ", named(asked), " have replaced ", named(result.baseline), "?")
        : title("May ", named(asked), " replace ", named(result.baseline), isRamping ? " altogether?" : "?"),
      h("div", { class: !isRamping && "said" }, fed(feed, answer)),
      (result.window !== "all" || result.segment || place.until || metric.role !== "main") &&
        h("p.note", "The gate judges all the traffic on the experiment’s own metrics, whatever is chosen above."),
      isOther &&
        notice(
          "warn",
          "The experiment’s baseline is ",
          named(serving),
          ", so this decides nothing. ",
          h("a", { href: hrefWith({ baseline: null }) }, "Compare with the baseline"),
        ),
      serving === null &&
        h(
          "p.note",
          place.assume
            ? ["This takes ", named(result.baseline), " for the baseline, which nobody has named."]
            : h("a", { href: hrefWith({ assume: "yes" }) }, "Ask with ", named(result.baseline), " as the baseline"),
        ),
    ],
    [
      h(
        "div.require",
        h("span.note", "Must be"),
        switcher("What the challenger must be", "require", place.require ?? "", REQUIREMENTS),
      ),
      at && gate && h("div.actions", buttons()),
    ],
    gate && checkList(gate, focus, at),
  );
}

function checkList({ checks = [] }, focus, at) {
  const order = Object.keys(DECISIONS);
  const sorted = checks.toSorted((a, b) => order.indexOf(a.decision) - order.indexOf(b.decision));
  return (
    checks.length > 0 &&
    h(
      "ul.checks",
      { "aria-label": "The gate’s checks" },
      sorted.map((one) => check(one, focus, at)),
    )
  );
}

function check({ name, decision, reason, remedies, seconds_left: left }, { names, asked }, at) {
  const [kind, ...rest] = name.split(":");
  const [{ state, tone }, said] = [DECISIONS[decision], prose(reason, names)];
  return h(
    "li",
    { key: name, class: [decision, tone] },
    h("span.mark", { role: "img", "aria-label": state }),
    h("strong", words(kind), rest.length > 0 && [": ", named(rest.join(":"))]),
    h("div", h("p", said), !reason.startsWith("Accepted") && remedyButtons(at, said, remedies, asked)),
    left != null && pill(`about ${duration(Math.max(60, left))} left`, "warn"),
  );
}

/** The doubts that the decision does not list, each with what settles it. */
export function warningList({ result, names, asked }, gate, at) {
  const others = result.warnings.filter(
    ({ code, message }) =>
      !gate?.checks?.some(({ name, reason }) => name === `doubt:${code}` || reason.includes(message)),
  );
  function warning({ message, remedies, models }) {
    const said = prose(message, names);
    return h("li", h("p", said), remedyButtons(at, said, remedies, models[0] ?? asked));
  }
  return others.length > 0 && h("ul.notice.warn.warnings", { key: "warnings" }, others.map(warning));
}

/**
 * In place of the decision, where there is no challenger to decide on: how the baseline came to be it. Under a
 * rollout's card, that has the news and the way back.
 */
export function baselineCard(focus, feeds, at, isUnderRollout) {
  const { result, models, names, serving } = focus;
  const [feed, rollout, baseline] = [feeds.get("log"), feeds.get("rollout").data, serving ?? result.baseline];
  const latest = feed.data?.decisions.findLast(({ action }) => ["promote", "rollback"].includes(action));
  const entry = !isUnderRollout && latest?.action === "promote" && latest.model === baseline && latest;
  const hasLive = models.some(({ name, retired }) => name !== baseline && !retired);
  const next = hasLive
    ? h("a", { href: hrefOf({ experiment: result.experiment }) }, "See its challengers")
    : "A challenger appears here with its first event.";
  const buttons = () => [
    rollout?.previous && !(isUnderRollout && rollout.model === baseline) && rollback(rollout),
    serving == null ? naming(at, baseline) : !isOnTheRamp(rollout) && start(at),
  ];
  return frame(
    null,
    [
      baseline == null
        ? title("No model has sent an event yet")
        : title(named(baseline), serving === null ? " is taken for the baseline" : " is the baseline"),
      feed.loading && loading(),
      entry && [
        h("p.reason", prose(entry.summary, names), " ", entry.note && h("bdi", entry.note)),
        h(
          "p.note",
          "By ",
          named(entry.by),
          ` at ${moment(entry.at)}, when the gate said ${entry.gate.decision}: `,
          prose(entry.gate.reason, names),
        ),
      ],
      h("p.note", next),
    ],
    at && baseline != null && h("div.actions", buttons()),
    entry && checkList(entry.gate, focus),
  );
}
