// The latest examples that a model got wrong, with their links.

import { h } from "../elements.js";
import { NONE, significant } from "../format.js";
import { card, fed, folded, nothing, pill, table } from "../parts.js";
import { named, prose } from "../prose.js";
import { steady } from "../steady.js";

export function examplesCard({ metric, result: { segment } }, model, place, feed) {
  // An alert's link leads here, so the card then says why it has none.
  if (!feed.error && !feed.data?.examples.length && !(feed.data && place.model)) return null;
  const isScore = metric.name !== "accuracy";
  function list({ examples, note }) {
    if (!examples.length) return nothing(prose(note, [model]));
    const [rows, more] = folded(
      steady("examples", feed, examples, (one) => one.example_id),
      place,
      "examples",
    );
    const has = (name) => examples.some((one) => one[name] != null);
    const text = (name) => (row) => (row[name] == null ? NONE : named(row[name]));
    const baseline = ({ baseline_right: right }) =>
      right == null
        ? NONE
        : right
          ? pill(isScore ? "Did better" : "Was right", "bad")
          : isScore
            ? "Also failed"
            : "Also wrong";
    const columns = [
      ["Example", link],
      has("prediction") && ["Predicted", text("prediction")],
      has("label") && ["Label", text("label")],
      has("score") && [named(metric.name), ({ score }) => (score == null ? NONE : significant(score, 6)), "number"],
      has("baseline_right") && ["Baseline", baseline],
    ];
    return [table("Failing examples", columns, rows, (row) => ({ key: row.example_id })), more];
  }
  const title = ["Examples that ", named(model), isScore ? [" failed on ", named(metric.name)] : " got wrong"];
  const note = ["Among the latest", segment && [" in ", named(segment)], ", whatever the window above."];
  return card({ id: "examples", title, note }, fed(feed, list));
}

const link = ({ example_id: id, url }) =>
  /^https?:\/\//i.test(url ?? "")
    ? h("a.outward", { href: url, target: "_blank", rel: "noreferrer" }, named(id))
    : named(id);
