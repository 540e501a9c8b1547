// The rollout: its step, the shares of traffic, what it waits for, about how long, and the way back.

import { hrefOf } from "../address.js";
import { action, changeOf, field, noteField } from "../dialog.js";
import { h } from "../elements.js";
import { duration, exactDuration, share, words } from "../format.js";
import { pill, when } from "../parts.js";
import { named, prose } from "../prose.js";
import { edited, editor } from "../settings/editors.js";
import { remedyButtons, rollback } from "./actions.js";

const NEWS_FOR = 86_400_000;
const STATES = {
  ramping: ["Ramping", "info"],
  held: ["Held", "warn"],
  paused: ["Paused", "warn"],
  watching: ["Watching", "info"],
  done: ["Done", "good"],
  rolled_back: ["Rolled back", "bad"],
};

export const isOnTheRamp = (rollout) => ["ramping", "paused"].includes(rollout?.state);

const isRunning = (rollout) => isOnTheRamp(rollout) || rollout?.state === "watching";

/** One that has ended is news for a day, unless the page is about another challenger. */
export const isNews = (rollout, asked, now) =>
  isRunning(rollout) ||
  (rollout?.state && (asked === rollout.model || (!asked && now - Date.parse(rollout.history.at(-1)?.at) < NEWS_FOR)));

export const standingOfRollout = ({ state, held }) => STATES[held && state !== "paused" ? "held" : state];

/** `at` is there for those who may manage. */
export function rolloutCard(rollout, at, { names, asked }, now) {
  const { experiment, state, model, incumbent, reason, seconds_left: left } = rollout;
  const [label, tone] = standingOfRollout(rollout);
  const said = prose(reason, names);
  const last = rollout.history.at(-1);
  const comparison = hrefOf({ experiment, baseline: incumbent, challenger: model });
  const facts = isRunning(rollout)
    ? [
        ["Traffic", traffic(rollout)],
        ["Waits for", [h("p", said), remedyButtons(at, said, rollout.remedies, model)]],
        state !== "paused" && [
          "How long",
          left == null ? "There is no estimate yet." : `About ${duration(Math.max(60, left))} until ${next(rollout)}.`,
        ],
        [
          "Way back",
          [state === "watching" ? "Rolling back" : "Aborting", " gives all the traffic to ", named(incumbent), "."],
        ],
      ]
    : [
        ["Outcome", said],
        ["Traffic", traffic(rollout)],
      ];
  return h(
    "section.card.flush.decision",
    { id: "rollout", key: "rollout", class: tone, "aria-labelledby": "rollout-title" },
    h(
      "div.words",
      h(
        "div",
        h(
          "h2.title",
          { id: "rollout-title" },
          h("span", "Rollout of ", named(model), " in place of ", named(incumbent)),
          pill(label, tone),
        ),
        h(
          "p.facts",
          h("span", "started ", when(rollout.started_at, now)),
          last && h("span", "last move ", when(last.at, now)),
          asked !== model && h("a", { href: comparison }, "Compare the two"),
        ),
      ),
      h("div.side", at && h("div.actions", buttons(rollout))),
    ),
    h(
      "div.progress",
      ladder(rollout),
      h(
        "dl.lines",
        facts.map((fact) => fact && h("div", h("dt", fact[0]), h("dd", fact[1]))),
      ),
    ),
  );
}

function next({ state, step, settings: { steps } }) {
  if (state === "watching") return "the watch ends";
  return step + 1 < steps.length ? `the step to ${share(steps[step + 1])}` : "the promotion";
}

function ladder({ state, step, history, settings: { steps, watch } }) {
  const rungs = [
    ...steps.map((one, index) => [share(one), `step ${index + 1}`]),
    ["Promoted", `watched for ${exactDuration(watch)}`],
  ];
  const wasPromoted = state === "watching" || history.some((move) => move.state === "watching");
  const reached = state === "done" ? rungs.length : wasPromoted ? steps.length : step;
  const rung = ([text, note], index) =>
    h(
      "li",
      { class: index < reached && "passed", "aria-current": index === reached && "step" },
      h("strong", text),
      h("span.note", index === reached && state === "rolled_back" ? "stopped here" : note),
    );
  return h("ol.ladder", { "aria-label": "Steps" }, rungs.map(rung));
}

const traffic = ({ weights, model }) =>
  h(
    "div.shares",
    Object.entries(weights)
      .sort(([one], [other]) => (other === model) - (one === model))
      .map(([name, weight]) =>
        h(
          "span.swatched",
          { class: name === model ? "challenger" : "baseline" },
          h("strong", share(weight)),
          " ",
          named(name),
        ),
      ),
  );

function buttons(rollout) {
  const { experiment, state, model, incumbent } = rollout;
  const move = (what, effect, more) =>
    action(words(what), {
      title: [`${words(what)} the rollout of `, named(model), "?"],
      content: () => [h("p", effect), noteField()],
      confirm: words(what),
      request: (values) => changeOf(experiment, "v1/rollouts", { action: what, note: values.get("note") }),
      done: ({ history }) => history.at(-1).message,
      ...more,
    });
  return [
    state === "ramping" && move("pause", "Its share stays as it is. A fail still rolls it back."),
    state === "paused" && move("resume", "It moves on again when the evidence allows."),
    isOnTheRamp(rollout) &&
      move("abort", [named(incumbent), " gets all the traffic, and ", named(model), " is retired."], { danger: true }),
    !isOnTheRamp(rollout) && rollout.baseline === model && rollout.previous && rollback(rollout),
  ];
}

/** The model need not have sent events yet, since the rollout is what gives it traffic. */
export function start({ experiment, form, inForce: { settings } }, model) {
  const own = Object.entries(settings.rollout);
  const given = (values) => own.map(([name, value]) => [name, edited(form, ["rollout", name], values, value)]);
  return action("Start a rollout", {
    title: "Start a rollout?",
    content: () => [
      h(
        "p",
        "The model gets a larger share each time that it is shown to be safe beside ",
        named(settings.baseline),
        ". Your application must ask betawatch which model to use.",
      ),
      field("Model", "model", {
        required: true,
        defaultValue: model ?? "",
        known: form.names.model.filter((name) => name !== settings.baseline),
      }),
      h(
        "details",
        h("summary", `Steps of ${settings.rollout.steps.map(share).join(", ")}, and timing`),
        own.map(([name, value]) => editor(form, ["rollout", name], value, { label: name })),
      ),
      noteField(),
    ],
    confirm: "Start",
    request(values) {
      const send = { action: "start", model: values.get("model"), note: values.get("note") };
      const moves = { baseline: null, challenger: null };
      return { ...changeOf(experiment, "v1/rollouts", { ...send, ...Object.fromEntries(given(values)) }), moves };
    },
    done: ({ history }) => history.at(-1).message,
  });
}
