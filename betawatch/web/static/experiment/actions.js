// The buttons that change an experiment. Each asks first, and the service logs what is done.

import { action, changeOf, field, noteField } from "../dialog.js";
import { h } from "../elements.js";
import { moment } from "../format.js";
import { notice } from "../parts.js";
import { named, prose } from "../prose.js";
import { changing, overruling } from "../settings/questions.js";
import { dotted, schemaAt } from "../settings/schema.js";

const EFFECTS = {
  retire: ["Retire", "Its alerts resolve and its counts stay. It can be restored."],
  restore: ["Restore", "It is judged and watched afresh, on the events that come from now on."],
};

const deciding = (experiment, more) => (values) =>
  changeOf(experiment, "v1/decisions", { note: values.get("note"), ...more(values) });

/** The service asks the gate again, and refuses if its answer or the baseline has changed meanwhile. */
export function promotion({ result: { experiment, baseline }, asked: model, names }, gate, require) {
  const passes = gate.decision === "pass";
  const question = {
    title: ["Promote ", named(model), "?"],
    content: () => [
      h("p", named(model), " becomes the baseline at once, in place of ", named(baseline), "."),
      notice(
        passes ? "good" : "bad",
        h("strong", passes ? "The gate passes. " : "The gate does not pass. "),
        prose(gate.reason, names),
      ),
      !passes &&
        h("label.check", h("input", { type: "checkbox", name: "force", required: true }), "Promote it all the same"),
      noteField(!passes),
    ],
    confirm: "Promote",
    danger: !passes,
    request: deciding(experiment, (values) => ({
      action: "promote",
      model,
      baseline,
      require,
      force: values.has("force"),
    })),
  };
  return action("Promote", question, { kind: passes ? "primary" : "" });
}

/** `what` is retire or restore. */
export function retirement(experiment, what, model, { label, kind } = {}) {
  const [verb, effect] = EFFECTS[what];
  const question = {
    title: [`${verb} `, named(model), "?"],
    content: () => [h("p", effect), noteField()],
    confirm: verb,
    request: deciding(experiment, () => ({ action: what, model })),
  };
  return action(label ?? verb, question, { kind });
}

export const rollback = ({ experiment, baseline: model, previous }) =>
  action(["Roll back to\u00a0", named(previous)], {
    title: ["Roll back to ", named(previous), "?"],
    content: () => [h("p", named(previous), " is the baseline again, and ", named(model), " is retired."), noteField()],
    confirm: "Roll back",
    danger: true,
    request: deciding(experiment, () => ({ action: "rollback", model })),
  });

export const naming = (at, guess) =>
  action(
    "Name the baseline",
    changing(at, [{ key: ["baseline"], value: guess }], h("p", "So far, ", named(guess), " is only a guess.")),
    { kind: "primary" },
  );

/** A button for each command that a message names. `model` stands in where one leaves the model open. */
export function remedyButtons(at, message, remedies = [], model) {
  const why = h("p", message);
  function button({ action: what, model: own = model, settings }) {
    if (what !== "set")
      return own && retirement(at.experiment, what, own, { label: [EFFECTS[what][0], "\u00a0", named(own)] });
    const [{ key, value }] = settings;
    if (dotted(key) === "accept") return action("Overrule", overruling(at, value, why));
    const label = settings.map(({ key }) => key.at(-1)).join(" and ");
    const isChoice =
      settings.length === 1 && value != null && (schemaAt(at.form, key).enum || schemaAt(at.form, key).names);
    return action(`Set ${label}${isChoice ? ` to ${value}` : ""}`, changing(at, settings, why));
  }
  return at && remedies.length > 0 && h("div.actions", remedies.map(button));
}

export const note = (experiment) =>
  action("Add a note", {
    title: "Add a note",
    content: () => field("It marks the timeline, and stays in the log", "note", { required: true }),
    confirm: "Add",
    request: deciding(experiment, () => ({ action: "note" })),
  });

export function exclusion(experiment) {
  const time = (label, name) => field(label, name, { type: "datetime-local", required: true, max: "9999-12-31T23:59" });
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return action("Exclude a period", {
    title: "Exclude a period?",
    content: () => [
      h("p", "Its events are left out of all figures, for every model, until you include it again."),
      h("div.pair", time(`From (${zone})`, "from"), time("Until", "until")),
      noteField(),
    ],
    confirm: "Exclude",
    request: deciding(experiment, (values) => ({
      action: "exclude",
      from: new Date(values.get("from")),
      until: new Date(values.get("until")),
    })),
  });
}

export const inclusion = (experiment, [from, until]) =>
  action("Include again", {
    title: "Include this period again?",
    content: () => [
      h("p", `Events from ${moment(from)} to ${moment(until)} count again, unless another period excludes them.`),
      noteField(),
    ],
    confirm: "Include",
    request: deciding(experiment, () => ({ action: "include", from, until })),
  });
