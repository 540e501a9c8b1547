// Finding one's way in the settings' JSON Schema, as /v1/settings/form gives it.

import { words } from "../format.js";

/** With its reference followed, and as the one form that it takes when it is set. `or` is any second form. */
export function resolved(form, { $ref, anyOf, ...said }) {
  if ($ref) return { ...form.schema.$defs[$ref.split("/").at(-1)], description: undefined, ...said };
  const [one, or] = anyOf?.filter(({ type }) => type !== "null") ?? [];
  return one ? { ...resolved(form, one), ...said, or } : said;
}

export const schemaAt = (form, path) =>
  path.reduce(
    (table, name) => resolved(form, table.properties?.[name] ?? table.additionalProperties ?? {}),
    form.schema,
  );

/** The path of every setting, by heading. A table without a description only groups others. */
export function grouped(form) {
  const groups = new Map();
  let heading;
  function add(path) {
    const schema = schemaAt(form, path);
    const isGroup = path.length === 0 || !schema.description;
    heading = schema.heading ?? (isGroup && path.length ? words(path.at(-1)) : heading);
    if (isGroup) for (const name of Object.keys(schema.properties)) add([...path, name]);
    else groups.set(heading, [...(groups.get(heading) ?? []), path]);
  }
  add([]);
  return groups;
}

export const valueAt = (table, path) =>
  path.reduce((inner, name) => (inner && Object.hasOwn(inner, name) ? inner[name] : null), table);

/** As the service writes a key. */
export const dotted = (path) => path.map((name) => (/^[\w-]+$/.test(name) ? name : JSON.stringify(name))).join(".");

export const isTable = (value) => value?.constructor === Object;

/** A merge patch, from pairs of a path and its value. */
export function nested(pairs) {
  const names = [...new Set(pairs.map(([[name]]) => name))];
  const within = (name) => pairs.filter(([path]) => path[0] === name).map(([path, value]) => [path.slice(1), value]);
  return names.includes(undefined)
    ? pairs[0][1]
    : Object.fromEntries(names.map((name) => [name, nested(within(name))]));
}
