// An experiment's settings in force, what each means and where it comes from, and changing them.

import { hrefOf } from "../address.js";
import { action } from "../dialog.js";
import { h } from "../elements.js";
import { card, fed, heading, mayManage, pill } from "../parts.js";
import { named, prose } from "../prose.js";
import { hasEntries, shownValue } from "../settings/editors.js";
import { adding, changing, resetting, undoing } from "../settings/questions.js";
import { dotted, grouped, schemaAt, valueAt } from "../settings/schema.js";

const SOURCES = [
  ["stored", "Changed here"],
  ["local", "This process’s file"],
  ["file", "The publisher’s file"],
];

export const MAIN = "settings";

export const title = (place) => `Settings of ${place.experiment}`;

export const requests = ({ experiment }, feeds) => ({
  settings: { path: "v1/settings", parameters: { experiment } },
  form: { path: "v1/settings/form", parameters: { experiment }, version: feeds.get("settings").data?.version ?? 0 },
});

export function view({ experiment = "default" }, feeds) {
  const groups = (at) =>
    [...grouped(at.form)].map(([title, paths], index) =>
      card(
        { id: `settings-${index}`, title },
        h(
          "ul.settings",
          paths.map((path) => rows(at, path, mayManage(feeds))),
        ),
      ),
    );
  return [
    heading(
      ["Settings of ", named(experiment)],
      "A change holds at once for every process, and goes into the log.",
      h("a.button", { href: hrefOf({ experiment }) }, "Back to the experiment"),
    ),
    fed(feeds.get("settings"), (inForce) => fed(feeds.get("form"), (form) => groups({ experiment, form, inForce }))),
  ];
}

function rows(at, path, manages) {
  const [schema, value, about] = [schemaAt(at.form, path), valueAt(at.inForce.settings, path), dotted(path)];
  const isList = hasEntries(at.form, schema);
  const layers = Object.entries(at.inForce.sources).filter(([key]) => `${key}.`.startsWith(`${about}.`));
  const [layer, source] = SOURCES.find(([name]) => layers.some(([, own]) => own === name)) ?? [];
  const undo = valueAt(at.inForce.undo, [about]);
  const buttons = () => [
    undo && action("Undo", undoing(at, path), { about }),
    layer === "stored" &&
      !isList &&
      (!undo || valueAt(undo.patch, path) != null) &&
      action("Reset", resetting(at, path), { about }),
    isList
      ? action(`Add a ${schema.names}`, adding(at, path))
      : action("Change", changing(at, [{ key: path }]), { about }),
  ];
  const entries = isList ? Object.keys(value) : [];
  return [
    h(
      "li",
      { key: about, class: !schema.description && "inner" },
      h("div", h("h3", h("code", about)), schema.description && h("p.note", prose(schema.description))),
      h(
        "div",
        entries.length === 0 && h("p.set", named(shownValue(schema, value))),
        value != null && schema.unit && h("p.note", schema.unit),
        source && pill(source, layer === "stored" ? "info" : "outline"),
      ),
      h("div.actions", manages && buttons()),
    ),
    entries.map((name) => rows(at, [...path, name], manages)),
  ];
}
