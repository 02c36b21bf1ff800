// Ties the parts to the widget's state. Python works everything out; this only draws it.

import { Charts } from "./chart.js";
import { button, DISCONNECTED, element, readTheme, typed } from "./common.js";
import { Detail } from "./detail.js";
import { legendItems } from "./legend.js";
import { Player } from "./player.js";
import { Search } from "./search.js";
import { Stage } from "./stage.js";

const FLOW_MILLISECONDS = 380;
const WAIT_MILLISECONDS = 800;
const KEYS_HELP = "← → step · space play · + − F zoom · [ ] pick a node · N show it alone";
const VERDICT_SIGNS = { same: "✓", differs: "✗", error: "!", unwritten: "…", unchecked: "…" };
const OFFLINE = "The kernel has stopped, so this stepper can only replay. To go on, click its cell and choose Kernel ▸ Restart Kernel and Run up to Selected Cell.";
const STATE = ["geometry", "scene", "frames", "tail", "status", "detail", "selected", "alone", "camera"];

// Frames sent while training runs are added to the model's list, once for all of its views.
function initialize({ model }) {
  const merge = () => {
    const { start, frames } = model.get("tail"), known = model.get("frames");
    if (!frames) return;
    if (start > known.length) model.send({ event: "out of date" });
    else known.splice(start, Infinity, ...frames);
    requestAnimationFrame(() => model.send({ event: "caught up" }));
  };
  model.on("change:tail", merge);
  merge();
}

const sentences = (parts) => parts.filter(Boolean).map((part) => part.replace(/\.?$/, ".")).join(" ");
const forNotebook = (event) => event.ctrlKey || event.metaKey || event.altKey || (event.shiftKey && event.key === "Enter");

// The settings are ipywidgets' own controls, which it may draw after the canvas.
function tendSettings(bar) {
  const nameSliders = () => {
    for (const handle of bar.querySelectorAll(".noUi-handle")) handle.ariaLabel = handle.closest(".widget-slider").querySelector("label").textContent;
  };
  new MutationObserver(nameSliders).observe(bar, { childList: true, subtree: true });
  nameSliders();
  // Typing in a menu must not run the notebook's shortcuts, one of which deletes the cell.
  bar.onkeydown = (event) => {
    if (!forNotebook(event) && event.key !== "Escape") event.stopPropagation();
  };
}

export function render({ model: linked, el, saved = false }) {
  const offline = () => saved || Boolean(el.closest(`.${DISCONNECTED}`));
  const model = { ...linked, send: (message) => offline() || linked.send(message), save_changes: () => offline() || linked.save_changes() };
  // ipywidgets marks a restart with this class, but not a shutdown.
  linked.widget_manager?.kernel?.disposed?.connect(() => {
    el.closest(".gs-stepper")?.classList.add(DISCONNECTED);
    outdate("status");
  });

  // Changes are noted as they come, and dealt with together at the next repaint.
  const stale = new Set(STATE);
  let request = 0, waiting = 0, theme;
  const schedule = () => (request ||= requestAnimationFrame(paint));
  const outdate = (name) => stale.add(name) && schedule();

  const change = (values) => {
    for (const [name, value] of Object.entries(values)) model.set(name, value);
    model.save_changes();
  };
  const select = (row) => change(row < 0 ? { selected: row, alone: false } : { selected: row });
  const pick = (row) => {
    select(row);
    if (row >= 0) model.send({ event: "click", row });
  };
  const find = (row) => {
    change({ selected: row, camera: model.get("alone") ? {} : stage.closeUp(row) });
    if (detail.neighbours.contains(document.activeElement)) detail.rows.focus({ preventScroll: true });
  };
  const toggleAlone = () => model.get("selected") >= 0 && change({ alone: !model.get("alone"), camera: {} });

  const [caption, closing, legend, announcer] = ["caption", "closing", "legend", "announcer"].map((name) => element("div", `gs-${name}`));
  const player = new Player(model, () => outdate("position"));
  const stage = new Stage(pick, schedule, (camera) => change({ camera }));
  const charts = new Charts((position) => player.seek(position));
  const search = new Search(find);
  const detail = new Detail(find, toggleAlone);
  const finding = element("span", ""), offer = button("", "", () => model.send({ event: "offer" }));
  const verdict = element("div", "gs-verdict", finding, offer), hider = element("style", "");
  const root = element(
    "div",
    "gs-canvas",
    element("div", "gs-offline", OFFLINE),
    element("div", "gs-top", player.root, search.root),
    verdict,
    caption,
    element("div", "gs-body", element("div", "gs-main", stage.root, legend), element("div", "gs-side", charts.root, detail.root)),
    element("div", "gs-footer", closing, element("div", "gs-help", KEYS_HELP)),
    announcer,
    hider,
  );
  offer.className = "gs-needs-kernel";
  announcer.role = "status";
  Object.assign(root, { tabIndex: -1, role: "group", ariaLabel: `${model.get("title")} stepper` });
  stage.panels.ariaLabel = `The graph. Keys: ${KEYS_HELP}`;
  el.append(root);

  function paint() {
    request = 0;
    player.painted();
    if (!root.clientWidth) {
      // A theme change hides the page for less than a frame, which only a fresh observation notices.
      resizes.disconnect();
      return resizes.observe(root);
    }
    const [scene, frames, alone] = ["scene", "frames", "alone"].map((name) => model.get(name));
    if (stale.has("geometry")) {
      const geometry = { ...model.get("geometry"), byDegree: typed(Uint32Array, model.get("geometry").byDegree) };
      stage.setGeometry(geometry);
      search.setGeometry(geometry);
    }
    const count = stage.geometry.names.length, selected = model.get("selected") < count ? model.get("selected") : -1;
    if (stale.has("scene")) {
      theme = readTheme(root, scene);
      stage.setScene(scene, theme);
      legend.replaceChildren(...legendItems(scene, theme));
      root.dataset.panels = count ? scene.titles.length : 0;
    }
    const bar = stale.has("geometry") && el.closest(".gs-stepper")?.querySelector(".gs-bar");
    if (bar && !bar.onkeydown) tendSettings(bar);
    if (stale.has("camera")) stage.setCamera(model.get("camera"));
    if (stale.has("frames") || stale.has("tail")) charts.setFrames(frames, scene);
    if (stale.has("status")) showStatus();
    const frame = frames[player.position];
    // The kernel sends the other pictures once it has shown the stepper. If they do not come, ask.
    if (stale.has("frames")) clearTimeout(waiting);
    if (stale.has("frames") && !frames.every(({ panels }) => panels)) waiting = setTimeout(() => model.send({ event: "out of date" }), WAIT_MILLISECONDS);
    if (frame && !frame.panels) return stale.delete("frames");
    root.classList.toggle("gs-empty", !frame);
    if (frame) {
      const flowing = frame.panels[0].arrows && !matchMedia("(prefers-reduced-motion)").matches;
      const progress = flowing ? Math.min((performance.now() - player.stepped) / FLOW_MILLISECONDS, 1) : 1;
      stage.draw(frame, selected, alone && selected >= 0, 1 - (1 - progress) ** 2);
      charts.draw(theme, frame);
      root.dataset.step = frame.step;
      if (progress < 1) schedule();
    }
    // Words come last: changing them before the canvases are measured would force a layout.
    if (stale.size) showWords(scene, frame, selected, alone);
    stale.clear();
  }

  function showStatus() {
    const status = model.get("status"), still = `.${model.get("still_name")}`;
    Object.assign(verdict, { hidden: !status.text });
    Object.assign(finding, { textContent: status.text });
    Object.assign(offer, { hidden: !status.offer, textContent: status.offer ?? "" });
    Object.assign(verdict.dataset, { kind: status.kind, sign: VERDICT_SIGNS[status.kind] });
    closing.textContent = status.closing;
    // The still is found by its name, since each front end nests its outputs in its own way.
    if (!saved) hider.textContent ||= `${still}, .jp-OutputArea-child:has(> * > ${still}) { display: none; }`;
  }

  let announced = {};
  function showWords(scene, frame, selected, alone) {
    const total = player.trains ? "" : ` of ${model.get("frames").at(-1)?.step}`;
    const step = frame && scene.unit ? `${scene.unit} ${frame.step}${total}` : "";
    player.show(step);
    caption.replaceChildren(...(step ? [element("b", "", step)] : []), frame?.caption ?? "");
    if (frame) {
      charts.label(theme, frame);
      detail.show({ stage, frame, selected, alone, working: model.get("detail"), offline: offline() });
    }
    if (player.racing) return;
    const words = {
      verdict: finding.textContent,
      step: sentences([step, frame?.caption, ...charts.readings()]),
      node: frame && selected >= 0 ? `Node ${stage.geometry.names[selected]}: ${stage.readingOf(selected)}` : "",
      closing: player.position === player.end ? closing.textContent : "",
    };
    const news = Object.keys(words).filter((part) => words[part] && words[part] !== announced[part]);
    if (news.length) announcer.textContent = sentences(news.map((part) => words[part]));
    announced = words;
  }

  for (const name of STATE) model.on(`change:${name}`, () => outdate(name));
  model.on("change:tail", () => player.grew());
  model.on("comm_live_update", () => outdate("status"));

  const moveSelection = (by) => {
    const count = model.get("geometry").names.length;
    if (count) select((Math.max(model.get("selected"), by < 0 ? 0 : -1) + by + count) % count);
  };
  const keys = {
    ArrowLeft: () => player.seek(player.position - 1),
    ArrowRight: () => player.seek(player.position + 1),
    Home: () => player.seek(0),
    End: () => player.seek(Infinity),
    " ": () => player.toggle(),
    "+": () => stage.zoomBy(1.5),
    "=": () => stage.zoomBy(1.5),
    "-": () => stage.zoomBy(1 / 1.5),
    f: () => stage.fit(),
    n: toggleAlone,
    "[": () => moveSelection(-1),
    "]": () => moveSelection(1),
    Enter: () => pick(model.get("selected")),
  };
  root.onkeydown = (event) => {
    // Every other key, and Shift+Enter, still reaches the notebook.
    const { target } = event, key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    if (forNotebook(event)) return;
    const typing = target.matches("select, [type=search]") && !["Tab", "Escape"].includes(key);
    const pressing = target.matches("button, summary") && [" ", "Enter"].includes(key);
    const scrolling = target.matches(".gs-rows, [type=range]") && /Up|Down/.test(key);
    if (typing || pressing || scrolling) return event.stopPropagation();
    if (!Object.hasOwn(keys, key)) return;
    event.preventDefault();
    event.stopPropagation();
    keys[key]();
  };
  root.onclick = ({ target }) => target.closest("input, select, button, summary") || root.contains(document.activeElement) || root.focus({ preventScroll: true });

  const restyle = () => outdate("scene");
  const resizes = new ResizeObserver(() => root.clientWidth && schedule());
  const themes = new MutationObserver(restyle), scheme = matchMedia("(prefers-color-scheme: dark)");
  resizes.observe(root);
  themes.observe(document.body, { attributeFilter: ["data-jp-theme-name", "data-jp-theme-light"] });
  // JupyterLab names the new theme before its style sheet has loaded.
  document.addEventListener("load", restyle, true);
  scheme.addEventListener("change", restyle);
  schedule();
  return () => {
    cancelAnimationFrame(request);
    clearTimeout(waiting);
    player.stop();
    resizes.disconnect();
    themes.disconnect();
    document.removeEventListener("load", restyle, true);
    scheme.removeEventListener("change", restyle);
  };
}

export default { initialize, render };
