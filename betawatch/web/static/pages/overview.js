// Every experiment by name, those that need attention first.

import { hrefOf, hrefWith } from "../address.js";
import { h } from "../elements.js";
import { leadOf } from "../experiment/focus.js";
import { standingOfRollout } from "../experiment/rollout.js";
import { count, counted, share, toldApart, words } from "../format.js";
import { unitsOf } from "../units.js";
import {
  STANDINGS,
  fed,
  heading,
  mayManage,
  notice,
  nothing,
  offsetOf,
  pages,
  pill,
  searchBox,
  standingOf,
  switcher,
  toneOf,
  verdictLabel,
  when,
} from "../parts.js";
import { named, prose } from "../prose.js";
import { steady } from "../steady.js";
import { alertList, severityTone } from "./alerts.js";
import { rejectsNotice, rejectsOfToday, weekCard } from "./today.js";
import { welcome } from "./welcome.js";

const PAGE = 50;
const TOLD_BY = { turned_worse: "recently_worse", past_floor: "below_floor", segment: "worse" };
const FILTERS = { attention: "Needs attention", worse: "Worse", silent: "Silent" };

export const MAIN = "overview";

export const title = () => "Experiments";

export function requests(place, feeds) {
  const { counters } = feeds.get("status").data ?? {};
  const parameters = { limit: PAGE, offset: offsetOf(place), search: place.search, only: place.only, order: "name" };
  return {
    overview: { path: "v1/experiments", parameters, lingers: true },
    rejects: counters?.rejected > 0 && { path: "v1/rejects/causes", version: counters.rejected },
    week: { path: "v1/outcomes" },
  };
}

export function view(place, feeds, now) {
  const [feed, status] = [feeds.get("overview"), feeds.get("status")];
  if (status.data?.experiments === 0 && feed.data?.total === 0) {
    return welcome(status.data.counters.rejected, feeds.get("rejects").data?.causes[0]?.latest, now);
  }
  const many = (name) => feed.data && h("span.many", ` ${count(feed.data.counts[name])}`);
  const filters = [
    ["", ["All", many("all")]],
    ...Object.entries(FILTERS).map(([name, text]) => [name, [text, many(name)]]),
  ];
  return [
    heading(
      "Experiments",
      null,
      h(
        "div.controls",
        switcher("Show", "only", place.only ?? "", filters),
        searchBox("Find an experiment", "search", place.search),
      ),
    ),
    h(
      "div.stack",
      { id: "experiments" },
      fed(feed, () => groups(feeds, place, { now, manages: mayManage(feeds) })),
    ),
  ];
}

function groups(feeds, place, how) {
  const [feed, status, week] = ["overview", "status", "week"].map((name) => feeds.get(name));
  const { experiments, total, counts } = feed.data;
  const isFront = !place.search && !place.only && !place.offset;
  const rowOf = (experiment) => ({ key: `= ${experiment.name}`, experiment });
  const urgent = [
    ...(status.data?.alerts ?? []).map((alert) => ({ key: `alert ${alert.id}`, alert })),
    ...experiments.filter((one) => one.needs_attention).map(rowOf),
    ...(isFront ? rejectsOfToday(feeds.get("rejects"), how.now) : []).map((rejects) => ({
      key: `rejects ${rejects.experiment}`,
      rejects,
    })),
  ];
  const calm = experiments.filter((one) => !one.needs_attention).map(rowOf);
  const isWell = isFront && !status.data?.receivers.some(({ error }) => error) && status.data?.publisher?.alive;
  // One list, since whatever appears above an experiment moves it.
  const rows = [
    urgent.length > 0
      ? { key: "urgent", title: "Needs attention" }
      : isWell && { key: "well", title: "Nothing needs attention" },
    ...urgent,
    isFront && week.data?.outcomes.length > 0 && { key: "week" },
    calm.length > 0 && { key: "calm", title: urgent.length > 0 ? "Others" : "All experiments" },
    ...calm,
  ].filter(Boolean);
  const shown = steady("experiments", feed, rows, ({ key }) => key);
  function item({ key, title, alert, rejects, experiment, gone }) {
    if (title) return h("h2.group", { key }, title);
    if (key === "week") return week.data && weekCard(week.data, place, how.now);
    if (rejects) return rejectsNotice(rejects, how.now, { key, class: gone && "gone" });
    if (alert) return h("div.card.flush", { key, class: gone && "gone" }, alertList(key, status, [alert], how));
    return entry(experiment, { key, class: [experiment.needs_attention && "urgent", gone && "gone"] }, how.now);
  }
  const hidden = place.search && place.only ? counts.all - total : 0;
  return [
    hidden > 0 &&
      notice(
        "info",
        `The filter “${FILTERS[place.only]}” hides ${count(hidden)} that the search found. `,
        h("a", { href: hrefWith({ only: null, offset: null }) }, "Show them"),
      ),
    h(
      "div.experiments",
      shown.map(item),
      !hidden && !shown.some((row) => row.experiment) && h("div.card", nothing("No experiment matches.")),
    ),
    pages(place, PAGE, experiments.length, total),
  ];
}

/** With long names made short, so that the end of the line does not cut off what tells them apart. */
function summary(text, models) {
  const short = toldApart(models);
  const longest = models.toSorted((a, b) => b.length - a.length);
  return prose(
    longest.reduce((said, name) => said.split(name).join(short.get(name)), text),
    [...short.values()],
  );
}

function rolloutPill(rollout) {
  const [label, tone] = standingOfRollout(rollout);
  const at = ["ramping", "paused"].includes(rollout.state) ? ` at ${share(rollout.share)}` : "";
  return pill(`Rollout: ${label.toLowerCase()}${at}`, tone);
}

/** Its height does not depend on its figures, so that those below it stay where they are. */
function entry(experiment, attributes, now) {
  const { name, firing, silent, rollout } = experiment;
  const models = Object.keys(experiment.models);
  const comparisons = experiment.comparisons.filter((one) => !one.retired);
  const isTelling = (one) => one.verdict !== "insufficient_data" && !one.setback && leadOf(one) != null;
  const only = comparisons.length === 1 && comparisons.find(isTelling);
  const units = only && unitsOf(experiment.metric);
  const isTold = (kind) =>
    kind === "rollout" ? rollout : comparisons.some((one) => kind === (TOLD_BY[one.setback] ?? one.verdict));
  const kinds = Object.entries(firing).filter(([kind]) => firing[kind] !== "info" && !isTold(kind));
  return h(
    "article.card.entry",
    attributes,
    h(
      "div",
      h("h3", h("a", { href: hrefOf({ experiment: name }) }, named(name))),
      h("p.summary", summary(experiment.summary, models)),
      h(
        "p.facts",
        rollout && rolloutPill(rollout),
        verdicts(comparisons),
        kinds.map(([kind, severity]) => pill(`${words(kind)} alert`, severityTone(severity))),
        silent && !firing.silent && pill("Silent", experiment.needs_attention ? "warn" : "outline"),
        h("span.extra", counted(models.length, "model")),
        h("span", "last event ", when(experiment.updated, now)),
      ),
    ),
    h(
      "div.gap",
      only && [
        h(
          "div.value",
          { class: toneOf(standingOf(only)) },
          units.difference(leadOf(only)),
          h("small", ` ${units.name}`),
        ),
        h("div.note", `in ${experiment.metric.name}`),
      ],
    ),
  );
}

const verdicts = (comparisons) =>
  STANDINGS.map((verdict) => {
    const many = comparisons.filter((one) => standingOf(one) === verdict).length;
    const label = comparisons.length > 1 ? `${many} ${verdictLabel(verdict).toLowerCase()}` : verdictLabel(verdict);
    return many > 0 && pill(label, toneOf(verdict));
  });
