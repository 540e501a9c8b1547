// The posterior density of each model's accuracy.

import { percent, range, toldApart } from "../format.js";
import { betaCurve } from "./density.js";
import { faded, plotText } from "./plot.js";

/** `models` are `{name, role, ...figures}`, where the role is baseline, challenger or other. */
export function posteriorFigure(models, colours, width) {
  const curves = models.map((model) => ({ model, ...betaCurve(model.alpha, model.beta) }));
  const texts = toldApart(models.map(({ name }) => name));
  const chief = curves.filter(({ model }) => model.role !== "other");
  // The axes fit the two models in question: one far-off or very certain model would flatten them.
  const framed = chief.length ? chief : curves;
  const [low, high] = [Math.min(...framed.map(({ x }) => x[0])), Math.max(...framed.map(({ x }) => x.at(-1)))];
  const top = Math.max(...framed.map(({ y }) => Math.max(...y)));
  const pad = (high - low) * 0.05;
  const labelWidth = 64 + 10 * Math.max(0, -Math.log10(100 * (high - low))); // a narrower range needs more digits
  return {
    traces: [...curves.filter((curve) => !chief.includes(curve)), ...chief].map((curve) =>
      trace(curve, colours, texts),
    ),
    layout: {
      hovermode: "closest",
      xaxis: {
        ticksuffix: "%",
        nticks: Math.max(2, Math.floor(width / labelWidth)),
        range: [100 * Math.max(0, low - pad), 100 * Math.min(1, high + pad)],
      },
      yaxis: { visible: false, range: [0, top * 1.05] },
      margin: { l: 20, r: 20, t: 8, b: 24 },
    },
  };
}

function trace({ model, x, y }, colours, texts) {
  const other = model.role === "other";
  return {
    x: x.map((value) => 100 * value),
    y,
    mode: "lines",
    line: { color: colours[model.role], width: other ? 1 : 2, simplify: false },
    opacity: other ? Math.max(0.3, 1 - texts.size / 50) : 1,
    fill: other ? "none" : "tozeroy",
    fillcolor: faded(colours[model.role], 0.16),
    hoverinfo: "text",
    hovertext: plotText(texts.get(model.name), `${percent(model.mean)} (${range(model.interval, percent)})`),
  };
}
