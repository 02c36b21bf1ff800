// Names that are not inside their nodes, values and messages, placed where they cover no other text.

import { FOCUS, haloText, NAMED, WRONG } from "./common.js";
import { along } from "./edges.js";
import { namedInside } from "./nodes.js";

export const NOTED_NODES = 22;
const AVOIDED_NODES = { few: 120, crowd: 25 }; // text keeps clear of so many of the largest
const PIXELS_A_NAME = { few: 2200, crowd: 11000 };
const CROWD = 250;
const NAMED_HUBS = 16; // even where that covers another node
const LINE_HEIGHT = 13;
const SIDES = [[0, 1], [0, -1], [1, 0], [-1, 0], [0.75, 0.75], [-0.75, 0.75], [0.75, -0.75], [-0.75, -0.75]];
const FURTHER = [[0, 1.5], [0, -1.5]];

const shared = (a, b) => Math.max(a.halfWidth + b.halfWidth - Math.abs(a.x - b.x), 0) * Math.max(a.halfHeight + b.halfHeight - Math.abs(a.y - b.y), 0);

export class Captions {
  constructor(context, theme, at, rows, titleWidth) {
    Object.assign(this, { context, theme, at, rows, written: [] });
    const box = (row) => ({ x: at.x[row], y: at.y[row], halfWidth: 0.85 * at.radius[row], halfHeight: 0.85 * at.radius[row] });
    this.nodes = rows.slice(-AVOIDED_NODES[rows.length > CROWD ? "crowd" : "few"]).map(box);
    this.taken = [{ x: 0, y: 0, halfWidth: titleWidth, halfHeight: 22 }];
  }

  // Text that `matters` may lie over a node, though not over the name in one. No text lies over other text, or past the panel's edge.
  write(lines, font, placesFor, matters) {
    const { context, at } = this;
    Object.assign(context, { font: `${font} ${this.theme.font}`, textAlign: "center", textBaseline: "middle" });
    const halfWidth = Math.max(...lines.map(([text]) => context.measureText(text).width)) / 2 + 2;
    const halfHeight = (LINE_HEIGHT * lines.length) / 2;
    const covered = (place) => this.nodes.reduce((sum, node) => sum + shared(place, node), 0);
    const places = placesFor(halfWidth, halfHeight)
      .map(([x, y]) => ({ x: Math.max(Math.min(x, at.width - halfWidth), halfWidth), y, halfWidth, halfHeight }))
      .filter((place) => place.y >= halfHeight && place.y <= at.height - halfHeight && !this.taken.some((other) => shared(place, other)));
    const legible = (place) => !at.namesInside || !at.holdsNames || !this.nodes.some((node) => shared(place, node) > node.halfWidth ** 2);
    const place = places.find((each) => !covered(each)) ?? (matters && places.filter(legible).toSorted((a, b) => covered(a) - covered(b))[0]);
    if (!place) return false;
    this.taken.push(place);
    this.written.push({ ...place, text: lines.map(([text]) => text).join("\n") });
    lines.forEach(([text, colour], i) => haloText(context, this.theme, text, place.x, place.y - halfHeight + LINE_HEIGHT * (i + 0.5), colour));
    return true;
  }

  arrows({ arrows, arrowNotes = [] }) {
    // Text keeps clear of the arrowheads that it belongs to, where it can.
    arrowNotes.forEach((_, i) => this.nodes.push({ ...along(this.at, arrows[3 * i], arrows[3 * i + 1], 0.62), halfWidth: 8, halfHeight: 8 }));
    arrowNotes.forEach((note, i) => {
      const [from, to] = arrows.subarray(3 * i, 3 * i + 2);
      if (!this.at.shows(from) || !this.at.shows(to)) return;
      const placesFor = (halfWidth, halfHeight) => {
        if (from === to) return [[0, 1], [1, 0.5], [-1, 0.5]].map(([side, up]) => [this.at.x[to] + side * (halfWidth + 16), this.at.y[to] - 2.1 * this.at.radius[to] - up * (halfHeight + 10)]);
        const { dx, dy } = along(this.at, from, to, 0.5), clear = 7 + Math.abs(dy) * halfWidth + Math.abs(dx) * halfHeight;
        const spots = [0.5, 0.3, 0.7].flatMap((share) => [-clear, clear, -1.6 * clear, 1.6 * clear].map((side) => along(this.at, from, to, share, side)));
        return spots.map(({ x, y }) => [x, y]);
      };
      this.write([[note, this.theme.accent]], "600 11px", placesFor, true);
    });
  }

  // `rows` ends with the largest nodes, so hubs are named first, after those under discussion.
  names(panel, { names, noteOf, selected }) {
    const { at, rows, theme } = this, crowded = rows.length > CROWD;
    const noted = noteOf && (panel.notes ? Object.keys(panel.notes) : rows).length <= NOTED_NODES;
    const discussed = new Set([...(selected >= 0 && at.shows(selected) ? [selected] : []), ...rows.filter((row) => panel.flags[row] & NAMED)]);
    let room = (at.width * at.height) / PIXELS_A_NAME[crowded ? "crowd" : "few"];
    for (const row of new Set([...discussed, ...rows.slice(-Math.ceil(4 * room)).toReversed()])) {
      const note = noted && (!panel.notes || row in panel.notes) && noteOf(row);
      const matters = discussed.has(row) || Boolean(note);
      if ((!matters && room < 1) || !at.shows(row, 0)) continue;
      const name = !namedInside(this.context, theme, at, row, names[row]) && names[row];
      const lines = [[name, theme.ink], [note, panel.flags[row] & WRONG ? theme.alarm : name ? theme.faint : theme.ink]].filter(([text]) => text);
      if (!lines.length) continue;
      const reach = at.radius[row] + (row === selected || panel.flags[row] & (FOCUS | WRONG) ? 6 : 2);
      const sides = noted && rows.length <= NOTED_NODES ? [...SIDES, ...FURTHER] : SIDES;
      const placesFor = (halfWidth, halfHeight) => sides.map(([across, down]) => [at.x[row] + across * (reach + halfWidth), at.y[row] + down * (reach + halfHeight)]);
      const font = `${row === selected ? 700 : crowded ? 500 : 400} ${rows.length > 40 ? 11 : 11.5}px`;
      room -= this.write(lines, font, placesFor, matters || this.written.length < NAMED_HUBS);
    }
  }
}
