// CPU time and blocked time of threads: like threads over all ranks, then one by one.
import { stackedBar } from "../charts/split.js";
import { count, secondsUpTo } from "../format.js";
import { DataTable } from "../table.js";
import { card, empty, legend } from "../widgets.js";
import { greatestColumn, programColumn } from "./mpi_columns.js";

/** @typedef {import("../data.js").Row} Row */
/** @typedef {import("../table.js").Column} Column */

/** @param {Row[]} rows @param {(value: any) => string} time @returns {Column[]} */
function timeColumns(rows, time) {
  const longest = rows.reduce((most, row) => Math.max(most, row.cpu_s + row.queued_s + row.blocked_s), 0);
  return [
    {
      key: "bar", title: "Time", class: "name thread-bar", format: time, value: (row) => row.cpu_s,
      cell: (row) =>
        stackedBar([["--compute", row.cpu_s], ["--series-6", row.queued_s], ["--border", row.blocked_s]], longest),
    },
    { key: "cpu_s", title: "CPU", format: time },
    { key: "queued_s", title: "Queued", format: time, class: "wide", tip: "Ready to run, but without a CPU" },
    { key: "blocked_s", title: "Blocked", format: time, class: "wide", tip: "Asleep or waiting for I/O, sampled" },
  ];
}

function timeLegend() {
  return legend([["--compute", "On a CPU, in MPI too"], ["--series-6", "Queued for a CPU"], ["--border", "Blocked"]]);
}

/** @param {Row[]} groups @param {(value: any) => string} time */
function groupCard(groups, time) {
  return card("Threads over all ranks",
    "A row is the mean of the threads that have this number and name in their rank.",
    timeLegend(),
    new DataTable({
      name: "thread-groups", rows: groups,
      columns: [
        ...programColumn(groups),
        { key: "thread", title: "Thread" },
        { key: "name", title: "Name", value: (row) => (row.thread === null ? "[all further threads]" : row.name) },
        { key: "threads", title: "Count", format: count },
        ...timeColumns(groups, time),
        { key: "cpu_min_s", title: "Min", format: time, class: "wide", tip: "The least CPU time of any of them" },
        greatestColumn("cpu_max_s", "cpu_max_rank", time),
      ],
    }).element);
}

/** @type {import("../state.js").View} */
export const threads = {
  name: "threads",
  title: "Threads",
  order: 70,
  reports: ["threads"],
  render({ run }) {
    const { rows, note } = run.table("threads");
    const time = secondsUpTo(run.info.elapsed_s);
    const several = run.table("ranks").count > 1;
    if (rows.length === 0) return card("Threads", null, empty("No threads were recorded in this run."));
    return [
      several && groupCard(run.rows("thread_groups"), time),
      card("Each thread", note, !several && timeLegend(), new DataTable({
        name: "threads", rows, search: rows.length > 8 ? "Search ranks and names" : undefined,
        columns: [
          { key: "rank", title: "Rank" },
          { key: "thread", title: "Thread" },
          { key: "name", title: "Name" },
          { key: "process", title: "Process", class: "wide" },
          { key: "tid", title: "TID", class: "wide" },
          ...timeColumns(rows, time),
        ],
      }).element),
    ];
  },
};
