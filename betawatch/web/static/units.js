// A metric's figures as text: a share in percent and points, and any other in its own units.

import { NONE, percent, points, significant } from "./format.js";

const plain = (value, digits) =>
  significant(Math.abs(value), Math.max(digits, Math.ceil(Math.log10(Math.abs(value) + 1))));

const SHARE = { scale: 100, suffix: "%", name: "points", value: percent, difference: points };

const OWN = {
  scale: 1,
  suffix: "",
  name: "",
  value: (value) => (value == null ? NONE : (value < 0 ? "−" : "") + plain(value, 4)),
  difference: (value) => (Math.abs(value) < 1e-12 ? "0" : (value < 0 ? "−" : "+") + plain(value, 3)),
};

export const unitsOf = (metric) => (metric.percent ? SHARE : OWN);

export function toleranceOf(metric) {
  const { scale, name } = unitsOf(metric);
  const size = significant(scale * metric.tolerance, 3);
  return `${size} ${size === "1" ? name.replace(/s$/, "") : name}`.trim();
}
