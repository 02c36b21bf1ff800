// Metrics against the step. Those that end in the same word, such as accuracies, share a chart.

import { element, formatNumber, prepare } from "./common.js";
import { disc } from "./nodes.js";

const DASHES = [[], [5, 3], [1.5, 2.5]];
const lineColour = (theme, i) => [theme.line, "#e69f00", "#009e73", "#cc79a7"][i % 4];

export class Charts {
  constructor(onSeek) {
    this.onSeek = onSeek;
    this.root = element("div", "gs-charts");
    this.charts = [];
  }

  setFrames(frames, { logMetrics: log, unit }) {
    const names = [...new Set(frames.flatMap((frame) => Object.keys(frame.metrics)))];
    Object.assign(this, { frames, log, unit });
    if (String(names) === this.names) return;
    this.names = String(names);
    const groups = Map.groupBy(names, (name) => name.split(/[ _]/).at(-1));
    this.charts = [...groups.values()].map((group) => {
      const canvas = Object.assign(element("canvas", "gs-chart"), { role: "img", ariaLabel: `A curve of ${group.join(", ")} at each ${unit}` });
      canvas.onpointerdown = canvas.onpointermove = (event) => event.buttons === 1 && this.seek(event);
      return { names: group, canvas, heading: element("div", "gs-heading") };
    });
    this.root.style.flexGrow = this.charts.length;
    this.root.dataset.count = this.charts.length;
    this.root.replaceChildren(...this.charts.map((chart) => element("div", "", chart.heading, chart.canvas)));
  }

  seek({ offsetX }) {
    const gaps = this.frames.map((frame) => Math.abs(this.toX(frame.step) - offsetX));
    this.onSeek(gaps.indexOf(Math.min(...gaps)));
  }

  draw(theme, current) {
    for (const { names, canvas } of this.charts) if (canvas.clientWidth) this.plot(theme, canvas, names, current);
  }

  label(theme, current) {
    for (const { names, heading } of this.charts) {
      heading.replaceChildren(
        ...names.map((name, i) => {
          const value = current.metrics[name];
          const reading = element("b", "", value === undefined ? "" : formatNumber(value ?? NaN));
          if (names.length > 1) reading.style.borderBottom = `2px ${["solid", "dashed", "dotted"][i % 3]} ${lineColour(theme, i)}`;
          return element("span", "", `${name} `, reading);
        }),
      );
    }
  }

  readings() {
    return this.charts.flatMap(({ heading }) => Array.from(heading.children, (reading) => reading.textContent));
  }

  plot(theme, canvas, names, current) {
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    const context = prepare(canvas, width, height);
    const usable = (value) => typeof value === "number" && (!this.log || value > 0);
    const series = names.map((name) => this.frames.filter((frame) => usable(frame.metrics[name])).map((frame) => [frame.step, frame.metrics[name]]));
    const values = series.flat().map(([, value]) => value);
    if (!values.length) return;
    const warp = this.log ? Math.log10 : (value) => value;
    const [low, high, end] = [Math.min(...values), Math.max(...values), this.frames.at(-1).step];
    const [left, right, top, bottom] = [46, width - 8, 7, height - 17];
    const toX = (this.toX = (step) => left + ((right - left) * step) / (end || 1));
    const toY = (value) => bottom - (bottom - top) * (high > low ? (warp(value) - warp(low)) / (warp(high) - warp(low)) : 0.5);
    const line = (points, style) => {
      context.beginPath();
      points.forEach(([x, y]) => context.lineTo(x, y));
      Object.assign(context, style).stroke();
    };
    Object.assign(context, { font: `10px ${theme.font}`, fillStyle: theme.faint, textBaseline: "middle", textAlign: "right" });
    for (const value of new Set([low, high])) {
      line([[left, toY(value)], [right, toY(value)]], { strokeStyle: theme.rule, lineWidth: 1 });
      context.fillText(formatNumber(value, value >= 10 ? 3 : 2), left - 5, toY(value));
    }
    context.fillText(end, right, height - 6);
    context.textAlign = "center";
    context.fillText(0, left, height - 6);
    context.fillText(this.unit, (left + right) / 2, height - 6);
    if (this.log) context.fillText("log", left - 16, (top + bottom) / 2);
    line([[toX(current.step), top], [toX(current.step), bottom]], { strokeStyle: theme.edge, lineWidth: 1 });
    series.forEach((points, i) => {
      context.setLineDash(DASHES[i % DASHES.length]);
      line(points.map(([step, value]) => [toX(step), toY(value)]), { strokeStyle: lineColour(theme, i), lineWidth: 1.8, lineJoin: "round" });
      context.setLineDash([]);
      if (!usable(current.metrics[names[i]])) return;
      disc(context, toX(current.step), toY(current.metrics[names[i]]), 3.5);
      Object.assign(context, { fillStyle: lineColour(theme, i) }).fill();
    });
  }
}
