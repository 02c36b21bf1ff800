// From the layout to the screen. A camera holds a zoom and the point of the layout at its centre;
// an empty one fits whatever is shown.

import { clamp, STANDARD_SIZE } from "./common.js";
import { NOTED_NODES } from "./captions.js";

export function bounds(xy, rows) {
  const [low, high] = [[Infinity, Infinity], [-Infinity, -Infinity]];
  for (const row of rows) {
    for (let axis = 0; axis < 2; axis++) {
      low[axis] = Math.min(low[axis], xy[2 * row + axis]);
      high[axis] = Math.max(high[axis], xy[2 * row + axis]);
    }
  }
  return { x: (low[0] + high[0]) / 2, y: (low[1] + high[1]) / 2, reach: [0, 1].map((axis) => Math.max((high[axis] - low[axis]) / 2, 1e-6)) };
}

// Each node's place and radius. `only` is the set of rows to show, if not all are shown.
export function project({ names, spacing, namesInside }, xy, panel, { whole, fitted, only }, camera, width, height) {
  const { x = fitted.x, y = fitted.y, zoom = 1 } = camera, count = names.length, shown = only?.size ?? count;
  const margin = Math.min(shown <= NOTED_NODES ? 50 : shown <= 300 ? 28 : 14, height / 6, width / 6);
  const roomFor = ({ reach }) => [(width / 2 - margin) / reach[0], (height / 2 - margin) / reach[1]];
  const closest = panel.xy ? 1e6 : 170 / spacing;
  const [unit, scale] = [whole, fitted].map((box) => Math.min(...roomFor(box), closest));
  // A small drawing may stretch to use its panel; an embedding must keep its shape.
  const stretch = roomFor(fitted).map((most) => zoom * (panel.xy ? scale : Math.min(most, scale * (shown > 300 ? 1.25 : 1.8), closest)));
  const smallest = shown > 8000 ? 1 : shown > 1500 ? 2 : shown > 150 ? 2.8 : 4;
  const standard = clamp((panel.xy ? 0.21 : count > 16 ? 0.36 : 0.42) * spacing * unit, smallest, panel.xy ? 12 : 19);
  const shrunk = namesInside ? standard : Math.max(0.58 * standard, Math.min(standard, 4));
  const at = { standard: Math.min(shrunk * zoom ** 0.55, namesInside ? 22 : 13), namesInside, width, height, stretch, camera: { x, y, zoom } };
  for (const part of ["x", "y", "radius"]) at[part] = new Float32Array(count);
  at.shows = (row, past = 30) => at.x[row] > -past && at.x[row] < width + past && at.y[row] > -past && at.y[row] < height + past && (!only || only.has(row));
  for (let row = 0; row < count; row++) {
    at.x[row] = width / 2 + (xy[2 * row] - x) * stretch[0];
    at.y[row] = height / 2 - (xy[2 * row + 1] - y) * stretch[1];
    at.radius[row] = Math.min((at.standard * panel.sizes[row]) / STANDARD_SIZE, count > 60 ? 18 : 34);
  }
  return at;
}

// The camera after the picture moves by (dx, dy) pixels.
export const panned = ({ camera, stretch }, dx, dy) => ({ ...camera, x: camera.x - dx / stretch[0], y: camera.y + dy / stretch[1] });

// The camera after zooming about a point (dx, dy) pixels from the centre.
export function zoomed(at, camera, factor, dx, dy) {
  const now = { ...at.camera, ...camera }, zoom = clamp(now.zoom * factor, 0.5, 200);
  const shift = (at.camera.zoom / zoom - at.camera.zoom / now.zoom);
  return { ...panned({ camera: now, stretch: at.stretch }, dx * shift, dy * shift), zoom };
}
