// Asks before anything is changed, sends the change, and tells what came of it.

import { queryOf } from "./address.js";
import { h, shallowRef } from "./elements.js";
import { ask } from "./feeds.js";
import { sentence } from "./format.js";
import { notice } from "./parts.js";
import { prose } from "./prose.js";

const open = shallowRef(null);
const listeners = [];
let opened = 0;
let seen = {}; // the experiment's settings as the page has them, for their `version`
let changed = {}; // the same, after this page's latest change

export const onChanged = (listener) => listeners.push(listener);

export const seeSettings = (inForce = {}) => (seen = inForce);

/**
 * A button that opens a question: `{title, content(), confirm, danger, request(values), done}`. `request` turns the
 * form's data into `{path, parameters, method, send, moves}`, where `moves` are changes of the address. What the
 * question says is fixed when it opens, so the service refuses it once if someone else has acted since then.
 */
export function action(label, question, { kind = "", about } = {}) {
  function onClick() {
    const version = changed.after === seen ? changed.version : seen.version;
    open.value = { ...question, key: ++opened, version };
  }
  return h("button.button", { type: "button", class: kind, onClick }, label, about && h("span.unseen", ` ${about}`));
}

/** The request for a change of an experiment. */
export const changeOf = (experiment, path, send, parameters) => ({
  method: "POST",
  path,
  parameters: { experiment, ...parameters },
  send,
});

/** `known` are values to suggest. */
export const field = (label, name, { known, ...attributes } = {}) => [
  h(
    "label.field",
    h("span", label),
    h("input", {
      name,
      autocomplete: "off",
      list: known && `known-${name}`,
      ...(attributes.required && { pattern: ".*\\S.*", title: "Spaces alone will not do" }),
      ...attributes,
    }),
  ),
  known &&
    h(
      "datalist",
      { id: `known-${name}` },
      known.map((value) => h("option", { value })),
    ),
];

export const noteField = (required = false) =>
  field(`Why? For the log${required ? "" : " (optional)"}`, "note", { required });

export function dialog() {
  const question = open.value;
  if (!question) return null;
  const close = ({ target }) => target.closest("dialog").close();
  // Another name needs its own check.
  const onInput = () => question.waived && (open.value = { ...question, waived: null, isQuestioned: false });
  const tone = question.isQuestioned ? "warn" : "bad";
  return h(
    "dialog",
    {
      key: question.key,
      "aria-labelledby": "question",
      onVnodeMounted: ({ el }) => el.showModal(),
      onClose: () => open.value?.key === question.key && (open.value = null),
    },
    h(
      "form",
      { onSubmit, onInput },
      h("h2", { id: "question" }, question.title),
      question.content(),
      h(
        "footer",
        h("div", { role: "alert" }, question.refusal && notice(tone, prose(sentence(question.refusal)))),
        h(
          "div.actions",
          h("button.button", { type: "button", onClick: close }, "Cancel"),
          h(
            "button.button.primary",
            { class: question.danger && "danger", "aria-disabled": question.busy },
            question.confirm + (question.isQuestioned ? " anyway" : ""),
          ),
        ),
      ),
    ),
  );
}

async function onSubmit(event) {
  event.preventDefault();
  const [question, form] = [open.value, event.target];
  if (question.busy) return;
  let asked;
  try {
    asked = question.request(new FormData(form));
  } catch (error) {
    open.value = { ...question, refusal: error.message, isQuestioned: false };
    return;
  }
  open.value = { ...question, busy: true, refusal: null };
  const { path, parameters, moves, ...request } = asked;
  const version = parameters?.experiment ? question.version : undefined;
  const { data, error } = await ask(path + queryOf({ ...parameters, version, ...question.waived }), request);
  if (!error) {
    changed = { after: seen, version: version === undefined ? seen.version : (data.version ?? version + 1) };
    form.closest("dialog").close();
  } else if (open.value?.key === question.key) open.value = refused(question, error);
  const done = typeof question.done === "function" ? data && question.done(data) : question.done;
  for (const listener of listeners) listener(data && (done ?? data.summary), data && moves);
}

function refused(question, { status, reason, confirm }) {
  const doubt = [0, 504].includes(status) ? "; it may have been done all the same, so look before you try again" : "";
  const { version = question.version, ...waived } = confirm ?? {};
  const again = Object.keys(waived).length > 0 && { waived };
  return { ...question, refusal: reason + doubt, isQuestioned: Boolean(confirm), version, ...again };
}
