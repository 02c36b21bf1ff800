// The legend under the picture.

import { element, formatNumber } from "./common.js";

const LEGEND_KEYS = 14;

export function legendItems({ legend, marks }, theme) {
  const key = (text, className, background = "") => {
    const swatch = element("i", className);
    swatch.style.background = background;
    return element("span", "gs-key", swatch, text);
  };
  const items = legend.label ? [element("span", "gs-label", legend.label)] : [];
  if (legend.ticks) {
    const bar = element("i", "");
    bar.style.background = `linear-gradient(to right, ${theme.palette.filter((_, i) => i % 23 === 0)})`;
    const ticks = legend.ticks.map((tick) => element("span", "", formatNumber(tick, 2)));
    items.push(element("span", "gs-ramp", bar, element("span", "", ...ticks)));
  }
  const keys = legend.keys ?? [];
  items.push(...keys.slice(0, LEGEND_KEYS).map(([name, place]) => key(name, "gs-swatch", theme.palette[place])));
  if (keys.length > LEGEND_KEYS) items.push(element("span", "", `and ${keys.length - LEGEND_KEYS} more`));
  return [...items, ...Object.entries(marks).map(([mark, text]) => key(text, `gs-mark-${mark}`))];
}
