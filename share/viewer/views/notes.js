// What is missing from a run, and how far its figures can be trusted.
import { h } from "../dom.js";
import { percent, plural } from "../format.js";
import { card } from "../widgets.js";

/** @typedef {import("../data.js").Run} Run */

/** The summary screen's cautions, with the thresholds of src/report/doubts.c. @param {Run} run */
function cautions(run) {
  const { samples, samples_lost: lost, stacks_complete: whole, profiled_count, world_size } = run.info;
  const queued = run.metric("queued_fraction") ?? 0;
  const unsampled = run.rows("survey").find((row) => row.function === "[kernel or unsampled]")?.self_fraction;
  return [
    samples > 0 && queued > 0.1 && `The machine was crowded: no CPU for ${percent(queued)} of the time.`,
    profiled_count < world_size && "Not all ranks were profiled.",
    samples > 0 && samples < 100 && "There are few samples, so shares are rough.",
    lost > 0 && `${plural(lost, "sample")} could not be kept.`,
    (whole ?? 1) < 0.95 && `${percent(1 - whole)} of stacks are incomplete.`,
    samples > 0 && unsampled > 0.2 && `${percent(unsampled)} of CPU time is in the kernel or unsampled.`,
  ].filter(Boolean);
}

/** @param {Run} run */
export function notesCard(run) {
  /** @type {string[]} */
  const notes = [...(run.info.notes ?? "").split("\n").filter(Boolean), ...cautions(run)];
  return card("Notes", null, notes.length > 0
    ? h("ul", { class: "notes" }, notes.map((note) => h("li", {}, note)))
    : h("p", { class: "muted" }, "This run has no notes."));
}
