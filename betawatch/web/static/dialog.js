// Asks before anything is changed, sends the change, and tells what came of it.

import { h, shallowRef } from "./elements.js";
import { ask } from "./feeds.js";
import { sentence } from "./format.js";
import { notice } from "./parts.js";
import { prose } from "./prose.js";

const open = shallowRef(null);
const listeners = [];
let opened = 0;

export const onChanged = (listener) => listeners.push(listener);

/**
 * A button that opens a question: `{title, content(), confirm, danger, request(values), done}`. `request` turns the form's
 * values into `{url, method, send}`. What the question says is fixed when it opens, whatever arrives later.
 */
export function action(label, question, { kind = "", about } = {}) {
  const onClick = () => (open.value = { ...question, key: ++opened });
  return h("button.button", { type: "button", class: kind, onClick }, label, about && h("span.unseen", ` ${about}`));
}

export const field = (label, name, attributes = {}) =>
  h("label.field", h("span", label), h("input", { name, autocomplete: "off", ...attributes }));

export const noteField = (required = false) =>
  field(`Why? For the log${required ? "" : " (optional)"}`, "note", { required });

export function dialog() {
  const question = open.value;
  if (!question) return null;
  const close = ({ target }) => target.closest("dialog").close();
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
      { onSubmit },
      h("h2", { id: "question" }, question.title),
      question.content(),
      h("div", { role: "alert" }, question.refusal && notice("bad", prose(sentence(question.refusal)))),
      h(
        "div.actions",
        h("button.button", { type: "button", onClick: close }, "Cancel"),
        h(
          "button.button.primary",
          { class: question.danger && "danger", "aria-disabled": question.busy },
          question.confirm,
        ),
      ),
    ),
  );
}

async function onSubmit(event) {
  event.preventDefault();
  const [question, form] = [open.value, event.target];
  if (question.busy) return;
  open.value = { ...question, busy: true, refusal: null };
  const { url, ...request } = question.request(Object.fromEntries(new FormData(form)));
  const { data, error } = await ask(url, request);
  const doubt = [0, 504].includes(error?.status)
    ? "; it may have been done all the same, so look before you try again"
    : "";
  if (error && open.value?.key === question.key) open.value = { ...question, refusal: error.reason + doubt };
  if (!error) form.closest("dialog").close();
  for (const listener of listeners) listener(data && (data.summary ?? question.done));
}
