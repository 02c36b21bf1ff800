// Helpers that the other modules share. Text always goes in as text, never as markup.

export const RINGED = 1, FOCUS = 2, WRONG = 4, NAMED = 8;
export const STANDARD_SIZE = 50;
export const DISCONNECTED = "jupyter-widgets-disconnected";
export const TAU = 2 * Math.PI;

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

export function button(content, label, onclick) {
  return Object.assign(element("button", "", content), { type: "button", onclick }, label && { title: label, ariaLabel: label });
}

// Buffers arrive at any offset, and a typed array needs an aligned one.
export function typed(Type, view) {
  if (!view) return new Type(0);
  return new Type(view.buffer.slice(view.byteOffset, view.byteOffset + view.byteLength));
}

export function formatNumber(value, digits = 3) {
  if (!Number.isFinite(value)) return String(value);
  const size = Math.abs(value);
  if (size >= 1e7 || (size > 0 && size < 1e-4)) return Number(value.toPrecision(digits)).toExponential();
  return String(size >= 1000 ? Math.round(value) : Number(value.toPrecision(digits)));
}

export function channels(hex) {
  return [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
}

export function readTheme(root, scene) {
  const style = getComputedStyle(root);
  const [red, green, blue] = style.color.match(/[\d.]+/g).map(Number);
  const name = red + green + blue > 380 ? "dark" : "light";
  root.dataset.theme = name;
  const colour = (role) => style.getPropertyValue(`--gs-${role}`).trim();
  const palette = scene.palette[name];
  return {
    dark: name === "dark",
    palette,
    channels: palette.map(channels),
    font: style.fontFamily,
    ...Object.fromEntries(
      ["ink", "faint", "paper", "edge", "rule", "accent", "alarm", "line"].map((role) => [role, colour(role)]),
    ),
  };
}

// Match a canvas to its size on screen, and return its cleared context in CSS pixels.
export function prepare(canvas, width, height) {
  const ratio = window.devicePixelRatio || 1;
  const [across, down] = [Math.round(width * ratio), Math.round(height * ratio)];
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const context = canvas.getContext("2d");
  context.setTransform(ratio, 0, 0, ratio, 0, 0);
  context.clearRect(0, 0, width, height);
  return context;
}

export function haloText(context, theme, text, x, y, colour = theme.ink) {
  Object.assign(context, { lineWidth: 3, lineJoin: "round", strokeStyle: theme.paper, fillStyle: colour });
  context.strokeText(text, x, y);
  context.fillText(text, x, y);
}
