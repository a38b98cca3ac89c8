// Histograms of message sizes, in the powers of two of the sizes report.
import { withAxes } from "../charts/axes.js";
import { stackedColumns } from "../charts/pictures.js";
import { blend, describeSplit, splitLegend } from "../charts/split.js";
import { Surface } from "../charts/surface.js";
import { h } from "../dom.js";
import { bytes, count, plural } from "../format.js";
import { empty, legend } from "../widgets.js";
import { restColour } from "./mpi_columns.js";

/** @typedef {import("../data.js").Row} Row */

/** @param {Row} row of sizes */
function classOf(row) {
  return row.from_bytes > 0 ? Math.round(Math.log2(row.from_bytes)) + 1 : 0;
}

/** @param {number} sizeClass */
function leastOf(sizeClass) {
  return sizeClass > 0 ? bytes(2 ** (sizeClass - 1)).replace(/\.0+ /, " ") : "0";
}

/** The same for all histograms of a run, so that they compare. @param {Row[]} sizes */
export function classCount(sizes) {
  return sizes.reduce((most, row) => Math.max(most, classOf(row) + 1), 12);
}

/** @param {Row[]} rows @param {number} classes */
function byClass(rows, classes) {
  return Array.from({ length: classes }, (_, index) => {
    const own = rows.filter((row) => classOf(row) === index);
    return {
      calls: own.reduce((sum, row) => sum + row.calls, 0),
      time: blend(own.map((row) => [["--wait", row.wait_s ?? 0], [restColour(row), row.time_s - (row.wait_s ?? 0)]]),
        own.map(() => 1)),
    };
  });
}

/** Calls by size, small enough for a table's cell. @param {Row[]} rows @param {number} classes */
export function sparkline(rows, classes) {
  const { picture } = stackedColumns(byClass(rows, classes).map(({ calls }) => [["--muted", calls]]), { unit: "" });
  picture.classList.add("sparkline");
  return picture;
}

/** Calls, and time, by size. @param {Row[]} rows @param {number} classes */
export function sizeCharts(rows, classes) {
  if (rows.length === 0) return empty("These calls were sampled, not counted, so their sizes are not known.");
  const bins = byClass(rows, classes);
  /** @type {import("../charts/axes.js").Tick[]} */
  const ticks = bins.flatMap((_, index) =>
    (index % (classes > 24 ? 5 : 3) === 1 ? [[index / classes, leastOf(index)]] : []));
  /** @param {number} index */
  const describe = (index) => [
    index === 0 ? "No bytes" : `From ${leastOf(index)} to under ${leastOf(index + 1)}`,
    plural(bins[index].calls, "call"),
    describeSplit(bins[index].time),
  ].filter(Boolean).join("\n");
  /** @param {string} name @param {string} title @param {ReturnType<typeof stackedColumns>} drawn */
  const chart = (name, title, drawn) => withAxes(
    new Surface({ name, label: `${title} by size`, columns: classes, rows: 1, style: { height: "130px" }, describe },
      drawn.picture).element,
    { title: "Bytes in a call (first column: none)", ticks }, { title, ticks: drawn.ticks });

  return h("div", { class: "columns" },
    h("div", { class: "chart-group" },
      legend([["--muted", `${count(bins.reduce((sum, { calls }) => sum + calls, 0))} calls in all ranks`]]),
      chart("size-calls", "Calls", stackedColumns(bins.map(({ calls }) => [["--muted", calls]]),
        { unit: "", counts: true }))),
    h("div", { class: "chart-group" },
      splitLegend(bins.map(({ time }) => time)),
      chart("size-time", "Time", stackedColumns(bins.map(({ time }) => time), { unit: " s" }))));
}
