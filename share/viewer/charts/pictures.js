// What is drawn on a Surface. Both kinds stretch to its size.
import { h, svg } from "../dom.js";
import { linearTicks } from "./axes.js";

/** @typedef {[string, number][]} Stack colour tokens and their amounts, from the bottom up */

/** The least height of a stack that is not empty, so that one rank among thousands still shows. */
const VISIBLE = 0.02;

/**
 * @param {number} columns @param {number} rows
 * @param {[number, number, string][]} cells column, row and colour
 */
export function mosaic(columns, rows, cells) {
  const canvas = h("canvas", { width: columns, height: rows });
  const paint = canvas.getContext("2d");
  if (!paint) return canvas;
  for (const [column, row, colour] of cells) {
    paint.fillStyle = colour;
    paint.fillRect(column, row, 1, 1);
  }
  return canvas;
}

/** @param {Stack} stack */
export function heightOf(stack) {
  return stack.reduce((sum, [, amount]) => sum + amount, 0);
}

/**
 * Stacked columns, and the ticks of their axis.
 * @param {Stack[]} stacks
 * @param {{unit: string, gap?: number, counts?: boolean, pieces?: number}} options gap is a share
 *   of a column's width
 */
export function stackedColumns(stacks, { unit, gap = 0.12, counts = false, pieces = 4 }) {
  const top = Math.max(...stacks.map(heightOf), 0) || 1;
  /** @type {import("./axes.js").Tick[]} */
  const ticks = linearTicks(0, top, unit, pieces, Number(counts)).map(([at, label]) => [1 - at, label]);
  const picture = svg("svg", { viewBox: `0 0 ${stacks.length} 1`, preserveAspectRatio: "none" },
    ticks.map(([y]) => svg("line", { x1: 0, x2: stacks.length, y1: y, y2: y })),
    stacks.map((stack, index) => {
      const scale = Math.max(1 / top, counts ? VISIBLE / heightOf(stack) : 0);
      let y = 1;
      return stack.filter(([, amount]) => amount > 0).map(([colour, amount]) => svg("rect", {
        x: index + gap / 2, width: 1 - gap, y: (y -= amount * scale), height: amount * scale,
        style: { fill: `var(${colour})` },
      }));
    }));
  return { picture, ticks };
}
