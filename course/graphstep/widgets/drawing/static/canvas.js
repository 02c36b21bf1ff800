// Ties the parts to the widget's state. Python works everything out; this only draws it.

import { Charts } from "./chart.js";
import { clamp, element, readTheme } from "./common.js";
import { legendItems, workingTable } from "./legend.js";
import { Stage } from "./stage.js";

const FLOW_MILLISECONDS = 380;
const REPORT_MILLISECONDS = { stepping: 20, racing: 200 };
const KEYS_HELP = "← → step · space play · Home, End · + − F zoom · [ ] pick a node";
const VERDICT_SIGNS = { same: "✓", differs: "✗", error: "!", unwritten: "…" };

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

function render({ model, el }) {
  const change = (name, value) => {
    model.set(name, value);
    model.save_changes();
  };
  // A step is painted first and reported after, since telling the slider and the kernel takes longer.
  let ahead = null, reporting = 0, ticking = 0;
  const position = () => ahead ?? model.get("position");
  const seek = (wanted) => {
    ahead = clamp(wanted, 0, model.get("last"));
    moved();
  };
  const report = () => {
    if (ahead !== null) change("position", Math.min(ahead, model.get("last")));
    ahead = null;
    reporting = 0;
  };
  const autoplaying = () => model.get("playing") && !model.get("live");
  const tick = () => {
    if (!autoplaying()) return;
    if (position() < model.get("last")) seek(position() + 1);
    else change("playing", false);
  };
  const pick = (row) => {
    change("selected", row);
    if (row >= 0) model.send({ event: "click", row });
  };

  const stage = new Stage(pick, schedule), charts = new Charts(seek);
  const [verdict, caption, closing, legend, detail] = ["verdict", "caption", "closing", "legend", "detail"].map((name) => element("div", `gs-${name}`));
  const side = element("div", "gs-side", charts.root, detail);
  const root = element(
    "div",
    "gs-canvas",
    verdict,
    caption,
    element("div", "gs-body", element("div", "gs-main", stage.root, legend), side),
    element("div", "gs-footer", closing, element("div", "gs-help", KEYS_HELP)),
  );
  Object.assign(root, { tabIndex: 0, role: "application", ariaLabel: `Stepper. ${KEYS_HELP}` });
  el.append(root);

  // Changes are noted as they come, and dealt with together at the next repaint.
  const stale = new Set(["geometry", "scene", "frames", "verdict", "closing"]);
  let request = 0, theme, stepped = -Infinity, last = model.get("last");

  function schedule() {
    request ||= requestAnimationFrame(paint);
  }

  function moved() {
    stale.add("position");
    stepped = performance.now();
    schedule();
  }

  function paint() {
    request = 0;
    const racing = autoplaying() && model.get("interval") < REPORT_MILLISECONDS.racing;
    if (ahead !== null) reporting ||= setTimeout(report, REPORT_MILLISECONDS[racing ? "racing" : "stepping"]);
    // The next tick waits for this paint, so that no frame is skipped on a slow machine.
    clearTimeout(ticking);
    if (autoplaying()) ticking = setTimeout(tick, stepped + model.get("interval") - performance.now());
    if (!root.clientWidth) {
      // A theme change hides the page for less than a frame, which only a fresh observation notices.
      resizes.disconnect();
      return resizes.observe(root);
    }
    const [scene, frames, selected] = ["scene", "frames", "selected"].map((name) => model.get(name));
    // JupyterLab's reload of every widget's state can overtake an update, and leave the canvas empty.
    if (!model.get("geometry").names || !scene.titles) return model.send({ event: "out of date" });
    if (stale.has("geometry")) stage.setGeometry(model.get("geometry"));
    if (stale.has("scene")) {
      theme = readTheme(root, scene);
      stage.setScene(scene, theme);
      legend.replaceChildren(...legendItems(scene, theme));
      root.dataset.panels = model.get("geometry").names.length ? scene.titles.length : 0;
    }
    if (stale.has("frames") || stale.has("tail")) charts.setFrames(frames, scene);
    if (stale.has("verdict")) {
      const { kind, text = "" } = model.get("verdict");
      Object.assign(verdict, { hidden: !text, textContent: text });
      Object.assign(verdict.dataset, { kind, sign: VERDICT_SIGNS[kind] });
    }
    if (stale.has("closing")) closing.textContent = model.get("closing");
    const frame = frames[Math.min(position(), frames.length - 1)];
    root.classList.toggle("gs-empty", !frame);
    if (frame) {
      const flowing = frame.panels[0].arrows && !matchMedia("(prefers-reduced-motion)").matches;
      const progress = flowing ? Math.min((performance.now() - stepped) / FLOW_MILLISECONDS, 1) : 1;
      stage.draw(frame, selected, 1 - (1 - progress) ** 2);
      charts.draw(theme, frame);
      // Words come last: changing them before the canvases are measured would force a layout.
      if (stale.size) showWords(scene, frame, frames.at(-1), selected);
      root.dataset.step = frame.step;
      if (progress < 1) schedule();
    }
    stale.clear();
  }

  function showWords(scene, frame, final, selected) {
    charts.label(theme, frame);
    const step = scene.unit ? [element("b", "", `${scene.unit} ${frame.step}`, model.get("live") ? "" : ` of ${final.step}`)] : [];
    caption.replaceChildren(...step, frame.caption);
    const working = model.get("detail"), names = model.get("geometry").names;
    // The working comes from the kernel, so it can lag behind the picture.
    detail.classList.toggle("gs-lagging", selected >= 0 && (working.row !== selected || working.step !== frame.step));
    if (selected >= 0 && working.rows) {
      const rows = element("div", "gs-rows", workingTable(working.rows));
      detail.replaceChildren(element("div", "gs-heading", `Node ${names[working.row]}`, scene.unit && `, ${scene.unit} ${working.step}`), rows);
      rows.scrollTop = rows.scrollHeight;
    } else {
      const invitation = names.length ? [element("div", "gs-invitation", "Click a node to see its numbers.")] : [];
      detail.replaceChildren(element("div", "gs-rows", workingTable(frame.table)), ...invitation);
    }
  }

  for (const name of ["geometry", "scene", "frames", "tail", "verdict", "closing", "detail", "selected"]) {
    model.on(`change:${name}`, () => {
      stale.add(name);
      schedule();
    });
  }
  model.on("change:position", () => {
    if (model.get("position") !== ahead) moved();
  });
  model.on("change:last", () => {
    const following = model.get("live") && position() >= last;
    last = model.get("last");
    if (following) seek(last);
  });
  model.on("change:playing", () => {
    if (autoplaying() && position() === model.get("last")) seek(0);
    schedule();
  });

  const moveSelection = (by) => {
    const count = model.get("geometry").names.length;
    if (count) change("selected", (Math.max(model.get("selected"), by < 0 ? 0 : -1) + by + count) % count);
  };
  const keys = {
    ArrowLeft: () => seek(position() - 1),
    ArrowRight: () => seek(position() + 1),
    Home: () => seek(0),
    End: () => seek(Infinity),
    " ": () => change("playing", !model.get("playing")),
    "+": () => stage.zoomBy(1.5),
    "=": () => stage.zoomBy(1.5),
    "-": () => stage.zoomBy(1 / 1.5),
    f: () => stage.fit(),
    "[": () => moveSelection(-1),
    "]": () => moveSelection(1),
    Enter: () => pick(model.get("selected")),
  };
  root.onkeydown = (event) => {
    // Every other key, and Shift+Enter, still reaches the notebook.
    const modified = event.ctrlKey || event.metaKey || event.altKey || (event.shiftKey && event.key === "Enter");
    if (modified || !Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    keys[event.key]();
  };
  root.onclick = () => root.focus({ preventScroll: true });

  const restyle = () => {
    stale.add("scene");
    schedule();
  };
  const resizes = new ResizeObserver(() => root.clientWidth && schedule());
  const themes = new MutationObserver(restyle);
  resizes.observe(root);
  themes.observe(document.body, { attributeFilter: ["data-jp-theme-name", "data-jp-theme-light"] });
  // JupyterLab names the new theme before its style sheet has loaded.
  document.addEventListener("load", restyle, true);
  schedule();
  return () => {
    cancelAnimationFrame(request);
    clearTimeout(ticking);
    resizes.disconnect();
    themes.disconnect();
    document.removeEventListener("load", restyle, true);
    if (model.get("playing")) change("playing", false);
  };
}

export default { initialize, render };
