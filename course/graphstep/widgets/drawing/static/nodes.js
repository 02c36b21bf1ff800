// Nodes, their marks and their names. `rows` lists the nodes in view, in drawing order.

import { channels, clamp, FOCUS, RINGED, TAU, WRONG } from "./common.js";

export const FEW_NODES = 700;

export function disc(context, x, y, radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, TAU);
}

export function ring(context, at, row, gap, width, colour) {
  disc(context, at.x[row], at.y[row], at.radius[row] + gap);
  Object.assign(context, { lineWidth: width, strokeStyle: colour });
  context.stroke();
}

// Also leaves the context ready to write the name.
export function namedInside(context, theme, at, row, name) {
  if (!at.namesInside || !at.holdsNames || at.radius[row] < 5) return false;
  const size = clamp(at.radius[row] * 0.98, 8.5, 14);
  Object.assign(context, { font: `500 ${size.toFixed(1)}px ${theme.font}`, textAlign: "center", textBaseline: "middle" });
  return context.measureText(name).width <= 2 * at.radius[row] + 1;
}

export function drawFewNodes(context, theme, at, panel, rows, names) {
  const width = clamp(at.standard / 6, 1, 2.4);
  for (const row of rows) {
    const flags = panel.flags[row];
    disc(context, at.x[row], at.y[row], at.radius[row]);
    context.fillStyle = theme.palette[panel.places[row]] ?? theme.paper;
    context.fill();
    if (flags & RINGED) ring(context, at, row, 0, width + 0.4, theme.ink);
    else ring(context, at, row, 0, at.standard > 4 ? 1 : 0.7, at.standard > 8 ? theme.edge : theme.faint);
    if (flags & WRONG) ring(context, at, row, width + 0.6, width, theme.alarm);
    if (namedInside(context, theme, at, row, names[row])) {
      const [red, green, blue] = theme.channels[panel.places[row]] ?? (theme.dark ? [0, 0, 0] : [255, 255, 255]);
      context.fillStyle = 0.3 * red + 0.59 * green + 0.11 * blue < 140 ? "#ffffff" : "#14181d";
      context.fillText(names[row], at.x[row], at.y[row] + 0.5);
    }
  }
}

// Thousands of canvas paths are too slow to play, so a crowd is painted straight into pixels.
export function drawCrowd(context, theme, at, panel, rows, scratch) {
  const { width, height } = context.canvas, ratio = window.devicePixelRatio || 1;
  if (scratch.image?.width !== width || scratch.image.height !== height) {
    scratch.image = new ImageData(width, height);
    scratch.canvas = new OffscreenCanvas(width, height);
  }
  const pixels = scratch.image.data.fill(0);
  const paint = (row, rim, outer) => {
    const x = at.x[row] * ratio, y = at.y[row] * ratio, radius = (at.radius[row] + rim) * ratio + 0.5;
    const inner = theme.channels[panel.places[row]] ?? missing, rimWidth = rim * ratio;
    const bottom = Math.min(height - 1, y + radius), left = Math.max(0, Math.ceil(x - radius - 0.5)), right = Math.min(width - 1, x + radius - 0.5);
    for (let v = Math.max(0, Math.ceil(y - radius - 0.5)); v <= bottom; v++) {
      for (let u = left; u <= right; u++) {
        const dx = u + 0.5 - x, dy = v + 0.5 - y, depth = radius - Math.sqrt(dx * dx + dy * dy);
        if (depth <= 0) continue;
        const i = 4 * (v * width + u), cover = Math.min(depth, 1), filled = clamp(depth - rimWidth, 0, 1) / cover;
        const alpha = cover + (pixels[i + 3] / 255) * (1 - cover), share = cover / alpha;
        for (let k = 0; k < 3; k++) pixels[i + k] += (outer[k] + (inner[k] - outer[k]) * filled - pixels[i + k]) * share;
        pixels[i + 3] = 255 * alpha;
      }
    }
  };
  const [ink, alarm, edge] = [theme.dark ? "#ffffff" : "#111111", theme.alarm, theme.dark ? "#111111" : "#5f6670"].map(channels);
  const missing = channels(theme.dark ? "#444950" : "#d8dbdf");
  const marked = rows.filter((row) => panel.flags[row] & (RINGED | WRONG));
  for (const row of rows) paint(row, at.radius[row] > 1.4 ? 0.5 : 0, edge);
  for (const row of marked) paint(row, marked.length > FEW_NODES ? 0.5 : 1.1, panel.flags[row] & WRONG ? alarm : ink);
  scratch.canvas.getContext("2d").putImageData(scratch.image, 0, 0);
  context.drawImage(scratch.canvas, 0, 0, width / ratio, height / ratio);
}

export function drawHalos(context, theme, at, panel, rows) {
  const focused = rows.filter((row) => panel.flags[row] & FOCUS);
  const reach = focused.length > 30 ? clamp(at.standard / 2, 1, 7) : 7;
  Object.assign(context, { fillStyle: theme.accent, globalAlpha: 0.42 });
  for (const row of focused.slice(0, 3000)) {
    disc(context, at.x[row], at.y[row], at.radius[row] + reach);
    context.fill();
  }
  context.globalAlpha = 1;
}
