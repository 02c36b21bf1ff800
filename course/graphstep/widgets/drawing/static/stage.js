// The panels that show the graph. They share one camera, which the pointer pans and zooms.

import { drawCaptions, NOTED_NODES } from "./captions.js";
import { clamp, element, formatNumber, haloText, prepare, STANDARD_SIZE, typed } from "./common.js";
import { drawArrowNotes, drawArrows, drawEdges, drawHighlights, FEW_EDGES } from "./edges.js";
import { drawCrowd, drawFewNodes, drawHalos, FEW_NODES, ring } from "./nodes.js";

const SETTLE_MILLISECONDS = 120;

function decodePanel(encoded, count) {
  const bytes = typed(Uint8Array, encoded.nodes);
  const [places, sizes, flags] = [4, 5, 6].map((k) => bytes.subarray(k * count, (k + 1) * count));
  return {
    ...encoded,
    readings: new Float32Array(bytes.buffer, 0, count),
    places,
    sizes,
    flags,
    lit: typed(Uint32Array, encoded.lit),
    dashed: typed(Uint32Array, encoded.dashed),
    arrows: typed(Float32Array, encoded.arrows),
    xy: encoded.xy && typed(Float32Array, encoded.xy),
  };
}

export class Stage {
  constructor(onPick, onChange) {
    this.onPick = onPick;
    this.onChange = onChange;
    this.camera = { zoom: 1, x: 0, y: 0 };
    this.scratch = {};
    this.views = [];
    this.tip = element("div", "gs-tip");
    this.panels = element("div", "gs-panels");
    const tools = [
      ["+", "Zoom in (+)", () => this.zoomBy(1.5)],
      ["−", "Zoom out (−)", () => this.zoomBy(1 / 1.5)],
      ["⤢", "Fit the graph (F)", () => this.fit()],
    ].map(([text, title, onclick]) => Object.assign(element("button", "", text), { title, onclick, tabIndex: -1 }));
    this.root = element("div", "gs-stage", this.panels, element("div", "gs-tools", ...tools), this.tip);
  }

  setGeometry(geometry) {
    this.geometry = geometry;
    this.xy = typed(Float32Array, geometry.xy);
    this.edges = typed(Uint32Array, geometry.edges);
    this.reach = [0, 1].map((axis) => this.xy.reduce((most, v, i) => (i % 2 === axis ? Math.max(most, Math.abs(v)) : most), 1e-6));
    this.backdrop = this.selection = null;
    const count = geometry.names.length;
    this.root.hidden = count === 0;
    this.root.dataset.size = count <= 12 ? "small" : count <= 60 ? "medium" : "large";
  }

  setScene(scene, theme) {
    Object.assign(this, { scene, theme, backdrop: null });
    if (this.views.length !== scene.titles.length) {
      this.views = scene.titles.map(() => ({ canvas: element("canvas", "gs-graph"), title: element("div", "gs-title") }));
      this.views.forEach((view) => this.listen(view));
      this.panels.replaceChildren(...this.views.map((view) => element("div", "gs-panel", view.canvas, view.title)));
    }
    this.views.forEach((view, i) => (view.title.textContent = scene.titles[i]));
  }

  fit() {
    this.camera = { zoom: 1, x: 0, y: 0 };
    this.onChange();
  }

  zoomBy(factor, x = 0, y = 0) {
    const camera = this.camera, zoom = clamp(camera.zoom * factor, 0.5, 200), change = zoom / camera.zoom;
    this.camera = { zoom, x: x + (camera.x - x) * change, y: y + (camera.y - y) * change };
    this.onChange();
  }

  listen(view) {
    const { canvas } = view;
    let drag = null;
    canvas.onpointerdown = (event) => {
      if (event.button !== 0) return;
      drag = { x: event.clientX, y: event.clientY, camera: this.camera, moved: false };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (!drag) return this.hover(view, event);
      const dx = event.clientX - drag.x, dy = event.clientY - drag.y;
      drag.moved ||= Math.hypot(dx, dy) > 4;
      if (!drag.moved) return;
      this.camera = { ...drag.camera, x: drag.camera.x + dx, y: drag.camera.y + dy };
      this.tip.textContent = "";
      this.onChange();
    };
    canvas.onpointerup = (event) => {
      if (drag && !drag.moved) this.onPick(this.nodeAt(view, event));
      drag = null;
    };
    canvas.onpointercancel = () => (drag = null);
    canvas.onpointerleave = () => (this.tip.textContent = "");
    canvas.onwheel = (event) => {
      // Until the picture is clicked, the wheel goes on scrolling the notebook.
      if (!event.ctrlKey && !canvas.closest(".gs-canvas:focus-within")) return;
      event.preventDefault();
      const factor = Math.exp(-clamp(event.deltaY, -120, 120) / 350);
      this.zoomBy(factor, event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2);
    };
    // Lets a script find a node on screen, as a person does by eye.
    canvas.locate = (name) => {
      const row = this.geometry.names.indexOf(name);
      return { x: view.at.x[row], y: view.at.y[row] };
    };
  }

  nodeAt({ at, rows }, { offsetX, offsetY }) {
    let [found, nearest] = [-1, Infinity];
    for (const row of rows ?? []) {
      const distance = Math.hypot(at.x[row] - offsetX, at.y[row] - offsetY);
      if (distance < nearest && distance <= at.radius[row] + 4) [found, nearest] = [row, distance];
    }
    return found;
  }

  hover(view, event) {
    const row = this.nodeAt(view, event), box = this.root.getBoundingClientRect();
    view.canvas.style.cursor = row < 0 ? "" : "pointer";
    const note = row < 0 ? "" : this.noteOf(view.panel, row, 4);
    this.tip.textContent = row < 0 ? "" : [this.geometry.names[row], note].filter(Boolean).join(": ");
    this.tip.style.left = `${clamp(event.clientX - box.left + 12, 0, box.width - this.tip.offsetWidth)}px`;
    this.tip.style.top = `${event.clientY - box.top - 30}px`;
  }

  noteOf(panel, row, digits) {
    const { names, neutral } = this.scene.legend, reading = panel.readings[row];
    if (panel.notes) return panel.notes[row];
    if (names && reading < 0) return neutral;
    return names?.[reading] ?? (Number.isNaN(reading) ? "" : formatNumber(reading, digits));
  }

  project(panel, width, height) {
    const { names, spacing, namesInside } = this.geometry, { zoom } = this.camera, count = names.length;
    const margin = count <= NOTED_NODES ? 50 : count <= 300 ? 30 : 12;
    const room = [(width / 2 - margin) / this.reach[0], (height / 2 - margin) / this.reach[1]];
    const fitted = Math.min(...room, panel.xy ? Infinity : 170 / spacing);
    // A small drawing may stretch a little to use its panel; an embedding must keep its shape.
    const stretch = room.map((most) => (panel.xy || count > 300 ? fitted : Math.min(most, fitted * 1.3, 170 / spacing)));
    const standard = clamp((panel.xy ? 0.21 : count > 16 ? 0.36 : 0.42) * spacing * fitted, count > 8000 ? 1 : count > 300 ? 2.1 : 3, panel.xy ? 12 : 19);
    const shrunk = namesInside ? standard : Math.max(0.58 * standard, Math.min(standard, 4));
    const at = { standard: Math.min(shrunk * zoom ** 0.7, namesInside ? 22 : 13), namesInside };
    for (const part of ["x", "y", "radius"]) at[part] = new Float32Array(count);
    at.shows = (row) => at.x[row] > -30 && at.x[row] < width + 30 && at.y[row] > -30 && at.y[row] < height + 30;
    const xy = panel.xy ?? this.xy;
    for (let row = 0; row < count; row++) {
      at.x[row] = width / 2 + this.camera.x + xy[2 * row] * stretch[0] * zoom;
      at.y[row] = height / 2 + this.camera.y - xy[2 * row + 1] * stretch[1] * zoom;
      at.radius[row] = Math.min((at.standard * panel.sizes[row]) / STANDARD_SIZE, 34);
    }
    return at;
  }

  // Many edges are drawn once and kept. While the camera moves, the old picture is stretched.
  drawBackdrop(context, at, width, height) {
    const { camera, theme, edges, geometry } = this;
    if (this.backdrop?.width !== width || this.backdrop.height !== height) {
      const canvas = document.createElement("canvas");
      drawEdges(prepare(canvas, width, height), theme, at, edges, geometry.directed, camera.zoom);
      this.backdrop = { canvas, camera, width, height };
    }
    const old = this.backdrop.camera, scale = camera.zoom / old.zoom;
    const left = width / 2 + camera.x - (width / 2 + old.x) * scale;
    const top = height / 2 + camera.y - (height / 2 + old.y) * scale;
    context.drawImage(this.backdrop.canvas, left, top, width * scale, height * scale);
    if (old === camera) return;
    clearTimeout(this.settling);
    this.settling = setTimeout(() => {
      this.backdrop = null;
      this.onChange();
    }, SETTLE_MILLISECONDS);
  }

  edgesOf(row) {
    if (this.selection?.row !== row) {
      const touches = (_, i) => this.edges[i] === row || this.edges[i ^ 1] === row;
      this.selection = { row, edges: row < 0 ? [] : this.edges.filter(touches) };
    }
    return this.selection.edges;
  }

  draw(frame, selected, progress) {
    const { theme, geometry } = this, count = geometry.names.length;
    const [width, height] = [this.views[0].canvas.clientWidth, this.views[0].canvas.clientHeight];
    if (!width || !count) return;
    this.views.forEach((view, i) => {
      const context = prepare(view.canvas, width, height);
      view.rows = null;
      if (!frame.panels[i]) {
        Object.assign(context, { font: `13px ${theme.font}`, textAlign: "center" });
        return haloText(context, theme, `Nothing to compare at this ${this.scene.unit}`, width / 2, height / 2, theme.faint);
      }
      const panel = (view.panel = decodePanel(frame.panels[i], count));
      const at = (view.at = this.project(panel, width, height));
      const rows = (view.rows = smallestFirst(panel.sizes, at.shows));
      if (this.edges.length <= 2 * FEW_EDGES) drawEdges(context, theme, at, this.edges, geometry.directed, this.camera.zoom);
      else if (!panel.xy) this.drawBackdrop(context, at, width, height);
      drawHighlights(context, theme, at, panel, this.edgesOf(selected));
      drawHalos(context, theme, at, panel, rows);
      drawArrows(context, theme, at, panel, selected, progress);
      if (rows.length <= FEW_NODES) drawFewNodes(context, theme, at, panel, rows, geometry.names);
      else drawCrowd(context, theme, at, panel, rows, this.scratch);
      if (selected >= 0 && selected < count) {
        context.setLineDash([3, 2.5]);
        ring(context, at, selected, panel.flags[selected] ? 7 : 4, 1.3, theme.ink);
        context.setLineDash([]);
      }
      drawArrowNotes(context, theme, at, panel);
      const named = this.scene.legend.names?.length && !panel.notes;
      const noteOf = named ? null : (row) => this.noteOf(panel, row, 3);
      drawCaptions(context, theme, at, panel, rows, { names: geometry.names, noteOf, selected });
    });
  }
}

// Large nodes are drawn last, so that a crowd cannot bury them.
function smallestFirst(sizes, shows) {
  const bySize = Array.from({ length: 256 }, () => []);
  for (let row = 0; row < sizes.length; row++) if (shows(row)) bySize[sizes[row]].push(row);
  return [].concat(...bySize);
}
