// Differences with their intervals. They are HTML, so that they can be the rows of a table.

import { h } from "../elements.js";
import { range, significant } from "../format.js";
import { unitsOf } from "../units.js";

/** Better is always to the right, so the scale of a metric of which less is better runs backwards. */
function scaleOf(low, high, metric) {
  const share = (value) => (metric.better === "lower" ? high - value : value - low) / (high - low);
  return { low, high, tolerance: metric.tolerance, units: unitsOf(metric), at: (value) => 100 * share(value) };
}

/**
 * A scale that holds zero, the tolerance and the rows' differences (`{mean, interval}`). A few very wide intervals
 * would squeeze all the others, so they may run off its ends. What is surely not zero always has its mean on it.
 */
export function scaleFor(differences, metric) {
  const widthOf = ({ interval: [low, high] }) => high - low;
  const usual = differences.map(widthOf).sort((a, b) => a - b)[Math.floor(differences.length / 2)];
  const isSure = ({ interval: [low, high] }) => low * high > 0;
  const ends = differences.flatMap((one) => (widthOf(one) <= 4 * usual ? one.interval : isSure(one) ? one.mean : []));
  const [least, most] = [Math.min(-metric.tolerance, ...ends), Math.max(metric.tolerance, ...ends)];
  const pad = (most - least || 0.01) * 0.08;
  return scaleOf(least - pad, most + pad, metric);
}

/** A scale for one difference, with zero in its middle. */
export function scaleAround(difference, metric) {
  const { mean, interval } = difference ?? { mean: 0, interval: [] };
  const furthest = Math.min(
    Math.max(0, ...interval.map(Math.abs)),
    2 * Math.abs(mean) + (8 * metric.tolerance || Infinity),
  );
  const reach = 1.1 * Math.max(furthest, Math.abs(mean), 3 * metric.tolerance) || 1;
  return scaleOf(-reach, reach, metric);
}

const placesOf = (scale, values) => values.map(scale.at).sort((a, b) => a - b);

function span(scale, values) {
  const [left, right] = placesOf(scale, values).map((place) => Math.min(100, Math.max(0, place)));
  return { left: `${left}%`, width: `${right - left}%` };
}

export function intervalBar(scale, difference, tone) {
  const { mean, interval } = difference ?? {};
  const [left, right] = difference ? placesOf(scale, interval) : [];
  const label = difference && `${range(interval, scale.units.difference)} ${scale.units.name}`;
  return h(
    "div.interval",
    { class: tone, role: difference && "img", "aria-label": label, title: label },
    h("span.zone", { style: span(scale, [-scale.tolerance, scale.tolerance]) }),
    h("span.zero", { style: { left: `${scale.at(0)}%` } }),
    difference &&
      h("span.whisker", { class: { "cut-low": left < 0, "cut-high": right > 100 }, style: span(scale, interval) }),
    mean >= scale.low && mean <= scale.high && h("span.dot", { style: { left: `${scale.at(mean)}%` } }),
  );
}

export function intervalAxis(scale) {
  const rough = (scale.high - scale.low) / 6;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => factor * unit >= rough);
  const ticks = [];
  for (let n = Math.ceil(scale.low / step); n * step <= scale.high; n++) ticks.push(n);
  const label = (value) =>
    (value > 0 ? "+" : value < 0 ? "−" : "") + significant(Math.abs(scale.units.scale * value), 3);
  return h(
    "div.axis",
    { "aria-hidden": true },
    ticks.map((n) =>
      h("span", { class: n % 2 !== 0 && "odd", style: { left: `${scale.at(n * step)}%` } }, label(n * step)),
    ),
  );
}
