// What surrounds every page: the navigation, and the word on whether its figures are current.

import { hrefOf } from "./address.js";
import { h } from "./elements.js";
import { count, duration, sentence } from "./format.js";
import { notice } from "./parts.js";
import { prose } from "./prose.js";
import { release } from "./steady.js";

const TABS = [
  [undefined, "Experiments"],
  ["alerts", "Alerts"],
  ["rejects", "Rejects"],
  ["service", "Service"],
];

export function shell({ tab, status, feed, locked, forget, told, held }, content) {
  const stale = locked ? null : staleness(feed, status);
  const skip = () => document.querySelector("main").focus();
  return [
    h("button.skip", { type: "button", onClick: skip }, "Skip to the content"),
    h(
      "header.top",
      h(
        "div.inside",
        h("a.brand", { href: hrefOf({}) }, h("img", { src: "static/icon.svg", alt: "" }), "betawatch"),
        !locked &&
          h(
            "nav",
            { "aria-label": "Pages" },
            TABS.map((one) => link(one, tab, status.data)),
          ),
        !locked &&
          h("span.pulse", { class: stale ? "bad" : (feed.received || feed.error) && "good" }, pulse(stale, feed)),
        status.data?.may_manage === false &&
          !locked &&
          h("a.quiet", { href: hrefOf({ page: "token", back: location.search }) }, "Manage"),
        forget && h("button.quiet", { type: "button", onClick: forget }, "Forget token"),
      ),
    ),
    h("div.stale", { role: "status" }, stale && h("div.inside", h("strong", stale.cause), " ", stale.effect)),
    h("main.inside", { tabindex: -1, class: stale && "old" }, !locked && !stale && troubles(status.data), content),
    h(
      "div.toasts",
      { "aria-live": "polite" },
      told && h("p.toast", prose(told)),
      held && h("button.toast", { type: "button", onClick: release }, "A list has changed. ", h("strong", "Update")),
    ),
  ];
}

function link([page, text], tab, status) {
  // Good news is not counted: it would hide the rest.
  const { critical = 0, warning = 0 } = (page === "alerts" && status?.firing_by_severity) || {};
  return h(
    "a",
    { href: hrefOf({ page }), "aria-current": page === tab && "page" },
    text,
    critical + warning > 0 &&
      h("span.badge", { class: critical ? "bad" : "warn" }, count(critical + warning), h("span.unseen", " firing")),
  );
}

const pulse = (stale, feed) => (stale ? "Stale" : feed.received || feed.error ? "Live" : "Connecting");

function staleness(feed, status) {
  // A request that was understood and refused is the page's own business.
  const error = [feed.error, status.error].find((one) => one && ![400, 403, 404].includes(one.status));
  const age = (Date.now() - feed.received) / 1000;
  // A tab that was hidden has old figures too, so its first request gets a moment.
  const overdue = feed.data && feed.call && performance.now() - feed.started > 3000 && age > 15;
  if (!error && !overdue) return null;
  const cause = error?.status === 0 ? `${error.reason}.` : sentence(error?.reason ?? "the service is slow to answer");
  // A screen reader reads this out whenever it changes, so it counts in minutes.
  const old = age < 60 ? "" : ` by ${duration(age)}`;
  const since = `These figures are stale${old}: they are from ${new Date(feed.received).toLocaleTimeString()}.`;
  return { cause, effect: `${feed.data ? `${since} ` : ""}Trying again.` };
}

function troubles(status) {
  if (!status) return null;
  const details = h("a", { href: hrefOf({ page: "service" }) }, "Details");
  const parts = Object.keys(status.problems);
  const failing = status.receivers.filter(({ error }) => error).map(({ name }) => name);
  return [
    parts.length > 0 &&
      notice("warn", h("strong", `Not working: ${parts.join(", ")}.`), " Figures may be stale. ", details),
    failing.length > 0 &&
      notice(
        "bad",
        h("strong", `Alerts are not reaching ${failing.join(", ")}.`),
        " They wait, and are tried again. ",
        details,
      ),
    status.publisher?.alive === false &&
      notice(
        "warn",
        h("strong", "No publisher is running."),
        " Alerts and the overview’s verdicts are stale. ",
        details,
      ),
  ];
}
