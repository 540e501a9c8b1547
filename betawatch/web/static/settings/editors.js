// A form's fields for any setting, chosen by its schema. The service checks what they give.

import { h } from "../elements.js";
import { exactDuration, moment, wallClock } from "../format.js";
import { named, prose } from "../prose.js";
import { dotted, isTable, resolved, schemaAt, valueAt } from "./schema.js";

const isDuration = ({ format }) => format === "duration";
const isTime = ({ format }) => format === "date-time";

/** A value as it is shown. */
export function shownValue(schema, value) {
  if (value == null) return "not set";
  if (Array.isArray(value)) return value.join(", ") || "none";
  if (!isTable(value)) return isTime(schema) ? moment(value) : typed(schema, value);
  const given = Object.entries(value).filter(([, inner]) => inner != null);
  const member = ([name, inner]) =>
    isTable(inner) ? `${name} (${shownValue({}, inner)})` : `${name}: ${shownValue({}, inner)}`;
  return given.map(member).join("; ") || "none";
}

function typed(schema, value) {
  if (value == null || isTable(value)) return "";
  if (isDuration(schema) && typeof value === "number") return exactDuration(value);
  return isTime(schema) ? wallClock(value).slice(0, 16) : String(value);
}

function parsed(schema, text, key) {
  if (!(text = text.trim())) return null;
  if (isTime(schema)) return new Date(text);
  if (isDuration(schema) || !["number", "integer"].includes(schema.type)) return text;
  if (!Number.isFinite(Number(text))) throw new Error(`\`${key}\` takes a number, such as 0.5, and not '${text}'`);
  return Number(text);
}

const input = (name, label, defaultValue, more) =>
  h("input", { name, "aria-label": label, defaultValue, autocomplete: "off", ...more });

// Each is given `{form, path, key, schema, known, required}` and the present value. `key` names its inputs.
const CHOICE = {
  view: ({ key, schema, required }, value) =>
    h(
      "select",
      { name: key, "aria-label": key, required },
      ["", ...(schema.enum ?? ["true", "false"])].map((one) =>
        h("option", { value: one, defaultSelected: one === typed(schema, value) }, one || "not set"),
      ),
    ),
  read: ({ key }, values) => values.get(key) || null,
};

const SINGLE = {
  view: ({ key, schema, known, required }, value) => [
    input(key, key, typed(schema, value), { type: isTime(schema) && "datetime-local", list: `known-${key}`, required }),
    h(
      "datalist",
      { id: `known-${key}` },
      (schema.type === "string" ? known : []).map((one) => h("option", { value: one })),
    ),
  ],
  read: ({ key, schema }, values) => parsed(schema, values.get(key), key),
};

const PAIR = {
  view: ({ key, required }, value) =>
    h(
      "div.pair",
      ["first", "second"].map((which, index) => input(key, `${key}, ${which}`, value?.[index] ?? "", { required })),
    ),
  read({ key, schema }, values) {
    const both = values.getAll(key).map((text, index) => parsed(schema.prefixItems[index], text, key));
    return both.every((one) => one == null) ? null : both;
  },
};

const LIST = {
  view: ({ key }, value) => input(key, key, value?.join(", ") ?? ""),
  read: ({ key, schema }, values) =>
    (values.get(key).match(/[^\s,]+/g) ?? []).map((text) => parsed(schema.items, text, key)),
};

const NAMES = {
  view: ({ key, schema, known }, value) => [
    h(
      "div.choices",
      [...new Set([...(value ?? []), ...known])].map((one) =>
        h(
          "label.check",
          h("input", { type: "checkbox", name: key, value: one, defaultChecked: Boolean(value?.includes(one)) }),
          named(one),
        ),
      ),
    ),
    input(key, `Another ${schema.names}`, "", { placeholder: `Another ${schema.names}` }),
  ],
  read: ({ key }, values) => values.getAll(key).filter((text) => text.trim()),
};

const BY_NAME = {
  view: ({ key, schema, known }, value) =>
    h(
      "div.choices.by-name",
      [...new Set([...Object.keys(isTable(value) ? value : {}), ...known])].map((one) => [
        h("input", { type: "hidden", name: `${key} name`, value: one }),
        named(one),
        input(`${key} value`, `${key} of ${one}`, typed({}, isTable(value) ? valueAt(value, [one]) : null)),
      ]),
      input(`${key} name`, `Another ${schema.names}`, "", { placeholder: `Another ${schema.names}` }),
      input(`${key} value`, `${key} of another ${schema.names}`, ""),
    ),
  read({ key, schema }, values, value) {
    const numbers = values.getAll(`${key} value`).map((text) => parsed(schema.additionalProperties, text, key));
    const every = values.getAll(`${key} name`).map((name, index) => [name, numbers[index]]);
    const said = every.filter(([name, number]) => number != null || (isTable(value) && Object.hasOwn(value, name)));
    return said.some(([, number]) => number != null) ? Object.fromEntries(said) : null;
  },
};

const byName = (field) => ({ ...field, schema: { ...field.schema, ...field.schema.or } });

const ALL_OR_EACH = {
  view: (field, value) => [
    SINGLE.view(field, value),
    h("p.note", `Or one for each ${field.schema.names}:`),
    BY_NAME.view(byName(field), value),
  ],
  read(field, values, value) {
    const [all, each] = [SINGLE.read(field, values), BY_NAME.read(byName(field), values, value)];
    if (all != null && each) throw new Error(`give one \`${field.key}\` for all, or one for each, and not both`);
    return all ?? each;
  },
};

const TABLE = {
  view: ({ form, path, schema }, value) =>
    Object.keys(schema.properties).map((name) =>
      editor(form, [...path, name], valueAt(value, [name]), { label: name }),
    ),
  // Only what has changed, so that the rest goes on following the file.
  read: ({ form, path, schema }, values, value) =>
    Object.fromEntries(
      Object.keys(schema.properties)
        .map((name) => [name, edited(form, [...path, name], values, valueAt(value, [name]))])
        .filter(([name, given]) => String(given) !== String(valueAt(value, [name]))),
    ),
};

function kindOf(schema) {
  if (schema.or?.type === "object") return ALL_OR_EACH;
  if (schema.enum || schema.type === "boolean") return CHOICE;
  if (schema.type === "array") return schema.prefixItems ? PAIR : schema.names ? NAMES : LIST;
  if (schema.type === "object") return schema.properties ? TABLE : BY_NAME;
  return SINGLE;
}

function fieldAt(form, path) {
  const schema = schemaAt(form, path);
  return { form, path, key: dotted(path), schema, known: form.names[schema.names] ?? [] };
}

export const unitOf = (schema) => (isDuration(schema) ? "such as 90s, 15m, 2h or 30d" : schema.unit);

/** Whether it is a table of named tables, such as `metrics`. Those are edited one at a time. */
export const hasEntries = (form, schema) =>
  Boolean(schema.additionalProperties && resolved(form, schema.additionalProperties).properties);

/** The fields for the setting at `path`, filled in with `value`. */
export function editor(form, path, value, { label = dotted(path), required = false } = {}) {
  const field = { ...fieldAt(form, path), required };
  const { schema } = field;
  return h(
    "fieldset.field",
    label && h("legend", h("code", label), unitOf(schema) && ` (${unitOf(schema)})`),
    schema.description && h("p.note", prose(schema.description)),
    kindOf(schema).view(field, value),
  );
}

/** What those fields hold, as a merge patch on the present `value`. It throws a sentence for the user. */
export function edited(form, path, values, value) {
  const field = fieldAt(form, path);
  return kindOf(field.schema).read(field, values, value);
}
