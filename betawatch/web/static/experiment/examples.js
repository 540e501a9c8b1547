// The latest examples that a model got wrong, with their links.

import { h } from "../elements.js";
import { NONE } from "../format.js";
import { card, fed, folded, pill, table } from "../parts.js";
import { named } from "../prose.js";
import { steady } from "../steady.js";

export function examplesCard(model, place, feed) {
  if (!feed.error && !feed.data?.examples.length) return null;
  function list({ examples }) {
    const [rows, more] = folded(
      steady("examples", feed, examples, (one) => one.example_id),
      place,
      "examples",
    );
    const has = (name) => examples.some((one) => one[name] != null);
    const text = (name) => (row) => (row[name] == null ? NONE : named(row[name]));
    const baseline = ({ baseline_right: right }) =>
      right == null ? NONE : right ? pill("Was right", "bad") : "Also wrong";
    const columns = [
      ["Example", link],
      has("prediction") && ["Predicted", text("prediction")],
      has("label") && ["Label", text("label")],
      has("baseline_right") && ["Baseline", baseline],
    ];
    return [table("Failing examples", columns, rows, (row) => ({ key: row.example_id })), more];
  }
  const title = ["Examples that ", named(model), " got wrong"];
  return card({ id: "examples", title, note: "The latest, whatever the window and segment above." }, fed(feed, list));
}

const link = ({ example_id: id, url }) =>
  /^https?:\/\//i.test(url ?? "")
    ? h("a.outward", { href: url, target: "_blank", rel: "noreferrer" }, named(id))
    : named(id);
