// The service itself: whether its parts work, how far it is behind Kafka, and what it has lost.

import { h } from "../elements.js";
import { NONE, count, counted, sentence } from "../format.js";
import { card, fed, heading, meter, notice, nothing, pill, table, tile, when } from "../parts.js";
import { named, prose } from "../prose.js";
import { steady } from "../steady.js";

export const MAIN = "status";

export const title = () => "Service";

export const requests = () => ({});

export function view(place, feeds, now) {
  const feed = feeds.get("status");
  return [
    heading("Service", feed.data && `betawatch ${feed.data.version}, publishing every ${feed.data.interval} s.`),
    fed(feed, (status) => [
      Object.entries(status.problems).map(([part, why]) =>
        notice("bad", h("strong", `${part}: `), prose(sentence(why))),
      ),
      h("div.card.flush", tiles(status, now)),
      status.receivers.length > 0 &&
        card(
          { id: "receivers", title: "Receivers", note: "An alert waits until its receiver accepts it." },
          receiverTable(status.receivers),
        ),
      card(
        { id: "lag", title: "Consumer lag", note: "Offsets that Kafka holds and the database has yet to count." },
        status.lag.length ? lagTable(feed, now) : nothing("No Kafka partition has been read."),
      ),
      status.gaps.length > 0 &&
        card(
          { id: "gaps", title: "Gaps", note: "Records that were gone before they were read." },
          gapTable(status.gaps, now),
        ),
    ]),
  ];
}

function tiles({ counters, last_hour: hour, publisher, undelivered_alerts: undelivered, receivers }, now) {
  const events = (label, kind, tone) =>
    tile(label, hour ? count(hour[kind]) : NONE, counters && `${count(counters[kind])} in all`, tone);
  const late = receivers.filter(({ backlog }) => backlog > 0);
  const published = publisher?.last_published ? ["last result ", when(publisher.last_published, now)] : "no result yet";
  return h(
    "dl.tiles",
    events("Accepted in the last hour", "accepted"),
    events("Rejected in the last hour", "rejected", hour?.rejected > 0 && "warn"),
    publisher
      ? tile("Publisher", publisher.alive ? "Running" : "Stopped", published, publisher.alive ? "good" : "bad")
      : tile("Publisher", NONE),
    tile(
      "Undelivered alerts",
      undelivered == null ? NONE : count(undelivered),
      late.length
        ? ["waiting for ", late.map(({ name }, index) => [index > 0 && ", ", named(name)])]
        : receivers.length
          ? "none is waiting"
          : "no receiver is set",
      undelivered > 0 && "warn",
    ),
  );
}

function receiverTable(receivers) {
  const state = ({ backlog, error }) =>
    error
      ? [pill("Failing", "bad"), " ", prose(sentence(error))]
      : backlog
        ? pill("Sending", "info")
        : "Nothing to send";
  const columns = [
    ["Receiver", (one) => named(one.name)],
    ["Waiting", (one) => count(one.backlog), "number"],
    ["State", state, "prose"],
  ];
  return table("Receivers", columns, receivers, ({ name }) => ({ key: name }));
}

function lagTable(feed, now) {
  const partitions = feed.data.lag;
  const keyOf = ({ topic, partition }) => `${partition} ${topic}`;
  const most = partitions.reduce((largest, one) => Math.max(largest, one.lag), 1);
  const bar = ({ lag }) => meter(lag / most);
  const total = partitions.reduce((sum, one) => sum + one.lag, 0);
  const columns = [
    ["Topic", (one) => named(one.topic)],
    ["Partition", (one) => one.partition, "number"],
    ["Position", (one) => count(one.position), "number extra"],
    ["Lag", (one) => count(one.lag), "number"],
    [h("span.unseen", "Lag beside the largest"), bar, "plot extra"],
    ["Reported", (one) => when(one.updated, now), "number"],
  ];
  return [
    table(
      "Consumer lag",
      columns,
      steady(
        "lag",
        feed,
        partitions.toSorted((a, b) => b.lag - a.lag),
        keyOf,
      ),
      (one) => ({ key: keyOf(one) }),
    ),
    h("p.note", `${count(total)} behind in all, over ${counted(partitions.length, "partition")}.`),
  ];
}

function gapTable(gaps, now) {
  const columns = [
    ["Topic", (one) => named(one.topic)],
    ["Partition", (one) => one.partition, "number"],
    ["Lost", (one) => (one.lost == null ? "unknown" : count(one.lost)), "number"],
    ["What happened", (one) => prose(one.message), "prose"],
    ["Noticed", (one) => when(one.time, now), "number"],
  ];
  return table("Gaps", columns, gaps);
}
