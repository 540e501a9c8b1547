// Every experiment by name, those that need attention first.

import { go, hrefOf, hrefWith } from "../address.js";
import { h } from "../elements.js";
import { leadOf } from "../experiment/focus.js";
import { count, counted, words } from "../format.js";
import { unitsOf } from "../units.js";
import {
  STANDINGS,
  fed,
  heading,
  mayManage,
  nothing,
  offsetOf,
  pages,
  pill,
  standingOf,
  switcher,
  toneOf,
  verdictLabel,
  when,
} from "../parts.js";
import { named, prose } from "../prose.js";
import { steady } from "../steady.js";
import { alertList, severityTone } from "./alerts.js";
import { welcome } from "./welcome.js";

const PAGE = 50;
const FILTERS = { attention: "Needs attention", worse: "Worse", silent: "Silent" };

export const MAIN = "overview";

export const title = () => "Experiments";

export function requests(place, feeds) {
  const { experiments, counters } = feeds.get("status").data ?? {};
  const parameters = { limit: PAGE, offset: offsetOf(place), search: place.search, only: place.only, order: "name" };
  return {
    overview: { path: "v1/experiments", parameters, lingers: true },
    rejects: experiments === 0 && counters.rejected > 0 && { path: "v1/rejects", parameters: { limit: 1 } },
  };
}

export function view(place, feeds, now) {
  const [feed, status] = [feeds.get("overview"), feeds.get("status")];
  if (status.data?.experiments === 0 && feed.data?.total === 0) {
    return welcome(status.data.counters.rejected, feeds.get("rejects").data?.rejects[0], now);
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
      h("div.controls", switcher("Show", "only", place.only ?? "", filters), searchBox(place)),
    ),
    h(
      "div.stack",
      { id: "experiments" },
      fed(feed, () => groups(feed, status, place, { now, manages: mayManage(feeds) })),
    ),
  ];
}

let typing;

function searchBox(place) {
  function onInput({ target }) {
    const href = () => hrefWith({ search: target.value, offset: null });
    clearTimeout(typing);
    typing = setTimeout(() => ((typing = null), target.isConnected && go(href(), { replace: true, stay: true })), 250);
  }
  const follow = ({ el }) => typing || el.value === (place.search ?? "") || (el.value = place.search ?? "");
  const label = "Find an experiment";
  return h("input.search", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    onInput,
    onVnodeMounted: follow,
    onVnodeUpdated: follow,
  });
}

function groups(feed, status, place, how) {
  const { experiments, total } = feed.data;
  const urgent = experiments.filter((one) => one.needs_attention);
  const calm = experiments.filter((one) => !one.needs_attention);
  // One list, since whatever appears above an experiment moves it.
  const rows = [
    ...(status.data?.alerts ?? []).map((alert) => ({ key: `alert ${alert.id}`, alert })),
    urgent.length > 0 && { key: "urgent", title: "Needs attention" },
    ...urgent.map((experiment) => ({ key: `= ${experiment.name}`, experiment })),
    calm.length > 0 && { key: "calm", title: "Others" },
    ...calm.map((experiment) => ({ key: `= ${experiment.name}`, experiment })),
  ].filter(Boolean);
  const shown = steady("experiments", feed, rows, ({ key }) => key);
  const isAlone = !shown.some(({ key }) => key === "urgent");
  function item({ key, title, alert, experiment, gone }) {
    if (title) return h("h2.group", { key, class: isAlone && "unseen" }, isAlone ? "All experiments" : title);
    if (alert) return h("div.card.flush", { key, class: gone && "gone" }, alertList(key, status, [alert], how));
    return entry(experiment, { key, class: [experiment.needs_attention && "urgent", gone && "gone"] }, how.now);
  }
  return [
    h(
      "div.experiments",
      shown.map(item),
      !shown.some((row) => row.experiment) && h("div.card", nothing("No experiment matches.")),
    ),
    pages(place, PAGE, experiments.length, total),
  ];
}

/** Its height does not depend on its figures, so that those below it stay where they are. */
function entry(experiment, attributes, now) {
  const { name, firing, silent } = experiment;
  const models = Object.keys(experiment.models);
  const comparisons = experiment.comparisons.filter((one) => !one.retired);
  const isTelling = (one) => one.verdict !== "insufficient_data" && leadOf(one) != null;
  const only = comparisons.length === 1 && comparisons.find(isTelling);
  const units = only && unitsOf(experiment.metric);
  const kinds = Object.entries(firing).filter(([kind]) => !comparisons.some(({ verdict }) => verdict === kind));
  return h(
    "article.card.entry",
    attributes,
    h(
      "div",
      h("h3", h("a", { href: hrefOf({ experiment: name }) }, named(name))),
      h("p.summary", prose(experiment.summary, [...models, experiment.baseline])),
      h(
        "p.facts",
        verdicts(comparisons),
        kinds.map(([kind, severity]) => pill(`${words(kind)} alert`, severityTone(severity))),
        silent && !firing.silent && pill("Silent", "outline"),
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
