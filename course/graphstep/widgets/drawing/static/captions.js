// Names that are not inside their nodes, and values, placed where they cover nothing else.

import { FOCUS, haloText, WRONG } from "./common.js";
import { nameFits } from "./nodes.js";

export const NOTED_NODES = 22;
const NAMED_NODES = 250;
const LINE_HEIGHT = 13;

const overlap = (a, b) => Math.abs(a.x - b.x) < a.halfWidth + b.halfWidth && Math.abs(a.y - b.y) < a.halfHeight + b.halfHeight;

export function drawCaptions(context, theme, at, panel, rows, { names, noteOf, selected }) {
  const noted = noteOf && (panel.notes ? rows.filter((row) => panel.notes[row]) : rows).length <= NOTED_NODES;
  const named = rows.length <= (at.namesInside ? 60 : NAMED_NODES);
  if (!named && !noted) return;
  const taken = rows.map((row) => ({ x: at.x[row], y: at.y[row], halfWidth: 0.85 * at.radius[row], halfHeight: 0.85 * at.radius[row] }));
  const priority = (row) => (row === selected) * 1000 + (panel.flags[row] > 0) * 500 + panel.sizes[row];
  for (const row of rows.toSorted((a, b) => priority(b) - priority(a))) {
    const name = names[row].length > 22 ? `${names[row].slice(0, 21)}…` : names[row];
    const outside = named && !nameFits(context, theme, at, row, names[row]);
    const lines = [
      [outside && name, theme.ink],
      [noted && noteOf(row), panel.flags[row] & WRONG ? theme.alarm : outside ? theme.faint : theme.ink],
    ].filter(([text]) => text);
    if (!lines.length) continue;
    Object.assign(context, { font: `${rows.length > 40 ? 10.5 : 11.5}px ${theme.font}`, textAlign: "center", textBaseline: "middle" });
    const halfWidth = Math.max(...lines.map(([text]) => context.measureText(text).width)) / 2 + 1;
    const halfHeight = (LINE_HEIGHT * lines.length) / 2;
    const reach = at.radius[row] + (row === selected || panel.flags[row] & (FOCUS | WRONG) ? 7 : 3);
    const places = [[0, 1], [0, -1], [1, 0], [-1, 0]].map(([across, down]) => ({
      x: at.x[row] + across * (reach + halfWidth),
      y: at.y[row] + down * (reach + halfHeight),
      halfWidth,
      halfHeight,
    }));
    const free = places.find((place) => !taken.some((other) => overlap(place, other)));
    const place = free ?? (noted || row === selected ? places[0] : null);
    if (!place) continue;
    taken.push(place);
    lines.forEach(([text, colour], i) => haloText(context, theme, text, place.x, place.y - halfHeight + LINE_HEIGHT * (i + 0.5), colour));
  }
}
