// The questions that change settings. `at` is `{experiment, form, inForce}`.

import { changeOf, field, noteField } from "../dialog.js";
import { h } from "../elements.js";
import { named } from "../prose.js";
import { edited, editor, shownValue } from "./editors.js";
import { dotted, isTable, nested, schemaAt, valueAt } from "./schema.js";

const FILES = ["file", "local"];

function patching({ experiment, inForce }, send, values) {
  refuseBlanked(inForce.sources, send);
  const request = changeOf(experiment, "v1/settings", send, { note: values.get("note"), check_names: true });
  // The address would go on naming the old baseline or metric.
  const moves = {
    ...("baseline" in send && { baseline: null, challenger: null }),
    ...("metric" in send && { metric: null }),
  };
  return { ...request, method: "PATCH", moves };
}

function refuseBlanked(sources, patch, path = []) {
  if (isTable(patch) && !(dotted(path) in sources))
    for (const name in patch) refuseBlanked(sources, patch[name], [...path, name]);
  else if (patch === null && FILES.includes(sources[dotted(path)]))
    throw new Error(`\`${dotted(path)}\` comes from the file of settings; give another value, or remove it there`);
}

/** `wanted` are `{key, value}`: a setting's path, and a value to suggest for it. `why` is shown above the fields. */
export function changing(at, wanted, why) {
  const now = (path) => valueAt(at.inForce.settings, path);
  const keys = wanted.map(({ key }) => dotted(key));
  const fields = ({ key, value }) => editor(at.form, key, value ?? now(key), { required: Boolean(why) });
  const given = (values) => nested(wanted.map(({ key }) => [key, edited(at.form, key, values, now(key))]));
  return {
    title: `Change ${keys.join(" and ")}?`,
    content: () => [why, wanted.map(fields), noteField()],
    confirm: "Change",
    request: (values) => patching(at, given(values), values),
    done: `Changed \`${keys.join("` and `")}\`.`,
  };
}

export function adding(at, path) {
  const kind = schemaAt(at.form, path).names;
  const own = [...path, "new"];
  function request(values) {
    const name = values.get("name").trim();
    if (valueAt(at.inForce.settings, [...path, name])) throw new Error(`'${name}' is listed already; change it there`);
    return patching(at, nested([[[...path, name], edited(at.form, own, values, null)]]), values);
  }
  return {
    title: `Add a ${kind}`,
    content: () => [
      field("Name", "name", { required: true, known: at.form.names[kind] }),
      editor(at.form, own, null, { label: "" }),
      noteField(),
    ],
    confirm: "Add",
    request,
    done: `Added the ${kind}.`,
  };
}

function fixed(at, patch, { verb, title, effect, done, needsReason }) {
  return {
    title,
    content: () => [effect, noteField(needsReason)],
    confirm: verb,
    request: (values) => patching(at, patch, values),
    done,
  };
}

const nowAt = (at, path) => named(shownValue(schemaAt(at.form, path), valueAt(at.inForce.settings, path)));

export function undoing(at, path) {
  const [key, { value, patch }] = [dotted(path), at.inForce.undo[dotted(path)]];
  const before = value == null ? "its default" : named(shownValue(schemaAt(at.form, path), value));
  return fixed(at, patch, {
    verb: "Undo",
    title: `Undo the latest change of ${key}?`,
    effect: h("p", "It is now ", nowAt(at, path), ", and goes back to ", before, "."),
    done: `Undid the change of \`${key}\`.`,
  });
}

export const resetting = (at, path) =>
  fixed(at, nested([[path, null]]), {
    verb: "Reset",
    title: `Reset ${dotted(path)}?`,
    effect: h("p", "It is now ", nowAt(at, path), ". The file’s value, or else the default, will hold again."),
    done: `Reset \`${dotted(path)}\`.`,
  });

export const overruling = (at, accept, why) =>
  fixed(
    at,
    { accept },
    {
      verb: "Overrule",
      title: "Overrule this doubt?",
      effect: [why, h("p", "It will hold back neither this challenger nor later ones, until you change the setting.")],
      done: "The doubt is overruled.",
      needsReason: true,
    },
  );
