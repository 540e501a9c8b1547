// Alerts that fire, the gravest first, and then those that did.

import { hrefOf, hrefWith } from "../address.js";
import { action, noteField } from "../dialog.js";
import { h } from "../elements.js";
import { duration, moment, words } from "../format.js";
import { chooser, fed, heading, mayManage, nothing, offsetOf, pages, pill, switcher, when } from "../parts.js";
import { named, prose } from "../prose.js";
import { steady } from "../steady.js";

const PAGE = 50;
const TONES = { critical: "bad", warning: "warn" };
const STATES = [
  ["", "All"],
  ["firing", "Firing"],
  ["resolved", "Resolved"],
];
const LENGTHS = [
  ["", "As long as it fires"],
  ["1h", "1 hour"],
  ["4h", "4 hours"],
  ["1d", "1 day"],
  ["7d", "7 days"],
];

export const MAIN = "alerts";

export const title = () => "Alerts";

export function requests(place) {
  const { state, severity, kind, experiment } = place;
  const parameters = { state, severity, kind, experiment, limit: PAGE, offset: offsetOf(place) };
  return { alerts: { path: "v1/alerts", parameters, lingers: true } };
}

export function view(place, feeds, now) {
  const feed = feeds.get("alerts");
  const filter = (label, name, values) =>
    chooser(label, name, place[name] ?? "", [["", "Any"], ...values.map((one) => [one, words(one)])], () => ({
      offset: null,
    }));
  const isFiltered = place.severity || place.kind || place.offset;
  const none = isFiltered ? "No alert matches." : `No ${place.state ?? ""} alerts.`;
  return [
    heading(
      ["Alerts", place.experiment && [" of ", named(place.experiment)]],
      place.experiment &&
        h("a", { href: hrefWith({ experiment: null, offset: null }) }, "Show those of all experiments"),
      h(
        "div.controls",
        filter("Severity", "severity", ["critical", "warning", "info"]),
        filter("Kind", "kind", feeds.get("status").data?.alert_kinds ?? []),
        switcher("State", "state", place.state ?? "", STATES),
      ),
    ),
    fed(feed, ({ alerts, total }) => [
      h(
        "div.card.flush",
        { "aria-busy": feed.loading },
        alertList("alerts", feed, alerts, { now, manages: mayManage(feeds) }) || nothing(none),
      ),
      pages(place, PAGE, alerts.length, total),
    ]),
  ];
}

export const severityTone = (severity) => TONES[severity] ?? "info";

/** False if there is nothing to show. `how` is `{now, manages, brief}`. */
export function alertList(id, feed, alerts, how) {
  const shown = steady(id, feed, alerts, (alert) => alert.id);
  return (
    shown.length > 0 &&
    h(
      "ul.alerts",
      { id },
      shown.map((alert) => item(alert, how)),
    )
  );
}

/** Its figures are those of the moment when it fired, so they never stand without that time. */
const message = (alert) => [
  h("time.then", { datetime: alert.started_at }, `At ${moment(alert.started_at)}: `),
  prose(alert.message, namesIn(alert)),
];

const namesIn = (alert) => [alert.experiment, alert.model, alert.baseline, alert.segment, alert.details.metric];

function item(alert, { now, manages, brief }) {
  const firing = alert.state === "firing";
  const lasted = !firing && duration((new Date(alert.resolved_at) - new Date(alert.started_at)) / 1000);
  const about = [!brief && alert.experiment, alert.model, alert.segment].filter(Boolean);
  const seen = alert.acknowledged;
  return h(
    "li",
    { key: alert.id, class: [alert.state, alert.gone && "gone"] },
    h("div", pill(words(alert.kind), firing ? severityTone(alert.severity) : "plain")),
    h(
      "div",
      h("p", message(alert)),
      !firing && alert.resolution && h("p.note", prose(alert.resolution, namesIn(alert))),
      h(
        "p.facts",
        h("a", { href: hrefTo(alert) }, about.length ? about.map(crumb) : "Details"),
        alert.examples_link && h("a", { href: here(alert.examples_link) }, "Examples"),
        h("span", alert.severity),
        firing
          ? h("span", "fired ", when(alert.started_at, now))
          : h("span", "resolved ", when(alert.resolved_at, now), ` after ${lasted}`),
        seen &&
          h(
            "span",
            "acknowledged by ",
            named(seen.by),
            seen.until && ` until ${moment(seen.until)}`,
            seen.note && [": ", h("bdi", seen.note)],
          ),
      ),
    ),
    h("div.actions", manages && firing && !seen && alert.severity !== "info" && acknowledgement(alert)),
  );
}

const acknowledgement = (alert) =>
  action("Acknowledge", {
    title: "Acknowledge this alert?",
    content: () => [
      h("p", message(alert)),
      h("p.note", "Its notifications stop. It still fires, and the gate’s answer stays as it is."),
      h(
        "label.field",
        h("span", "For how long"),
        h(
          "select",
          { name: "length" },
          LENGTHS.map(([value, text]) => h("option", { value }, text)),
        ),
      ),
      noteField(),
    ],
    confirm: "Acknowledge",
    request: (values) => ({
      method: "POST",
      path: "v1/alerts/ack",
      send: { id: alert.id, for: values.get("length") || null, note: values.get("note"), replace: false },
    }),
    done: "Acknowledged.",
  });

const crumb = (text, index) => [index > 0 && "\u00a0›\u00a0", named(text)];

// An alert's links name the service's public address, which need not be the one that this viewer uses.
const here = (link) => `./${link.slice(link.indexOf("?"))}`;

const hrefTo = ({ kind, experiment, link }) =>
  experiment == null ? hrefOf({ page: kind === "rejects" ? "rejects" : "service" }) : here(link);
