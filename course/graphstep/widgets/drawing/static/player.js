// The row of controls that moves through the frames. It keeps time itself, so it needs no kernel.

import { button, clamp, DISCONNECTED, element } from "./common.js";

const FRAME_MILLISECONDS = 600;
const PLAY_MILLISECONDS = 20000; // a long trace is played faster, to take no longer than this
const RACING_MILLISECONDS = 200;
const SPEEDS = { "½×": 0.5, "1×": 1, "3×": 3, max: 1000 };
const ICONS = {
  play: "M4 2l10 6-10 6z",
  pause: "M3 2h4v12H3zM9 2h4v12H9z",
  start: "M1 3h2v10H1zM9 3v10L3 8zM15 3v10L9 8z",
  back: "M3 3h2v10H3zM13 3v10L5 8z",
  forward: "M11 3h2v10h-2zM3 3v10l8-5z",
};

function icon(name) {
  const shape = element("i", "gs-icon");
  shape.style.clipPath = `path("${ICONS[name]}")`;
  return shape;
}

export class Player {
  constructor(model, onMove) {
    Object.assign(this, { model, onMove, playing: false, ahead: null, stepped: -Infinity });
    this.last = this.end;
    this.slider = Object.assign(element("input", "gs-slider"), { type: "range", ariaLabel: "Step" });
    this.slider.oninput = () => this.seek(this.slider.valueAsNumber);
    const speeds = Object.entries(SPEEDS).map(([text, speed]) => new Option(text, speed, speed === 1, speed === 1));
    this.speed = Object.assign(element("select", "gs-speed", ...speeds), { ariaLabel: "Playing speed", title: "Playing speed" });
    this.play = button(icon("play"), "Play (space)", () => this.toggle());
    this.replaying = element(
      "span",
      "gs-buttons",
      this.play,
      button(icon("start"), "Back to the start (Home)", () => this.seek(0)),
      button(icon("back"), "Step back (←)", () => this.seek(this.position - 1)),
      button(icon("forward"), "Step forward (→)", () => this.seek(this.position + 1)),
      this.speed,
    );
    this.train = button("", "", () => this.toggle());
    this.train.className = "gs-toggle";
    this.once = button("1 epoch", "", () => model.send({ event: "advance" }));
    this.reset = button("Reset", "", () => model.send({ event: "reset" }));
    this.training = element("span", "gs-buttons gs-needs-kernel", this.train, this.once, this.reset);
    this.root = element("div", "gs-player", this.training, this.replaying, this.slider);
    model.on("change:position", () => model.get("position") !== this.ahead && this.moved());
    model.on("change:scene", () => (this.ahead = null));
    model.on("change:status", () => {
      if (this.asked === (this.state === "running") || !this.trains) this.asked = undefined;
    });
  }

  get end() {
    return Math.max(this.model.get("frames").length - 1, 0);
  }

  get position() {
    return Math.min(this.ahead ?? this.model.get("position"), this.end);
  }

  // A training run is "paused", "running" or "ended". Any other trace has no state.
  get state() {
    return this.model.get("status").training;
  }

  get trains() {
    return Boolean(this.state) && this.state !== "ended" && !this.root.closest(`.${DISCONNECTED}`);
  }

  get interval() {
    return Math.min(FRAME_MILLISECONDS, PLAY_MILLISECONDS / (this.end + 1)) / this.speed.value;
  }

  // Whether steps come too fast to be read out.
  get racing() {
    return this.trains ? this.state === "running" : this.playing && this.interval < RACING_MILLISECONDS;
  }

  // A step is painted first and reported after, since telling the kernel takes longer.
  seek(wanted) {
    this.ahead = clamp(wanted, 0, this.end);
    this.moved();
  }

  moved() {
    this.stepped = performance.now();
    this.onMove();
  }

  // A growing trace is followed, unless the learner has scrubbed back.
  grew() {
    if (this.position >= this.last) this.seek(this.end);
    this.last = this.end;
  }

  toggle() {
    if (this.trains) {
      this.asked = !(this.asked ?? this.state === "running");
      this.model.send({ event: this.asked ? "start" : "pause" });
    } else {
      this.playing = !this.playing;
      if (this.playing && this.position === this.end) this.seek(0);
    }
    this.onMove(false);
  }

  // The next tick waits for each paint, so that no frame is skipped on a slow machine.
  painted() {
    clearTimeout(this.ticking);
    this.playing &&= this.position < this.end;
    if (this.playing) this.ticking = setTimeout(() => this.seek(this.position + 1), this.stepped + this.interval - performance.now());
    if (this.ahead !== null) this.reporting ||= setTimeout(() => this.report(), this.racing ? RACING_MILLISECONDS : 20);
  }

  report() {
    if (this.ahead !== null) this.model.set("position", this.position);
    this.model.save_changes();
    this.ahead = null;
    this.reporting = 0;
  }

  show(stepName) {
    const { state, trains, playing, end } = this;
    this.last = end;
    Object.assign(this.slider, { max: end, value: this.position, ariaValueText: stepName, hidden: !stepName });
    const focused = [this.train, this.once].includes(document.activeElement);
    this.replaying.hidden = trains || !stepName;
    this.training.hidden = !state;
    this.train.hidden = this.once.hidden = !trains;
    if (focused && !trains) this.play.focus({ preventScroll: true });
    const action = playing ? "Pause (space)" : "Play (space)";
    if (this.play.title !== action) {
      Object.assign(this.play, { title: action, ariaLabel: action }).replaceChildren(icon(playing ? "pause" : "play"));
    }
    // A busy kernel answers late, so the button shows at once that it was heard.
    const waiting = this.asked === undefined ? "" : this.asked ? "Starting…" : "Pausing…";
    const label = waiting || (state === "running" ? "Pause" : end ? "Resume" : "Train");
    if (this.train.textContent !== label) this.train.textContent = label;
  }

  stop() {
    clearTimeout(this.ticking);
    if (this.state === "running") this.model.send({ event: "pause" });
  }
}
