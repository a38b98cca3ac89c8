// A stacked bar for each rank.
import { linearTicks, ruler } from "../charts/axes.js";
import { heightOf } from "../charts/pictures.js";
import { describeSplit, splitOf, stackedBar } from "../charts/split.js";
import { h } from "../dom.js";
import { secondsUpTo } from "../format.js";

/** @typedef {import("../data.js").Row} Row */
/** @typedef {[string, Row[]]} Group a title and its ranks */

/** In the order of their first ranks. @param {Row[]} ranks @returns {Group[]} */
export function byNode(ranks) {
  /** @type {Map<string, Row[]>} */
  const nodes = new Map();
  for (const rank of ranks) {
    const host = rank.host ?? "Unknown node";
    if (!nodes.has(host)) nodes.set(host, []);
    nodes.get(host)?.push(rank);
  }
  return [...nodes];
}

/** @param {Row} rank @param {number} longest */
function bar(rank, longest) {
  const split = splitOf(rank);
  const tip = [`Rank ${rank.rank} on ${rank.host}`, describeSplit(split), rank.ending !== "exit 0" && rank.ending]
    .filter(Boolean).join("\n");
  return h("li", { "data-rank": rank.rank, tip, "aria-label": tip },
    h("span", { class: "muted" }, rank.rank), stackedBar(split, longest),
    h("span", {}, secondsUpTo(longest)(rank.compute_s)));
}

/** On one scale. The table of ranks has the same figures for the keyboard. @param {Group[]} groups */
export function rankBars(groups) {
  const ranks = groups.flatMap(([, members]) => members);
  const longest = ranks.reduce((most, rank) => Math.max(most, heightOf(splitOf(rank))), 0);
  const size = ranks.length > 32 ? "dense" : ranks.length > 8 ? "" : "roomy";
  return h("div", { class: `rank-bars ${size}` }, groups.map(([title, members]) =>
    h("section", {},
      h("header", {}, h("h3", {}, title), h("span", { class: "muted" }, "Compute")),
      h("ul", {}, members.map((rank) => bar(rank, longest))),
      ruler(linearTicks(0, longest, " s", size === "dense" ? 4 : 8)))));
}

/** Cuts long groups, so that they can stand side by side. @param {Group[]} groups @returns {Group[]} */
export function inPieces(groups, most = 32) {
  return groups.flatMap(([title, members]) =>
    Array.from({ length: Math.ceil(members.length / most) }, (_, index) =>
      /** @type {Group} */ ([
        index > 0 ? `${title}, continued` : title,
        members.slice(index * most, (index + 1) * most),
      ])));
}
