// Events that were set aside: their causes, and the events of one cause.

import { hrefOf, hrefWith } from "../address.js";
import { action } from "../dialog.js";
import { h } from "../elements.js";
import { count, counted, moment } from "../format.js";
import { fed, heading, mayManage, notice, nothing, offsetOf, pager, pages, when } from "../parts.js";
import { named, prose } from "../prose.js";
import { steady } from "../steady.js";

const PAGE = 25;

export const MAIN = "rejects";

export const title = () => "Rejected events";

export const requests = (place) => ({
  rejects: place.cause
    ? { path: "v1/rejects", parameters: { limit: PAGE, cause: place.cause, before: place.before } }
    : { path: "v1/rejects/causes", parameters: { limit: PAGE, offset: offsetOf(place), experiment: place.experiment } },
});

export function view(place, feeds, now) {
  const feed = feeds.get("rejects");
  const unstored = feeds.get("status").data?.counters?.rejects_unstored;
  return [
    heading(
      ["Rejected events", place.experiment && [" of ", named(place.experiment)]],
      "Their outcomes are missing from the figures. That can hold the gate of the model that they name.",
      (place.cause || place.experiment) && h("a.button", { href: hrefOf({ page: "rejects" }) }, "All causes"),
    ),
    unstored > 0 &&
      notice(
        "warn",
        `${counted(unstored, "more event")} could not be kept, because `,
        h("code", "limits.rejects_bytes"),
        " was used up.",
      ),
    fed(feed, () => (place.cause ? events(feed, place, now) : causes(feed, place, mayManage(feeds), now))),
  ];
}

const list = (items) =>
  h("div.card.flush", { id: "rejects" }, items.length ? h("ul.rejects", items) : nothing("No event is set aside."));

function causes(feed, place, manages, now) {
  const { causes, total } = feed.data;
  const item = (cause) =>
    h(
      "li.cause",
      { key: cause.cause, class: cause.gone && "gone" },
      h("div.many", h("strong", count(cause.count)), h("span.note", cause.count === 1 ? " event" : " events")),
      h(
        "div.reject",
        rejectedEvent(
          { ...cause.latest, experiment: cause.experiment },
          now,
          cause.count > 1 && h("span", `first at ${moment(cause.first)}`),
        ),
        h("p.note", prose(cause.advice)),
      ),
      h(
        "div.actions",
        cause.count > 1 && h("a.button", { href: hrefWith({ cause: cause.cause, offset: null }) }, "Show each"),
        manages && dismissal(cause),
      ),
    );
  return [
    list(steady("rejects", feed, causes, ({ cause }) => cause).map(item)),
    pages(place, PAGE, causes.length, total),
  ];
}

const dismissal = ({ cause, count: many, experiment, latest }) =>
  action("Dismiss", {
    title: [`Dismiss ${counted(many, "rejected event")}`, experiment != null && [" of ", named(experiment)], "?"],
    content: () => [
      h("p.reason", h("bdi", latest.reason)),
      h(
        "p",
        "They are deleted, and can no longer be replayed. The gate still counts them as outcomes that are missing.",
      ),
    ],
    confirm: "Dismiss",
    danger: true,
    request: () => ({ method: "DELETE", path: "v1/rejects", parameters: { cause, through: latest.id } }),
    done: ({ dismissed }) =>
      dismissed ? `Dismissed ${counted(dismissed, "event")}.` : "Someone else has dismissed or replayed them.",
  });

function events(feed, place, now) {
  const { rejects, total, next } = feed.data;
  const item = (one) => h("li.reject", { key: one.id, class: one.gone && "gone" }, rejectedEvent(one, now));
  return [
    list(steady("rejects", feed, rejects, ({ id }) => id).map(item)),
    total > 0 &&
      pager(
        `${count(rejects.length)} of ${count(total)}, the newest first`,
        place.before && ["Newest", { before: null }],
        next != null && ["Older", { before: next }],
      ),
  ];
}

export function rejectedEvent({ reason, excerpt, preview, truncated, experiment, origin, time }, now, more) {
  const parts = excerpt ? [excerpt.before, h("mark", excerpt.faulty), excerpt.after] : [preview, truncated && "…"];
  return [
    h("p.reason", h("bdi", reason)),
    h("pre", parts),
    h(
      "p.facts",
      experiment && h("span", "experiment ", named(experiment)),
      h("span", "source ", named(origin)),
      h("span", when(time, now)),
      more,
    ),
  ];
}
