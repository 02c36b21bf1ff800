// A saved stepper: the canvas, on a model that keeps its state in the page and has no kernel.

import { render } from "./canvas.js";

function revive(_key, value) {
  const packed = value?.$base64;
  return typeof packed === "string" ? Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0)) : value;
}

export default function show(el, json) {
  const state = JSON.parse(json, revive), changes = new EventTarget();
  const model = {
    get: (name) => state[name],
    set(name, value) {
      if (state[name] === value) return;
      state[name] = value;
      changes.dispatchEvent(new Event(`change:${name}`));
    },
    on: (event, listener) => changes.addEventListener(event, listener),
  };
  render({ model, el, saved: true });
}
