// One tooltip for the page. Elements with a `tip` attribute get it on hover and on focus.
import { fill, h } from "./dom.js";

const GAP = 12;
const tooltip = h("div", { class: "tooltip", role: "tooltip", hidden: true });

/**
 * For charts that find for themselves what lies under the pointer.
 * @param {{clientX: number, clientY: number}} at
 * @param {import("./dom.js").Child[]} content
 */
export function showTip(at, ...content) {
  fill(tooltip, ...content).hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const below = at.clientY + GAP + height < innerHeight;
  const left = Math.min(at.clientX + GAP, document.documentElement.clientWidth - width - GAP);
  tooltip.style.left = `${Math.max(0, left)}px`;
  tooltip.style.top = `${Math.max(0, below ? at.clientY + GAP : at.clientY - GAP - height)}px`;
}

export function hideTip() {
  tooltip.hidden = true;
}

/** @param {Event} event */
function showOwnTip(event) {
  const owner = event.target instanceof Element ? event.target.closest("[data-tip]") : null;
  if (!owner) {
    hideTip();
    return;
  }
  const { left, bottom } = owner.getBoundingClientRect();
  const at = event instanceof MouseEvent ? event : { clientX: left, clientY: bottom };
  showTip(at, owner.getAttribute("data-tip"));
}

export function installTooltip() {
  document.body.append(tooltip);
  document.addEventListener("pointerover", showOwnTip, true);
  document.addEventListener("focusin", showOwnTip, true);
  document.addEventListener("scroll", hideTip, true);
  document.addEventListener("keydown", (event) => event.key === "Escape" && hideTip());
}
