// Plotly's charts, dressed in the page's colours.

import { h } from "../elements.js";
import { loadPlotly } from "./library.js";

const CONFIG = { displayModeBar: false, showTips: false, typesetMath: false };
const COLOURS = ["text", "muted", "line", "card", "baseline", "challenger", "other", "good", "bad", "warn", "info"];
const dark = matchMedia("(prefers-color-scheme: dark)");
const charts = new Map(); // by element: what it was last drawn from
const resizes = new ResizeObserver((entries) => entries.forEach(({ target }) => charts.get(target)?.redraw()));
let turn = Promise.resolve();

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Plotly reads tags, entities and %{templates} in any text. This gives it lines that it shows as they are. */
export const plotText = (...lines) =>
  lines.map((line) => line.replace(/[&<>%$]/g, (mark) => `&#${mark.charCodeAt(0)};`)).join("<br>");

/** Its middle is cut, since names often differ only at their ends. */
export function shortened(text, most) {
  const letters = [...text];
  return letters.length > most ? [...letters.slice(0, most / 2), "…", ...letters.slice(-most / 2)].join("") : text;
}

/** A colour written #rrggbb, made translucent. */
export const faded = (colour, opacity) =>
  `rgba(${[1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16))},${opacity})`;

/** `figure(colours, width)` gives `{traces, layout}`. It is called again only when one of `inputs` has changed. */
export function chart(label, inputs, figure) {
  function draw({ el: element }) {
    const now = [...inputs, dark.matches];
    if (charts.get(element)?.inputs.every((input, index) => input === now[index])) return;
    const known = charts.has(element);
    charts.set(element, { inputs: now, redraw: () => plot(element, figure) });
    if (known) plot(element, figure);
    else resizes.observe(element); // which draws it, once it has a size
  }
  return h("div.chart", {
    role: "img",
    "aria-label": label,
    onVnodeMounted: draw,
    onVnodeUpdated: draw,
    onVnodeUnmounted: drop,
  });
}

function drop({ el: element }) {
  charts.delete(element);
  resizes.unobserve(element);
  window.Plotly?.purge(element);
}

async function plot(element, figure) {
  const Plotly = await loadPlotly();
  await (turn = turn.then(() => pause(0))); // one chart at a time, so that a click gets in between
  if (!element.isConnected) return;
  const style = getComputedStyle(element);
  const colours = Object.fromEntries(COLOURS.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]));
  const { traces, layout } = figure(colours, element.clientWidth);
  const font = { family: style.fontFamily, size: 12, color: colours.muted };
  const axis = {
    fixedrange: true,
    zeroline: false,
    automargin: true,
    gridcolor: colours.line,
    linecolor: colours.line,
  };
  const dressed = {
    width: element.clientWidth,
    height: element.clientHeight,
    margin: { l: 8, r: 8, t: 26, b: 24 },
    paper_bgcolor: colours.card,
    plot_bgcolor: colours.card,
    font,
    showlegend: false,
    dragmode: false,
    hoverlabel: {
      bgcolor: colours.card,
      bordercolor: colours.other,
      align: "left",
      font: { ...font, color: colours.text },
    },
    ...layout,
    xaxis: {
      ...axis,
      showgrid: false,
      showline: true,
      tickangle: 0,
      ticks: "outside",
      tickcolor: colours.line,
      ...layout.xaxis,
    },
    yaxis: { ...axis, nticks: 6, ticklabelstandoff: 6, ...layout.yaxis },
  };
  await Plotly.react(element, traces, dressed, CONFIG);
}
