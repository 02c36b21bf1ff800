// The box that finds a node by its name.

import { element } from "./common.js";

const SUGGESTIONS = 12;
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();

export class Search {
  constructor(onFind) {
    const list = Object.assign(element("datalist", ""), { id: `gs-names-${Math.random().toString(36).slice(2)}` });
    const input = Object.assign(element("input", ""), { type: "search", placeholder: "Find a node", ariaLabel: "Find a node" });
    input.setAttribute("list", list.id);
    const find = () => {
      const [row] = this.matches(input.value);
      input.setCustomValidity(row === undefined ? `No node's name has “${input.value}” in it.` : "");
      if (input.reportValidity()) onFind(row);
    };
    input.oninput = (event) => {
      input.setCustomValidity("");
      // Choosing a suggestion is not typing, and finds that node at once.
      if (input.value && (event.inputType ?? "insertReplacementText") === "insertReplacementText") return find();
      list.replaceChildren(...this.matches(input.value).map((row) => new Option(this.names[row])));
    };
    input.onkeydown = (event) => {
      if (event.key === "Enter" && !event.shiftKey && !event.isComposing && input.value) find();
    };
    this.root = element("span", "gs-search", input, list);
  }

  setGeometry({ names, byDegree }) {
    Object.assign(this, { names, byDegree, plain: null });
    this.root.hidden = !names.length;
  }

  // The exact name comes first, then names that start with the text, then the rest. Hubs win ties.
  matches(text) {
    const wanted = folded(text), plain = (this.plain ??= this.names.map(folded));
    const misfit = (row) => (this.names[row] !== text) + (plain[row] !== wanted) + !plain[row].startsWith(wanted);
    const rows = Array.from(this.byDegree).toReversed();
    return rows.filter((row) => plain[row].includes(wanted)).toSorted((a, b) => misfit(a) - misfit(b)).slice(0, SUGGESTIONS);
  }
}
