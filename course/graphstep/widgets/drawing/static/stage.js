// The panels that show the graph. They share one camera, which the pointer pans and zooms.

import { bounds, panned, project, zoomed } from "./camera.js";
import { Captions } from "./captions.js";
import { button, clamp, element, formatNumber, haloText, NAMED, prepare, typed } from "./common.js";
import { drawArrows, drawEdges, drawHighlights, FEW_EDGES } from "./edges.js";
import { drawCrowd, drawFewNodes, drawHalos, FEW_NODES, ring } from "./nodes.js";

const SETTLE_MILLISECONDS = 120;
const BACKDROP_OPACITY = 0.5; // the darkest that many edges can get, however they pile up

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
  constructor(onPick, onChange, onSettle) {
    Object.assign(this, { onPick, onChange, onSettle, camera: {}, scratch: {}, views: [] });
    this.tip = element("div", "gs-tip");
    this.panels = Object.assign(element("div", "gs-panels"), { tabIndex: 0, role: "application" });
    const tools = [
      button("+", "Zoom in (+)", () => this.zoomBy(1.5)),
      button("−", "Zoom out (−)", () => this.zoomBy(1 / 1.5)),
      button("⤢", "Fit the graph (F)", () => this.fit()),
    ].map((tool) => Object.assign(tool, { tabIndex: -1 }));
    this.root = element("div", "gs-stage", this.panels, element("div", "gs-tools", ...tools), this.tip);
  }

  setGeometry(geometry) {
    this.geometry = geometry;
    this.xy = typed(Float32Array, geometry.xy);
    this.edges = typed(Uint32Array, geometry.edges);
    this.whole = bounds(this.xy, geometry.byDegree);
    this.backdrop = this.neighbourhood = null;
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
      this.pointer = null;
    }
    this.views.forEach((view, i) => (view.title.textContent = scene.titles[i]));
  }

  setCamera(camera) {
    if (camera !== this.reported) Object.assign(this, { camera, backdrop: null });
  }

  // Once the camera rests, the edges are drawn afresh and Python learns what is in view.
  move(camera) {
    this.camera = camera;
    clearTimeout(this.settling);
    this.settling = setTimeout(() => {
      const { stretch, width, height } = this.views[0].at;
      const reach = camera.zoom ? { reach: [width / 2 / stretch[0], height / 2 / stretch[1]] } : {};
      this.backdrop = null;
      this.onSettle((this.reported = { ...camera, ...reach }));
      this.onChange();
    }, SETTLE_MILLISECONDS);
    this.onChange();
  }

  fit() {
    if (this.views[0].at) this.move({});
  }

  zoomBy(factor, dx = 0, dy = 0) {
    if (this.views[0].at) this.move(zoomed(this.views[0].at, this.camera, factor, dx, dy));
  }

  closeUp(row) {
    const xy = this.views[0].panel.xy ?? this.xy;
    return { x: xy[2 * row], y: xy[2 * row + 1], zoom: Math.max(this.camera.zoom ?? 0, this.geometry.closeUp) };
  }

  listen(view) {
    const { canvas } = view;
    let drag = null;
    const point = (event) => {
      this.pointer = event && { view, x: event.offsetX, y: event.offsetY };
      this.showTip();
    };
    canvas.onpointerdown = (event) => {
      if (event.button !== 0 || !view.rows) return;
      drag = { x: event.clientX, y: event.clientY, at: view.at, moved: false };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (!drag) return point(event);
      const dx = event.clientX - drag.x, dy = event.clientY - drag.y;
      drag.moved ||= Math.hypot(dx, dy) > 4;
      if (!drag.moved) return;
      point(null);
      this.move(panned(drag.at, dx, dy));
    };
    canvas.onpointerup = (event) => {
      if (drag && !drag.moved) this.onPick(nodeAt(view, event.offsetX, event.offsetY));
      drag = null;
    };
    canvas.onpointercancel = () => (drag = null);
    canvas.onpointerleave = () => point(null);
    canvas.onwheel = (event) => {
      // Until the picture is clicked, the wheel goes on scrolling the notebook.
      if (!event.ctrlKey && !this.panels.matches(":focus")) return;
      event.preventDefault();
      const factor = Math.exp(-clamp(event.deltaY, -120, 120) / 350);
      this.zoomBy(factor, event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2);
    };
    // These let a script find a node, and read the text, as a person does by eye.
    canvas.locate = (name) => {
      const row = this.geometry.names.indexOf(name);
      return view.at.shows(row, 0) ? { x: view.at.x[row], y: view.at.y[row] } : null;
    };
    canvas.captions = () => view.captions.written;
  }

  showTip() {
    const { view, x, y } = this.pointer ?? {}, row = view ? nodeAt(view, x, y) : -1;
    if (view) view.canvas.style.cursor = row < 0 ? "" : "pointer";
    this.tip.textContent = row < 0 ? "" : [this.geometry.names[row], this.noteOf(view.panel, row, 4)].filter(Boolean).join(": ");
    if (row < 0) return;
    const left = view.canvas.parentElement.offsetLeft + x + 12;
    Object.assign(this.tip.style, { left: `${clamp(left, 0, this.root.clientWidth - this.tip.offsetWidth)}px`, top: `${y - 30}px` });
  }

  noteOf(panel, row, digits) {
    const { names, neutral } = this.scene.legend, reading = panel.readings[row];
    if (panel.notes?.[row]) return panel.notes[row];
    if (names && reading < 0) return neutral;
    return names?.[reading] ?? (Number.isNaN(reading) ? "" : formatNumber(reading, digits));
  }

  // A node's value in each panel, in words.
  readingOf(row) {
    const readings = this.views.filter((view) => view.rows).map(({ panel, title }) => `${title.textContent} ${this.noteOf(panel, row, 4)}`.trim());
    return readings.filter(Boolean).join(", ");
  }

  // Many edges are drawn once and kept. While the camera moves, the old picture is stretched.
  drawBackdrop(context, at) {
    const { width, height, camera, stretch } = at;
    if (this.backdrop?.at.width !== width || this.backdrop.at.height !== height) {
      const canvas = document.createElement("canvas");
      drawEdges(prepare(canvas, width, height), this.theme, at, this.edges, this.geometry.directed, 1 / BACKDROP_OPACITY);
      this.backdrop = { canvas, at };
    }
    const old = this.backdrop.at.camera, scale = camera.zoom / old.zoom;
    const left = (width / 2) * (1 - scale) + (old.x - camera.x) * stretch[0];
    const top = (height / 2) * (1 - scale) - (old.y - camera.y) * stretch[1];
    context.globalAlpha = BACKDROP_OPACITY;
    context.drawImage(this.backdrop.canvas, left, top, width * scale, height * scale);
    context.globalAlpha = 1;
  }

  // The nodes next to a row, the edges that touch it, and all the edges among them.
  around(row) {
    if (this.neighbourhood?.row !== row) {
      const { edges } = this, [sources, targets] = [[], []];
      for (let i = 0; row >= 0 && i < edges.length; i += 2) {
        if (edges[i] === row) targets.push(edges[i + 1]);
        if (edges[i + 1] === row) sources.push(edges[i]);
      }
      const rows = [...new Set([...sources, ...targets])], only = new Set([row, ...rows]);
      const among = row < 0 ? [] : edges.filter((end, i) => only.has(end) && only.has(edges[i ^ 1]));
      this.neighbourhood = { row, sources, targets, rows, only, among, spokes: among.filter((end, i) => end === row || among[i ^ 1] === row) };
    }
    return this.neighbourhood;
  }

  draw(frame, selected, alone, progress) {
    const { theme, geometry, whole } = this, count = geometry.names.length, around = this.around(selected);
    const [width, height] = [this.views[0].canvas.clientWidth, this.views[0].canvas.clientHeight];
    if (!width || !count) return;
    this.views.forEach((view, i) => {
      const context = prepare(view.canvas, width, height);
      view.rows = null;
      if (!frame.panels[i]) {
        Object.assign(context, { font: `13px ${theme.font}`, textAlign: "center" });
        return haloText(context, theme, `Nothing to compare at this ${this.scene.unit}`, width / 2, height / 2, theme.faint);
      }
      const panel = (view.panel = decodePanel(frame.panels[i], count)), xy = panel.xy ?? this.xy;
      const framing = alone ? { whole, fitted: bounds(xy, around.only), only: around.only } : { whole, fitted: whole };
      const at = (view.at = project(geometry, xy, panel, framing, this.camera, width, height));
      const rows = (view.rows = smallestFirst(panel.sizes, geometry.byDegree, at.shows));
      const edges = alone ? around.among : this.edges;
      if (alone || edges.length <= 2 * FEW_EDGES) drawEdges(context, theme, at, edges, geometry.directed);
      else if (!panel.xy) this.drawBackdrop(context, at);
      drawHighlights(context, theme, at, panel, around.spokes, framing.only);
      drawHalos(context, theme, at, panel, rows);
      drawArrows(context, theme, at, panel, selected, progress, framing.only);
      at.holdsNames = rows.length <= 250;
      if (rows.length <= FEW_NODES) drawFewNodes(context, theme, at, panel, rows, geometry.names);
      else drawCrowd(context, theme, at, panel, rows, this.scratch);
      if (selected >= 0) {
        context.setLineDash([3, 2.5]);
        ring(context, at, selected, panel.flags[selected] & ~NAMED ? 7 : 4, 1.5, theme.ink);
        context.setLineDash([]);
      }
      const named = this.scene.legend.names?.length && !panel.notes;
      const noteOf = named ? null : (row) => this.noteOf(panel, row, 3);
      view.captions = new Captions(context, theme, at, rows, this.scene.titles[i].length * 7.5 + 12);
      view.captions.arrows(panel);
      view.captions.names(panel, { names: geometry.labels ?? geometry.names, noteOf, selected });
    });
    if (this.pointer) this.showTip();
  }
}

function nodeAt({ at, rows }, x, y) {
  let [found, nearest] = [-1, Infinity];
  for (const row of rows ?? []) {
    const distance = Math.hypot(at.x[row] - x, at.y[row] - y);
    if (distance < nearest && distance <= at.radius[row] + 4) [found, nearest] = [row, distance];
  }
  return found;
}

// Large nodes are drawn last, so that a crowd cannot bury them.
function smallestFirst(sizes, byDegree, shows) {
  const bySize = Array.from({ length: 256 }, () => []);
  for (const row of byDegree) if (shows(row)) bySize[sizes[row]].push(row);
  return [].concat(...bySize);
}
