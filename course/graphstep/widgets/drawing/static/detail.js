// Beside the picture: the step's table, or the selected node's working and its neighbours.

import { button, element } from "./common.js";

const LINKED_NEIGHBOURS = 1000; // more than this are plain text, which is quicker to lay out

function workingTable(rows) {
  const lines = rows.map((row) => {
    if (typeof row === "string") return element("tr", "", Object.assign(element("td", "gs-sentence", row), { colSpan: 3 }));
    return element("tr", row[1].startsWith("✗") ? "gs-differs" : "", ...row.map((cell) => element("td", "", cell)));
  });
  return element("table", "", ...lines);
}

export class Detail {
  constructor(onFind, onAlone) {
    this.onFind = onFind;
    this.title = element("span", "");
    this.alone = button("Show alone", "", onAlone);
    this.alone.title = "Hide all but this node and its neighbours (N)";
    this.working = element("div", "gs-working");
    this.neighbours = element("div", "gs-neighbours");
    this.rows = Object.assign(element("div", "gs-rows", this.working, this.neighbours), { tabIndex: 0, role: "group", ariaLabel: "Numbers" });
    this.root = element("div", "gs-detail", element("div", "gs-heading", this.title, this.alone), this.rows);
  }

  // `working` comes from the kernel, so it can lag behind the picture, or never come.
  show({ stage, frame, selected, alone, working, offline }) {
    const { names } = stage.geometry, { unit } = stage.scene, chosen = selected >= 0;
    const current = working.row === selected && working.step === frame.step;
    const worked = chosen && working.row === selected && (current || !offline);
    this.title.textContent = chosen ? `Node ${names[selected]}${unit && `, ${unit} ${worked ? working.step : frame.step}`}` : "";
    Object.assign(this.alone, { hidden: !chosen || !stage.edges.length, ariaPressed: alone });
    this.working.classList.toggle("gs-lagging", worked && !current);
    const rows = worked ? working.rows : chosen ? [stage.readingOf(selected)].filter(Boolean) : frame.table;
    const invitation = chosen || !names.length ? [] : [element("div", "gs-invitation", "Click a node to see its numbers.")];
    const around = stage.around(selected);
    if (around !== this.around) this.listNeighbours(stage, (this.around = around));
    if (rows !== this.shown) {
      this.working.replaceChildren(workingTable((this.shown = rows)), ...invitation);
      // The result is in the last line.
      this.rows.scrollTop = worked && unit ? this.working.offsetHeight + 26 - this.rows.clientHeight : 0;
    }
  }

  listNeighbours({ geometry: { names, directed }, scene }, { sources, targets, rows }) {
    const groups = directed ? { "Links to": targets, "Links from": sources } : { Neighbours: rows };
    const lists = Object.entries(groups).filter(([, members]) => members.length).map(([title, members]) => {
      const list = element("details", "", element("summary", "", `${title} (${members.length.toLocaleString("en")})`));
      const fill = () => {
        const sorted = members.toSorted((a, b) => names[a].localeCompare(names[b], "en", { numeric: true }));
        const items = members.length > LINKED_NEIGHBOURS ? [sorted.map((row) => names[row]).join(", ")] : sorted.map((row) => button(names[row], "", () => this.onFind(row)));
        if (list.open) list.replaceChildren(list.firstChild, element("div", "", ...items));
      };
      return Object.assign(list, { ontoggle: fill, open: !scene.unit });
    });
    this.neighbours.replaceChildren(...lists);
  }
}
