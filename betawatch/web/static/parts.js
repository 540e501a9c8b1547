// The small pieces that pages are made of.

import { go, hrefWith } from "./address.js";
import { h } from "./elements.js";
import { ago, count, moment, sentence, toldApart } from "./format.js";
import { prose } from "./prose.js";

const VERDICTS = {
  turned_worse: ["Worse lately", "bad"],
  rolled_back: ["Rolled back", "bad"],
  past_floor: ["Past the floor", "bad"],
  segment: ["Worse on a segment", "warn"],
  guardrail: ["Fails a guardrail", "bad"],
  worse: ["Worse", "bad"],
  better: ["Better", "good"],
  equivalent: ["Equivalent", "info"],
  better_in_doubt: ["Looks better, in doubt", "warn"],
  worse_in_doubt: ["Looks worse, in doubt", "warn"],
  equivalent_in_doubt: ["Looks equivalent, in doubt", "warn"],
  in_doubt: ["In doubt", "warn"],
  undecided: ["Undecided", "plain"],
  insufficient_data: ["Too little data", "plain"],
};

/**
 * A comparison's verdict as it is shown. A `setback` is bad news that the verdict of all time does not tell. With
 * `metric_assumed`, nobody has said which way is better.
 */
export function standingOf(comparison) {
  const { verdict, doubts, setback } = comparison ?? {};
  if (setback && verdict && verdict !== "worse") return setback;
  if (!doubts?.length || !Object.hasOwn(VERDICTS, `${verdict}_in_doubt`)) return verdict;
  return doubts.includes("metric_assumed") ? "in_doubt" : `${verdict}_in_doubt`;
}

export const STANDINGS = Object.keys(VERDICTS);

export const toneOf = (verdict) => VERDICTS[verdict]?.[1] ?? "plain";

export const verdictLabel = (verdict) => VERDICTS[verdict]?.[0] ?? verdict;

export const pill = (text, tone = "plain") => h("span.pill", { class: tone }, text);

export const verdictPill = (verdict) => verdict && pill(verdictLabel(verdict), toneOf(verdict));

/** The same where a phone has no room for a column of pills. */
export const narrow = (text, tone = "plain") => text && h("div.narrow", { class: tone }, text);

export const when = (time, now) => h("time", { datetime: time, title: moment(time) }, ago(time, now));

export const notice = (tone, ...content) => h("div.notice", { class: tone }, h("div", content));

export const nothing = (...text) => h("p.nothing", text);

export const loading = () => h("p.nothing.loading", "Loading…");

export const heading = (title, lede, aside) =>
  h("div.heading", h("div", h("h1", title), lede && h("p.lede", lede)), aside);

export function card({ id, title, note, aside, busy }, ...content) {
  return h(
    "section.card",
    { id, key: id, "aria-labelledby": `${id}-title`, "aria-busy": busy },
    h("header", h("div", h("h2", { id: `${id}-title` }, title), note && h("p.note", note)), aside),
    content,
  );
}

export const tile = (label, value, note, tone) =>
  h("div.tile", h("dt", label), h("dd.value", { class: tone }, value), note && h("dd.note", note));

export const meter = (share, attributes = {}) =>
  h("div.meter", attributes, h("span", { style: { width: `${100 * share}%` } }));

export const mayManage = (feeds) => feeds.get("status").data?.may_manage === true;

/** `show(data)`, or else why there is none. */
export function fed(feed, show) {
  const reason = feed.error && prose(sentence(feed.error.reason));
  // The banner already tells of a service or database that is away.
  const failed = feed.error && ![0, 503].includes(feed.error.status);
  if (feed.data)
    return [failed && notice("warn", `These figures are from ${moment(feed.received)}. `, reason), show(feed.data)];
  return feed.error ? nothing(reason) : loading();
}

/** A column is `[title, cell(row), class, more attributes of its head]`. The first one names its row. */
export function table(label, columns, rows, attributesOf) {
  const shown = columns.filter(Boolean);
  const heads = shown.map(([title, , kind, more]) => h("th", { class: kind, scope: "col", ...more }, title));
  const cells = (row) =>
    shown.map(([, cell, kind], index) => h(index ? "td" : "th", { class: kind, scope: !index && "row" }, cell(row)));
  const lines = rows.map((row) => h("tr", { class: row.gone && "gone", ...attributesOf?.(row) }, cells(row)));
  return h(
    "div.scroller",
    { role: "group", "aria-label": label, tabindex: 0 },
    h("table", h("thead", h("tr", heads)), h("tbody", lines)),
  );
}

/** A select for one part of the address. Options are `[value, text]`; `changes(value)` may change other parts too. */
export function chooser(label, name, value, options, changes = () => ({})) {
  const all = options.some(([one]) => one === value) ? options : [...options, [value, value]];
  const onChange = ({ target }) => go(hrefWith({ [name]: target.value, ...changes(target.value) }), { stay: true });
  // Its value is set only when the address changes it, which leaves an open list alone.
  const items = all.map(([one, text]) => h("option", { key: one, value: one, selected: one === value }, text));
  return h(
    "div.field",
    { key: name },
    h("label", { for: `choose-${name}` }, label),
    h("select", { id: `choose-${name}`, onChange }, items),
  );
}

let typing;

/** A box whose text becomes one part of the address. */
export function searchBox(label, name, value = "") {
  function onInput({ target }) {
    const href = () => hrefWith({ [name]: target.value, offset: null });
    clearTimeout(typing);
    typing = setTimeout(() => ((typing = null), target.isConnected && go(href(), { replace: true, stay: true })), 250);
  }
  const follow = ({ el }) => typing || el.value === value || (el.value = value);
  return h("input.search", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    onInput,
    onVnodeMounted: follow,
    onVnodeUpdated: follow,
  });
}

const BY_NAME = new Intl.Collator(undefined, { numeric: true });

export const byName = BY_NAME.compare;

/** Users' names as the options of a chooser. */
export function optionsOf(names) {
  const texts = toldApart(names);
  return names.toSorted(byName).map((name) => [name, texts.get(name)]);
}

/** A link that changes the address and leaves the reader where they are. */
export const inPlace = (changes, attributes, ...content) =>
  h("a", { href: hrefWith(changes), "data-stay": "", ...attributes }, content);

/** Links that switch one part of the address. */
export const switcher = (label, name, value, options) =>
  h(
    "div.switcher",
    { role: "group", "aria-label": label },
    options.map(([one, text]) => inPlace({ [name]: one, offset: null }, { "aria-current": one === value }, text)),
  );

/** Each link is `[text, changes, attributes]`. */
export const pager = (text, ...links) =>
  h(
    "div.pager",
    h("span.note", text),
    links.map((link) => link && h("a.button", { href: hrefWith(link[1]), ...link[2] }, link[0])),
  );

export const offsetOf = (place) => Math.max(0, Number.parseInt(place.offset) || 0);

/** Previous and Next, for a list that is asked for `size` entries at a time and has given `given`. */
export function pages(place, size, given, total) {
  const offset = offsetOf(place);
  return (
    (total > size || offset > 0) &&
    pager(
      given > 0 && `${count(offset + 1)} to ${count(offset + given)} of ${count(total)}`,
      offset > 0 && ["Previous", { offset: Math.max(0, Math.min(offset, total) - size) || null }],
      offset + given < total && ["Next", { offset: offset + given }],
    )
  );
}

const FEW = 10;

/** The first few rows and any that must show, with a link to the rest. The address says `NAME=all` once it is open. */
export function folded(rows, place, name, isPinned = () => false) {
  const open = place[name] === "all";
  const shown = open ? rows : rows.filter((row, index) => index < FEW || isPinned(row));
  const link = [
    open ? "Show fewer" : `Show all ${count(rows.length)}`,
    { [name]: open ? null : "all" },
    { "data-stay": "" },
  ];
  return [shown, rows.length > FEW && pager(`${count(shown.length)} of ${count(rows.length)}`, link)];
}
