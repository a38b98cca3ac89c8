// MPI functions, their call sites and message sizes, and the traffic between ranks.
import { splitLegend } from "../charts/split.js";
import { fill, h } from "../dom.js";
import { bytes, count, secondsUpTo } from "../format.js";
import { rowsInRange, siteKey } from "../ranged.js";
import { go } from "../state.js";
import { DataTable } from "../table.js";
import { card, empty } from "../widgets.js";
import { barColumn, greatestColumn, programColumn, restColour, waitColumn } from "./mpi_columns.js";
import { siteName, siteSource } from "./mpi_columns.js";
import { classCount, sizeCharts, sparkline } from "./mpi_sizes.js";
import { trafficCard } from "./mpi_traffic.js";

/** @typedef {import("../data.js").Row} Row */
/** @typedef {import("../table.js").Column} Column */
/** @typedef {import("../state.js").Context} Context */

/** @param {Row[]} rows @param {boolean} ranged @returns {Column[]} */
function figureColumns(rows, ranged) {
  const time = secondsUpTo(rows.reduce((most, row) => Math.max(most, row.time_s), 0));
  return [
    ...programColumn(rows),
    { key: "time_s", title: "Time", format: time, tip: "The mean over ranks, summed over a rank's threads" },
    waitColumn(time, ranged),
    barColumn(rows),
    ...(ranged ? [] : [greatestColumn("time_max_s", "time_max_rank", time)]),
    { key: "calls", title: "Calls", format: count, class: "wide", tip: "In all ranks together" },
  ];
}

/** The function or the site in the address. @param {Context} context @param {Row} row */
function isChosen({ state: { options } }, row) {
  return (!options.call || row.call === options.call) && (!options.site || options.site === String(row.address));
}

/** Choosing a row again lets go of it. @param {Context} context @param {Record<string, string>} options */
function choose({ state }, options) {
  const same = state.options.call === options.call && state.options.site === options.site;
  go({ options: same ? {} : options });
}

/** @param {Context} context @param {Row[]} rows @param {boolean} ranged */
function functionTable(context, rows, ranged) {
  const { state } = context;
  return new DataTable({
    name: "mpi", rows, sort: "time_s",
    columns: [
      { key: "call", title: "Function", class: "name" },
      ...figureColumns(rows, ranged),
      ...(ranged ? [] : [
        { key: "bytes_sent", title: "Sent", format: bytes, class: "wide" },
        { key: "bytes_received", title: "Received", format: bytes, class: "wide" },
      ]),
    ],
    onSelect: (row) => choose(context, { call: row.call }),
    isSelected: (row) => row.call === state.options.call && !state.options.site,
  });
}

/** @param {Context} context @param {Row[]} rows @param {boolean} ranged */
function siteTable(context, rows, ranged) {
  const sizes = context.run.rows("sizes");
  const classes = classCount(sizes);
  /** @type {Map<string, Row[]>} */
  const bySite = new Map();
  for (const row of sizes) bySite.set(siteKey(row), [...(bySite.get(siteKey(row)) ?? []), row]);
  /** A wait has the sizes of its requests, but no bytes of its own. @param {Row} row */
  const meanSize = (row) =>
    (row.mean_bytes === 0 && bySite.get(siteKey(row))?.some((size) => size.from_bytes > 0) ? null : row.mean_bytes);
  return new DataTable({
    name: "callsites", rows, sort: "time_s", search: "Search calls, callers and files",
    columns: [
      { key: "call", title: "Call site", class: "name", value: siteName },
      { key: "source", title: "Source", class: "wide muted", value: siteSource },
      ...figureColumns(rows, ranged),
      ...(ranged ? [] : [{
        key: "mean_bytes", title: "Mean size", format: bytes, class: "wide",
        tip: "Bytes in a call. The bars are its calls by size, small on the left",
        cell: (/** @type {Row} */ row) => h("span", { class: "call-sizes" },
          sparkline(bySite.get(siteKey(row)) ?? [], classes), h("span", {}, bytes(meanSize(row)))),
      }]),
    ],
    onSelect: (row) => choose(context, { call: row.call, site: String(row.address) }),
    isSelected: (row) => Boolean(context.state.options.site) && isChosen(context, row),
  });
}

/** @param {Context} context */
function sizesCard(context) {
  const { run, state: { options } } = context;
  const sizes = run.rows("sizes");
  const rows = sizes.filter((row) => isChosen(context, row) && (options.call || !row.setup));
  const subject = options.site && rows[0] ? `${siteName(rows[0])} (${siteSource(rows[0])})` : options.call;
  return card(subject ? `Message sizes of ${subject}` : "Message sizes",
    subject ? "Over the whole run. Select the row again for all calls."
      : "Over the whole run, without MPI's start and end. Select a function or a call site for its own.",
    rows.length === 0 && sizes.length > 0 ? empty("No such call was counted.") : sizeCharts(rows, classCount(sizes)));
}

/** @param {import("../data.js").Run} run */
function whyNoCalls(run) {
  return run.table("ranks").column("mpi_basis").includes("unknown")
    ? "This program's MPI calls could not be counted, and no sample fell in one. The Run tab has the reason."
    : "No MPI calls were seen in this run.";
}

/** @type {import("../state.js").View} */
export const mpi = {
  name: "mpi",
  title: "MPI",
  order: 50,
  reports: ["mpi", "callsites", "sizes", "traffic"],
  ranged: true,
  render(context) {
    const { run, state, watch } = context;
    if (run.table("mpi").count === 0) return card("MPI", null, empty(whyNoCalls(run)));
    const range = run.table("slices").count > 0 ? state.range : null;
    const calls = rowsInRange(run, "mpi", range) ?? [];
    const functions = functionTable(context, calls, Boolean(range));
    const sites = siteTable(context, rowsInRange(run, "callsites", range) ?? [], Boolean(range));
    const sizes = h("div", {}, sizesCard(context));
    const caption = range && "Within the time range. Slices hold no bytes, and no spread over ranks.";

    watch(["options"], () => {
      functions.showSelection();
      sites.showSelection();
      fill(sizes, sizesCard(context));
    });
    return h("div", { class: "mpi-view" },
      card("MPI functions", caption || "Waiting is an estimate: the time beyond what the transfer needs.",
        splitLegend(calls.map((row) => [["--wait", row.wait_s ?? 0], [restColour(row), row.time_s]])),
        calls.length > 0 ? functions.element : empty("No MPI calls fall in this range.")),
      sizes,
      calls.length > 0 && card("Call sites", caption, sites.element),
      trafficCard(run));
  },
};
