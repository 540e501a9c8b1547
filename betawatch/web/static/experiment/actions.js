// The buttons that change an experiment. Each asks first, and the service logs what is done.

import { queryOf } from "../address.js";
import { action, field, noteField } from "../dialog.js";
import { h } from "../elements.js";
import { moment } from "../format.js";
import { notice } from "../parts.js";
import { named, prose } from "../prose.js";

const decision = (experiment, send) => ({ method: "POST", url: `v1/decisions${queryOf({ experiment })}`, send });

/** The service asks the gate again, and refuses if its answer or the baseline has changed meanwhile. */
export function promotion({ result: { experiment, baseline }, asked: model, names }, gate, require) {
  const passes = gate.decision === "pass";
  const question = {
    title: ["Promote ", named(model), "?"],
    content: () => [
      h(
        "p",
        named(model),
        " becomes the baseline, and ",
        named(baseline),
        " is retired. Moving the traffic is up to you.",
      ),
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
    request: ({ note, force }) =>
      decision(experiment, { action: "promote", model, baseline, require, force: Boolean(force), note }),
  };
  return action("Promote", question, { kind: passes ? "primary" : "" });
}

export function retirement({ result: { experiment }, challenger: { name: model, retired } }, gate) {
  const verb = retired ? "Restore" : "Retire";
  const effect = retired
    ? "It is judged and watched again."
    : "Its alerts resolve and its counts stay. It can be restored.";
  const question = {
    title: [`${verb} `, named(model), "?"],
    content: () => [h("p", effect), noteField()],
    confirm: verb,
    request: ({ note }) => decision(experiment, { action: verb.toLowerCase(), model, note }),
  };
  return action(verb, question, { kind: !retired && gate.decision === "fail" ? "primary" : "" });
}

export const naming = ({ experiment, baseline }) =>
  action(
    "Confirm the baseline",
    {
      title: ["Is ", named(baseline), " the baseline?"],
      content: () => [h("p", "It is the model that serves today, against which the others are judged."), noteField()],
      confirm: "Confirm",
      request: ({ note }) => ({
        method: "PATCH",
        url: `v1/settings${queryOf({ experiment, note })}`,
        send: { baseline },
      }),
      done: "The baseline is set.",
    },
    { kind: "primary" },
  );

export const note = (experiment) =>
  action("Add a note", {
    title: "Add a note",
    content: () => field("It marks the timeline, and stays in the log", "note", { required: true }),
    confirm: "Add",
    request: (values) => decision(experiment, { action: "note", ...values }),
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
    request: ({ from, until, note }) =>
      decision(experiment, { action: "exclude", from: new Date(from), until: new Date(until), note }),
  });
}

export const inclusion = (experiment, { from, until }) =>
  action("Include again", {
    title: "Include this period again?",
    content: () => [h("p", `Events from ${moment(from)} to ${moment(until)} count again.`), noteField()],
    confirm: "Include",
    request: ({ note }) => decision(experiment, { action: "include", from, until, note }),
  });
