// How the run was started and measured, and where its ranks ran.
import { project } from "../data.js";
import { h } from "../dom.js";
import { count, known, percent, seconds } from "../format.js";
import { go } from "../state.js";
import { DataTable } from "../table.js";
import { card, copyable, facts } from "../widgets.js";
import { nextStepsCard } from "./next_steps.js";
import { notesCard } from "./notes.js";

/** @typedef {import("../data.js").Run} Run */
/** @typedef {import("../data.js").Row} Row */

/** @param {Row} info */
function started({ start_unix_s: start }) {
  const date = new Date(1000 * start);
  return known(start) && known(date.getTime()) ? `${date.toISOString().slice(0, -5).replace("T", " ")} UTC` : null;
}

/** @param {Run} run */
function runCard({ info }) {
  return card(`Run ${info.id}`, null, info.command && copyable(info.command), facts([
    ["Started", started(info)],
    ["Elapsed", seconds(info.elapsed_s)],
    ["Ending", `${info.ending ?? "unknown"} (${info.status})`],
    ["Ranks profiled", `${info.profiled_ranks} (${count(info.profiled_count)} of ${count(info.world_size)})`],
    ["Slurm job", info.job_id],
    ["Step", info.step_id],
    ["Array task", known(info.array_job_id) && `${info.array_job_id}_${info.array_task_id}`],
    ["Job name", info.job_name],
    ["Requeued", info.restart > 0 && info.restart],
    ["Cluster", info.cluster],
    ["Partition", info.partition],
    ["Nodes", info.nodes ?? count(info.host_count)],
    ["Time limit", known(info.time_limit_s) && `${count(info.time_limit_s / 60)} min`],
  ]));
}

/** @param {Run} run */
function measurementCard({ info }) {
  return card("Measurement", null, facts([
    ["Analysis", info.analysis],
    ["Sampler", info.sampler],
    ["Samples", `${count(info.samples)} taken, ${count(info.samples_lost)} lost`],
    ["Complete stacks", percent(info.stacks_complete, 1)],
    ["Overhead", known(info.overhead_s) && `${seconds(info.overhead_s)} per rank, estimated`],
    ["Writer", info.writer],
  ]));
}

/** @param {Run} run */
function bindingCard(run) {
  const table = new DataTable({
    name: "binding",
    rows: run.rows("ranks"),
    search: run.table("ranks").count > 10 ? "Search ranks and nodes" : undefined,
    columns: [
      { key: "rank", title: "Rank", class: "figure" },
      { key: "host", title: "Node" },
      { key: "cpus", title: "CPUs" },
      { key: "binding", title: "Binding" },
      { key: "cpu_model", title: "Processor", class: "wide" },
      { key: "cpu_isa", title: "Vectors", class: "wide" },
      { key: "ending", title: "Ending", class: "name" },
    ],
  });
  return card("Binding", run.table("ranks").note, table.element);
}

/** @param {Run} run */
function runsCard(run) {
  const table = new DataTable({
    name: "runs",
    rows: project.runs.map(({ listed }) => listed),
    columns: [
      { key: "id", title: "Run", class: "figure" },
      { key: "started", title: "Started", class: "wide", value: started },
      { key: "command", title: "Command", class: "name" },
      { key: "world_size", title: "Ranks", format: count },
      { key: "elapsed_s", title: "Elapsed", format: seconds },
      { key: "status", title: "Status", class: "wide" },
      { key: "ending", title: "Ending", class: "wide" },
    ],
    onSelect: ({ id }) => go({ run: id }),
    isSelected: ({ id }) => id === run.id,
  });
  return project.runs.length > 1 && card("Runs of this project", null, table.element);
}

/** @type {import("../state.js").View} */
export const runDetails = {
  name: "run",
  title: "Run",
  order: 90,
  reports: ["runs"],
  render: ({ run }) => [
    nextStepsCard(run),
    h("div", { class: "columns" }, runCard(run), h("div", { class: "stack" }, measurementCard(run), notesCard(run))),
    bindingCard(run),
    runsCard(run),
  ],
};
