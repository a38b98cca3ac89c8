// One colour scale for every heat map. Its lightness changes steadily, so that it reads the same
// under any colour blindness. The greatest values stand out most from the theme's background.
import { h } from "../dom.js";
import { ruler } from "./axes.js";

const STOPS = [[250, 240, 170], [150, 214, 160], [52, 170, 178], [38, 106, 170], [44, 46, 124]];

function stops() {
  return document.documentElement.dataset.theme === "dark" ? [...STOPS].reverse() : STOPS;
}

/** @param {number} fraction from 0 to 1 */
export function ramp(fraction) {
  const at = Math.min(1, Math.max(0, fraction)) * (STOPS.length - 1);
  const below = Math.min(Math.floor(at), STOPS.length - 2);
  const [from, to] = stops().slice(below);
  const mixed = from.map((value, i) => value + (to[i] - value) * (at - below));
  return `rgb(${mixed.map(Math.round).join()})`;
}

/** @param {string} title @param {import("./axes.js").Tick[]} ticks */
export function rampLegend(title, ticks) {
  const colours = stops().map((stop) => `rgb(${stop.join()})`).join();
  return h("div", { class: "ramp" }, h("span", { class: "muted" }, title),
    h("div", {},
      h("div", { class: "colours", style: { background: `linear-gradient(90deg,${colours})` } }),
      ruler(ticks)));
}
