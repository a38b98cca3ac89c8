// Time split into compute and the kinds of MPI time, the same way in every chart.
import { h } from "../dom.js";
import { known, percent, seconds } from "../format.js";
import { extent, legend } from "../widgets.js";
import { heightOf } from "./pictures.js";

/** @typedef {import("./pictures.js").Stack} Stack */

/** @type {Record<string, string>} */
const NAMES = {
  "--compute": "Compute",
  "--wait": "MPI wait",
  "--transfer": "MPI transfer",
  "--setup": "MPI start and end",
  "--mpi": "Other MPI",
  "--border": "Not known",
};

/**
 * What cannot be told apart in the row is "other".
 * @param {import("../data.js").Row} row of ranks or of the heat map
 * @returns {Stack}
 */
export function splitOf(row) {
  if (!known(row.mpi_s)) return [["--border", row.elapsed_s ?? 0]];
  const rest = Math.max(0, row.mpi_s - (row.wait_s ?? 0) - (row.transfer_s ?? 0));
  return [
    ["--compute", row.compute_s ?? 0],
    ["--wait", row.wait_s ?? 0],
    ["--transfer", row.transfer_s ?? 0],
    [known(row.transfer_s) ? "--setup" : "--mpi", rest],
  ];
}

/** @param {Stack[]} stacks @param {number[]} weights for each, adding up to 1 @returns {Stack} */
export function blend(stacks, weights = stacks.map(() => 1 / stacks.length)) {
  const sums = new Map(Object.keys(NAMES).map((colour) => [colour, 0]));
  stacks.forEach((stack, index) => {
    for (const [colour, amount] of stack) sums.set(colour, (sums.get(colour) ?? 0) + amount * weights[index]);
  });
  return [...sums].filter(([, amount]) => amount > 1e-8);
}

/** @param {Stack[]} stacks */
export function splitLegend(stacks) {
  const used = blend(stacks).map(([colour]) => colour);
  const alone = !used.includes("--wait");
  return legend(used.map((colour) => [colour, colour === "--mpi" && alone ? "MPI" : NAMES[colour]]));
}

/** A line for each part. @param {Stack} stack */
export function describeSplit(stack) {
  return stack.filter(([, amount]) => amount > 1e-8)
    .map(([colour, amount]) => `${NAMES[colour]} ${seconds(amount)} (${percent(amount / heightOf(stack))})`)
    .join("\n");
}

/** @param {Stack} stack @param {number} longest the amount that fills the bar */
export function stackedBar(stack, longest) {
  return h("span", { class: "stacked-bar" }, stack.map(([colour, amount]) =>
    h("span", { style: { width: extent(amount / longest), background: `var(${colour})` } })));
}
