// The small pieces that views are made of.
import { h } from "./dom.js";
import { known } from "./format.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * @param {string} title
 * @param {Child} caption what the figures mean, or null
 * @param {Child[]} content
 */
export function card(title, caption, ...content) {
  return h("section", { class: "card" },
    h("header", {}, h("h2", {}, title), caption && h("p", { class: "muted" }, caption)),
    ...content);
}

/** Says why there is nothing to show. @param {Child[]} reason */
export function empty(...reason) {
  return h("p", { class: "empty" }, ...reason);
}

/** @param {string} text @param {"good" | "warn" | "plain"} [tone] */
export function badge(text, tone = "plain") {
  return h("span", { class: `badge ${tone}` }, text);
}

/** @param {string} colour a token such as "--compute" */
export function swatch(colour) {
  return h("span", { class: "swatch", style: { background: `var(${colour})` } });
}

/** @param {[string, Child][]} entries colour tokens and their meanings */
export function legend(entries) {
  return h("ul", { class: "legend" }, entries.map(([colour, text]) => h("li", {}, swatch(colour), text)));
}

/** A share of 1, as a width or a position. @param {number | null} fraction */
export function extent(fraction) {
  return `${known(fraction) ? 100 * Math.min(1, Math.max(0, fraction)) : 0}%`;
}

/** @param {number | null} fraction @param {string} [colour] a token */
export function meter(fraction, colour = "--compute") {
  return h("span", { class: "meter" },
    h("span", { style: { width: extent(fraction), background: `var(${colour})` } }));
}

/**
 * Buttons of which one is pressed.
 * @param {string} label
 * @param {[string, string][]} choices values and their titles
 * @param {string} chosen
 * @param {(value: string) => void} onChoose
 */
export function segmented(label, choices, chosen, onChoose) {
  const buttons = choices.map(([value, title], index) =>
    h("button", {
      value,
      "aria-pressed": String(value === chosen),
      onclick: () => {
        buttons.forEach((button, i) => button.setAttribute("aria-pressed", String(i === index)));
        onChoose(value);
      },
    }, title));
  return h("div", { class: "segmented", role: "group", "aria-label": label }, buttons);
}

/** Names and values; those without a value are left out. @param {[string, Child][]} entries */
export function facts(entries) {
  return h("dl", { class: "facts" }, entries
    .filter(([, value]) => value !== null && value !== undefined && value !== false)
    .map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));
}

/** A command line with a button that copies it. @param {string} text */
export function copyable(text) {
  const code = h("code", {}, text);
  const button = h("button", { "aria-live": "polite", onclick: copy }, "Copy");

  async function copy() {
    getSelection()?.selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected: press Ctrl+C";
    }
  }
  return h("div", { class: "copyable" }, code, button);
}
