// An experiment's settings in force, where each comes from, and changing them.

import { hrefOf, queryOf } from "../address.js";
import { action, field, noteField } from "../dialog.js";
import { h } from "../elements.js";
import { NONE } from "../format.js";
import { fed, heading, mayManage, pill, table } from "../parts.js";
import { named } from "../prose.js";

const SOURCES = [
  ["stored", "Changed here"],
  ["local", "This process’s file"],
  ["file", "The publisher’s file"],
];
const NAMES = ["baseline", "metric"]; // text, even where they look like numbers

export const MAIN = "settings";

export const title = (place) => `Settings of ${place.experiment}`;

export const requests = ({ experiment }) => ({ settings: { path: "v1/settings", parameters: { experiment } } });

export function view({ experiment }, feeds) {
  const columns = [
    ["Setting", ({ key }) => h("code", key)],
    ["Value", ({ value }) => (value == null ? NONE : h("bdi", written(value)))],
    [
      "From",
      ({ source }) =>
        source ? pill(source[1], source[0] === "stored" ? "info" : "outline") : h("span.note", "Default"),
    ],
    mayManage(feeds) && [h("span.unseen", "Change"), (row) => h("div.actions", changes(experiment, row)), "end"],
  ];
  return [
    heading(
      ["Settings of ", named(experiment ?? "default")],
      "A change holds for every process from the next round on, and goes into the log.",
      h("a.button", { href: hrefOf({ experiment }) }, "Back to the experiment"),
    ),
    h(
      "div.card",
      { id: "settings" },
      fed(feeds.get("settings"), (data) => table("Settings", columns, rowsOf(data), ({ key }) => ({ key }))),
    ),
  ];
}

const written = (value) => (typeof value === "string" ? value : JSON.stringify(value));

function rowsOf({ settings: { alerts, ...others }, sources }) {
  const own = (table, ...outer) => Object.entries(table).map(([name, value]) => ({ path: [...outer, name], value }));
  return [...own(others), ...own(alerts, "alerts")].map(({ path, value }) => {
    const key = path.join(".");
    const layers = Object.keys(sources)
      .filter((one) => `${one}.`.startsWith(`${key}.`))
      .map((one) => sources[one]);
    return { key, path, value, source: SOURCES.find(([name]) => layers.includes(name)) };
  });
}

function parsed(text, key) {
  try {
    return NAMES.includes(key) ? text : JSON.parse(text);
  } catch {
    return text;
  }
}

const isTable = (value) => value?.constructor === Object;

/** The JSON merge patch that leads from one value to another. */
function patchBetween(before, after) {
  if (!isTable(before) || !isTable(after)) return after;
  const changed = Object.keys({ ...before, ...after }).filter((key) => written(before[key]) !== written(after[key]));
  return Object.fromEntries(changed.map((key) => [key, patchBetween(before[key], after[key] ?? null)]));
}

function changes(experiment, { key, path, value, source }) {
  const request = (change, note) => ({
    method: "PATCH",
    url: `v1/settings${queryOf({ experiment, note })}`,
    send: path.reduceRight((inner, name) => ({ [name]: inner }), change),
  });
  const now = h("p", "It is now ", value == null ? "not set" : h("code", written(value)), ".");
  const change = {
    title: ["Change ", h("code", key), "?"],
    content: () => [
      now,
      field('New value, such as 0.02, 30m or ["safe"]', "value", {
        defaultValue: value == null ? "" : written(value),
        required: true,
      }),
      noteField(),
    ],
    confirm: "Change",
    request: (given) => request(patchBetween(value, parsed(given.value.trim(), key)), given.note),
    done: `Changed \`${key}\`.`,
  };
  const undo = {
    title: ["Undo the change of ", h("code", key), "?"],
    content: () => [now, h("p", "The file’s value, or else the default, holds again."), noteField()],
    confirm: "Undo",
    request: ({ note }) => request(null, note),
    done: `Undid the change of \`${key}\`.`,
  };
  return [source?.[0] === "stored" && action("Undo", undo, { about: key }), action("Change", change, { about: key })];
}
