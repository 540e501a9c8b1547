// A metric, confidence and the difference over time. Each takes the history and what happened in it.

import { count, moment, probability, range, wallClock, words } from "../format.js";
import { faded, plotText, shortened } from "./plot.js";

const middle = (point) => (Date.parse(point.from) + Date.parse(point.until)) / 2;

const median = (values) => values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) / 2)];

const own = (object, name) => (Object.hasOwn(object, name) ? object[name] : undefined);

/** `{point, value, interval}` for each bucket in which `read(point)` finds a value. */
const seriesOf = (history, read) =>
  history.points.map((point) => ({ point, ...read(point) })).filter(({ value }) => value != null);

/** Stretches of `{x, value, interval}` that reach their buckets' edges, so that a lone bucket shows too. */
function stretches(series, { broken }) {
  const steps = series.slice(1).map((one, index) => middle(one.point) - middle(series[index].point));
  const usual = median(steps);
  const runs = [];
  for (const [index, one] of series.entries()) {
    // A line across a silence would claim to know what happened in it.
    if (index === 0 || (broken && steps[index - 1] > 3 * usual)) runs.push([]);
    runs.at(-1).push(one);
  }
  const at = (one, time) => ({ ...one, x: wallClock(time) });
  return runs.map((run) => [
    at(run[0], run[0].point.from),
    ...run.map((one) => at(one, middle(one.point))),
    at(run.at(-1), run.at(-1).point.until),
  ]);
}

function joined(runs, y) {
  const all = runs.flatMap((run) => [...run, null]);
  return { x: all.map((one) => one && one.x), y: all.map((one) => one && y(one)), mode: "lines", hoverinfo: "skip" };
}

const line = (runs, colour, scale) => ({
  ...joined(runs, (one) => scale * one.value),
  line: { color: colour, width: 2 },
});

/** A lone bucket may be narrower than a pixel. */
const dots = (runs, colour, scale) => ({
  ...joined(
    runs.filter((run) => run.length === 3).map((run) => [run[1]]),
    (one) => scale * one.value,
  ),
  mode: "markers",
  marker: { color: colour, size: 6 },
});

function band(runs, colour, scale) {
  const edge = (run, side) => run.map(({ x, interval }) => ({ x, y: scale * interval[side] }));
  const outlines = runs.map((run) => [...edge(run, 0), ...edge(run, 1).reverse()]);
  return { ...joined(outlines, (one) => one.y), line: { width: 0 }, fill: "toself", fillcolor: faded(colour, 0.15) };
}

/** An unseen trace that carries one tooltip for each bucket. */
const tooltips = (series, scale, linesOf) => ({
  x: series.map(({ point }) => wallClock(middle(point))),
  y: series.map(({ value }) => scale * value),
  mode: "markers",
  marker: { opacity: 0 },
  hoverinfo: "text",
  hovertext: series.map((one) => plotText(moment(one.point.from), ...linesOf(one))),
});

const level = (y, colour) => ({
  type: "line",
  xref: "paper",
  x0: 0,
  x1: 1,
  y0: y,
  y1: y,
  layer: "below",
  line: { color: colour, width: 1 },
});

/** Marks that would cover each other become one, in the gravest of their tones. */
function gathered(marks, within) {
  const groups = [];
  for (const mark of marks.toSorted((a, b) => a.time - b.time)) {
    if (!groups.length || mark.time - groups.at(-1)[0].time > within) groups.push([]);
    groups.at(-1).push(mark);
  }
  return groups.map((group) => ({
    time: group[0].time,
    tone: ["bad", "warn", "info", "text"].find((tone) => group.some((mark) => mark.tone === tone)),
    lines: group.slice(0, 6).map(({ time, text }) => `${moment(time)}: ${shortened(text, 60)}`),
  }));
}

/** A mark is `{time, tone, text}`. That of a decision has the tone of text. */
function layoutOf(history, { marks, excluded }, colours, yaxis, shapes = []) {
  const [start, end] = [history.points[0].from, history.points.at(-1).until].map(Date.parse);
  // An alert fires a little after the events behind it. One long after them, as in a backfill, has no place here.
  const slack = Math.max(1000 * history.resolution, (end - start) / 20);
  const near = marks.filter(({ time, tone }) => time >= start && time <= end + (tone === "text" ? end - start : slack));
  const shown = [true, false].flatMap((isDecision) =>
    gathered(
      near.filter(({ tone }) => (tone === "text") === isDecision),
      (end - start) / 40,
    ),
  );
  const last = Math.max(end, ...shown.map(({ time }) => time));
  const shade = ([from, until]) => ({
    type: "rect",
    x0: wallClock(Math.max(from, start)),
    x1: wallClock(Math.min(until, last)),
    yref: "paper",
    y0: 0,
    y1: 1,
    line: { width: 0 },
    fillcolor: faded(colours.warn, 0.18),
  });
  const spike = {
    showspikes: true,
    spikemode: "across",
    spikethickness: 1,
    spikedash: "solid",
    spikecolor: colours.other,
  };
  const upright = ({ time, tone }) => ({
    type: "line",
    x0: wallClock(time),
    x1: wallClock(time),
    yref: "paper",
    y0: 0,
    y1: 1,
    line: { color: colours[tone], width: 1, dash: "3px,3px" },
  });
  const flag = ({ time, tone, lines }) => ({
    x: wallClock(time),
    yref: "paper",
    y: 1,
    yanchor: "bottom",
    yshift: tone === "text" ? 6 : -4,
    text: tone === "text" ? "◆" : "▼",
    showarrow: false,
    font: { color: colours[tone], size: 11 },
    hovertext: plotText(...lines),
  });
  return {
    hovermode: "x",
    hoverdistance: -1,
    xaxis: {
      type: "date",
      nticks: 5,
      // With the year, the dates under two neighbouring hours run into each other on a phone.
      tickformatstops: [{ dtickrange: [60_000, 12 * 3_600_000], value: "%H:%M\n%b %-d" }],
      range: [start, last + (last - start) / 100].map(wallClock),
      ...spike,
    },
    yaxis,
    shapes: [
      ...shapes,
      ...excluded.filter(([from, until]) => from < last && until > start).map(shade),
      ...shown.map(upright),
    ],
    annotations: shown.map(flag),
  };
}

/** The range of a band, without the first few buckets if they would dwarf the rest. */
function settledRange(series, scale, ...included) {
  const settled = series.slice(Math.floor(series.length / 8));
  const values = [...settled.flatMap(({ value, interval }) => [value, ...interval]), ...included].map(
    (value) => scale * value,
  );
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return [low - (high - low) / 10, high + (high - low) / 10];
}

/** A coarser resolution in seconds, where buckets hold so few events that their figures are mostly noise. */
export function steadierResolution(history, models) {
  const scored = (point) =>
    Math.min(...models.map(({ name }) => own(point.models, name)?.bucket).map((one) => one?.count || Infinity));
  const wanted = Math.min(400 / median(history.points.map(scored)), history.points.length / 16);
  const factor = [10, 5, 2].find((one) => one <= wanted);
  return factor && factor * history.resolution;
}

/** `models` are `{name, role}`, and `kind` is bucket, cumulative, or matched for the comparison's own values. */
export function valueFigure(history, happened, colours, models, kind, units) {
  const { scale } = units;
  function figuresOf(point, { name, role }) {
    if (kind !== "matched") return own(point.models, name)?.[kind] ?? {};
    const value = own(point.comparisons, models.at(-1).name)?.values[role];
    return { value, interval: [value, value] };
  }
  const drawn = models.map((model) => {
    const series = seriesOf(history, (point) => figuresOf(point, model));
    return { series, runs: stretches(series, { broken: kind === "bucket" }), colour: colours[model.role] };
  });
  const linesOf = ({ point }) =>
    models.flatMap((model) => {
      const { value, count: scored } = figuresOf(point, model);
      return value == null ? [] : `${words(model.role)}: ${units.value(value)}${scored ? ` on ${count(scored)}` : ""}`;
    });
  const onePerBucket = [...new Map(drawn.flatMap(({ series }) => series.map((one) => [one.point, one]))).values()];
  const ends = drawn.flatMap(({ series }) => (series.length ? settledRange(series, scale) : []));
  const settled = kind !== "bucket" && {
    range: [Math.min(...ends), Math.min(units.suffix ? 100 : Infinity, Math.max(...ends))],
  };
  return {
    traces: [
      ...drawn.map(({ runs, colour }) => band(runs, colour, scale)),
      ...drawn.flatMap(({ runs, colour }) => [line(runs, colour, scale), dots(runs, colour, scale)]),
      tooltips(onePerBucket, scale, linesOf),
    ],
    layout: layoutOf(history, happened, colours, { ticksuffix: units.suffix, exponentformat: "none", ...settled }),
  };
}

/** Only the buckets of a series: a young challenger would be lost at the end of its baseline's past. */
const during = (history, series) => ({ ...history, points: series.map(({ point }) => point) });

export const isCompared = (history, challenger) => history.points.some((point) => own(point.comparisons, challenger));

export function confidenceFigure(history, happened, colours, challenger) {
  const paired = own(history.designs, challenger) === "paired";
  const series = seriesOf(history, (point) => {
    const figures = own(point.comparisons, challenger);
    return { value: (paired ? figures?.paired_confidence : null) ?? figures?.confidence };
  });
  const yaxis = { range: [-0.03, 1.03], dtick: 0.25, tickformat: ".2f" };
  return {
    traces: [
      line(stretches(series, { broken: false }), colours.challenger, 1),
      tooltips(series, 1, ({ value }) => [`Confidence ${probability(value)}`]),
    ],
    layout: layoutOf(during(history, series), happened, colours, yaxis, [level(0.5, colours.other)]),
  };
}

export function differenceFigure(history, happened, colours, challenger, units) {
  const [{ tolerance }, { scale }] = [history, units];
  const series = seriesOf(history, (point) => {
    const figures = own(point.comparisons, challenger);
    if (!figures?.always_valid) return { value: figures?.difference.mean, interval: figures?.difference.interval };
    return { value: figures.values.challenger - figures.values.baseline, interval: figures.always_valid };
  });
  const runs = stretches(series, { broken: false });
  const zone = {
    ...level(0, colours.other),
    type: "rect",
    y0: -scale * tolerance,
    y1: scale * tolerance,
    line: { width: 0 },
    fillcolor: faded(colours.other, 0.22),
  };
  const yaxis = {
    range: settledRange(series, scale, -tolerance, tolerance),
    tickformat: "+~g",
    labelalias: { "+0": "0" },
  };
  return {
    traces: [
      band(runs, colours.challenger, scale),
      line(runs, colours.challenger, scale),
      tooltips(series, scale, ({ value, interval }) => [
        `${units.difference(value)} ${units.name} (${range(interval, units.difference)})`,
      ]),
    ],
    layout: layoutOf(during(history, series), happened, colours, yaxis, [zone, level(0, colours.other)]),
  };
}
