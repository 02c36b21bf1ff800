// Edges, and what travels along them. `at` holds each node's place and radius on screen.

import { clamp, TAU } from "./common.js";

export const FEW_EDGES = 1500;
const FEW_ARROWS = 40;
const EDGES_A_STROKE = 200;

function strokePairs(context, at, pairs) {
  // Short paths are much quicker to fill than one long one, and their overlaps show density.
  for (let first = 0; first < pairs.length; first += 2 * EDGES_A_STROKE) {
    context.beginPath();
    for (let i = first; i < Math.min(first + 2 * EDGES_A_STROKE, pairs.length); i += 2) {
      const from = pairs[i], to = pairs[i + 1];
      if (from === to) {
        const loop = at.radius[from] * 0.75;
        context.moveTo(at.x[from] + loop, at.y[from] - 1.7 * loop);
        context.arc(at.x[from], at.y[from] - 1.7 * loop, loop, 0, TAU);
      } else {
        context.moveTo(at.x[from], at.y[from]);
        context.lineTo(at.x[to], at.y[to]);
      }
    }
    context.stroke();
  }
}

// The point a share of the way between two nodes' rims, moved sideways, and the heading there.
export function along(at, from, to, share, sideways = 0) {
  if (from === to) return { x: at.x[from], y: at.y[from] - 2.03 * at.radius[from], dx: 1, dy: 0 };
  const length = Math.hypot(at.x[to] - at.x[from], at.y[to] - at.y[from]) || 1;
  const dx = (at.x[to] - at.x[from]) / length, dy = (at.y[to] - at.y[from]) / length;
  const run = at.radius[from] + share * (length - at.radius[from] - at.radius[to]);
  return { x: at.x[from] + dx * run - dy * sideways, y: at.y[from] + dy * run + dx * sideways, dx, dy };
}

function fillArrowhead(context, { x, y, dx, dy }, size, outlined = false) {
  const wing = 0.45 * size;
  context.beginPath();
  context.moveTo(x, y);
  context.lineTo(x - dx * size - dy * wing, y - dy * size + dx * wing);
  context.lineTo(x - dx * size * 0.75, y - dy * size * 0.75);
  context.lineTo(x - dx * size + dy * wing, y - dy * size - dx * wing);
  context.closePath();
  if (outlined) context.stroke();
  context.fill();
}

// The more ink the edges in view would take, the fainter each is, so that the nodes stand out.
function opacity(at, edges) {
  let length = 0;
  for (let i = 0; i < edges.length; i += 2) {
    const from = edges[i], to = edges[i + 1], inView = (at.shows(from) + at.shows(to)) / 2;
    length += inView * Math.min(Math.abs(at.x[to] - at.x[from]) + Math.abs(at.y[to] - at.y[from]), at.width / 2);
  }
  return clamp(0.14 * ((at.width * at.height) / length) ** 0.75, 0.005, edges.length > 80 ? 0.6 : 0.9);
}

export function drawEdges(context, theme, at, edges, directed, strength = 1) {
  const count = edges.length / 2;
  context.strokeStyle = context.fillStyle = theme.edge;
  context.lineWidth = count > 40 ? 1 : 1.5;
  context.globalAlpha = Math.min(strength * opacity(at, edges), 1);
  strokePairs(context, at, edges);
  if (directed && at.standard >= 4) {
    context.globalAlpha = Math.min(2.5 * context.globalAlpha, 1);
    for (let i = 0; i < edges.length; i += 2) {
      const tip = along(at, edges[i], edges[i + 1], 1);
      if (at.shows(edges[i + 1])) fillArrowhead(context, tip, clamp(at.standard * 0.8, 5, 12));
    }
  }
  context.globalAlpha = 1;
}

export function drawHighlights(context, theme, at, panel, selectedEdges, only) {
  const [lit, dashed] = [panel.lit, panel.dashed].map((pairs) => (only ? pairs.filter((end, i) => only.has(end) && only.has(pairs[i ^ 1])) : pairs));
  Object.assign(context, { strokeStyle: theme.ink, lineWidth: 1.2, globalAlpha: clamp(4 / Math.sqrt(selectedEdges.length), 0.12, 0.55) });
  strokePairs(context, at, selectedEdges);
  Object.assign(context, { strokeStyle: theme.accent, lineWidth: clamp(at.standard / 4, 1.5, 3.5), globalAlpha: 1 });
  strokePairs(context, at, lit);
  context.setLineDash([6, 5]);
  // A bow keeps a pair's line clear of the path that already joins them.
  for (let i = 0; i < dashed.length; i += 2) {
    const [x, y, u, v] = [0, 1].flatMap((end) => [at.x[dashed[i + end]], at.y[dashed[i + end]]]);
    context.beginPath();
    context.moveTo(x, y);
    context.quadraticCurveTo((x + u) / 2 + 0.35 * (v - y), (y + v) / 2 - 0.35 * (u - x), u, v);
    context.stroke();
  }
  context.setLineDash([]);
}

// Arrowheads leave their source as `progress` goes from 0 to 1, and rest short of their target.
export function drawArrows(context, theme, at, { arrows }, selected, progress, only) {
  const crowded = arrows.length > 3 * FEW_ARROWS, singledOut = crowded && selected >= 0;
  const largest = crowded ? clamp(at.standard * (singledOut ? 1.3 : 0.62), 5, 16) : clamp(at.standard * 1.15, 11, 22);
  Object.assign(context, { fillStyle: theme.accent, strokeStyle: theme.paper, lineWidth: 2.5, lineJoin: "round" });
  for (let i = 0; i < arrows.length; i += 3) {
    const [from, to, amount] = arrows.subarray(i, i + 3);
    if ((singledOut && to !== selected) || (only && !(only.has(from) && only.has(to)))) continue;
    const size = largest * (0.3 + 0.7 * Math.sqrt(amount));
    const { x, y, dx, dy } = along(at, from, to, 0.1 + (crowded && !singledOut ? 0.68 : 0.52) * progress);
    fillArrowhead(context, { x: x + (dx * size) / 2, y: y + (dy * size) / 2, dx, dy }, size, !crowded || singledOut);
  }
}
