// Where each rank's time went, who makes the others wait, and the ranks' event counts.
import { splitLegend, splitOf } from "../charts/split.js";
import { h } from "../dom.js";
import { bytes, count, fixed, known, percent, placeLabel, seconds, secondsUpTo } from "../format.js";
import { href } from "../state.js";
import { DataTable } from "../table.js";
import { badge, card, facts } from "../widgets.js";
import { programColumn } from "./mpi_columns.js";
import { byNode, inPieces, rankBars } from "./ranks_bars.js";
import { manyRanks } from "./ranks_many.js";

/** @typedef {import("../data.js").Row} Row */
/** @typedef {import("../data.js").Run} Run */

const MAX_BARS = 128;

/** @param {Row} finding */
function headline({ cause, slow_ranks: ranks, host, cores }) {
  const several = /[,-]/.test(ranks ?? "");
  const list = ranks?.length > 60 ? `${ranks.slice(0, ranks.lastIndexOf(",", 60))},…` : ranks;
  const who = `${several ? "Ranks" : "Rank"} ${list}`;
  /** @type {Record<string, string>} */
  const sentences = {
    work: `${who} ${several ? "have" : "has"} more work than the others`,
    serial: `${who} works alone while the others wait`,
    moving: "The slowest rank changes over time",
    "cpu lost": `${who} lost CPU time to something else`,
    "shared core": `${who} ${several ? "share" : "shares"} cores ${cores} with other ranks`,
    "slow node": `Node ${host} is slower than the others`,
  };
  return sentences[cause] ?? `${who}: ${cause}`;
}

/** @param {Row} finding */
function findingItem(finding) {
  return h("li", {},
    h("h3", {}, headline(finding), " ", badge(`costs up to ${seconds(finding.gain_s)}`, "warn")),
    facts([
      ["Where", known(finding.id) &&
        h("a", { href: href({ view: "loops", place: finding.id, range: null }) }, placeLabel(finding))],
      ["Time there", known(finding.slow_s) && known(finding.slowest_rank) &&
        `${seconds(finding.slow_s)} on rank ${finding.slowest_rank}, ${seconds(finding.others_s)} on the others`],
      ["The others wait in", finding.waits_at && h("a", {
        href: href({ view: "mpi", range: null, options: { call: finding.waits_at.split(" ")[0] } }),
      }, finding.waits_at)],
    ]));
}

/** @param {Run} run */
function imbalanceCard(run) {
  const findings = run.rows("imbalance");
  const balance = run.metric("load_balance");
  if (run.table("ranks").count < 2 || run.table("mpi").count === 0) return null;
  const counted = run.table("ranks").column("mpi_basis").includes("counted");
  return card("Imbalance",
    known(balance) && `Load balance is ${fixed(balance, 2)}: the ranks' mean useful time over the greatest. 1 is even.`,
    findings.length > 0 ? h("ul", { class: "imbalances" }, findings.map(findingItem))
      : h("p", {}, counted ? "No rank was found to keep the others waiting."
        : "MPI calls were not counted, so waiting could not be traced to a cause."));
}

/** @param {Row[]} ranks */
function tableCard(ranks) {
  const time = secondsUpTo(ranks.reduce((most, rank) => Math.max(most, rank.elapsed_s), 0));
  return card("All ranks", null, new DataTable({
    name: "ranks", rows: ranks, search: ranks.length > 8 ? "Search ranks, nodes and endings" : undefined,
    columns: [
      { key: "rank", title: "Rank" },
      { key: "host", title: "Node" },
      ...programColumn(ranks),
      { key: "elapsed_s", title: "Elapsed", format: time, class: "wide" },
      { key: "compute_s", title: "Compute", format: time, tip: "Elapsed time outside MPI, running or not" },
      { key: "mpi_s", title: "MPI", format: time, tip: "Summed over the rank's threads" },
      { key: "wait_s", title: "Wait", format: time, tip: "The estimated part of MPI spent waiting for other ranks" },
      { key: "cpu_s", title: "CPU", format: time, class: "wide", tip: "Of all its processes and threads" },
      { key: "peak_rss_bytes", title: "Peak memory", format: bytes, class: "wide" },
      { key: "binding", title: "Binding", class: "wide" },
      { key: "ending", title: "Ending", class: ranks.every((rank) => rank.ending === "exit 0") ? "wide" : "" },
    ],
  }).element);
}

/** @param {import("../data.js").Table} counters */
function counterCard(counters) {
  return counters.count > 0 && card("Event counters", counters.note ?? "Each rank's totals.", new DataTable({
    name: "counters", rows: counters.rows, search: "Search events and ranks",
    columns: [
      { key: "rank", title: "Rank" },
      { key: "event", title: "Event" },
      { key: "count", title: "Count", format: count },
      { key: "counted_fraction", title: "Counted for", format: percent, tip: "Under 100%, the count is scaled up" },
      { key: "instructions_per_cycle", title: "Per cycle", format: (ratio) => fixed(ratio, 2), class: "wide" },
      { key: "reason", title: "Remark", class: "name",
        value: (row) => row.reason ?? (row.user_only ? "user code only" : "") },
    ],
  }).element);
}

/** @type {import("../state.js").View} */
export const ranks = {
  name: "ranks",
  title: "Ranks",
  order: 40,
  reports: ["ranks", "imbalance", "counters"],
  render({ run }) {
    const rows = run.rows("ranks");
    const threaded = rows.some((rank) => rank.compute_s + rank.mpi_s > 1.02 * rank.elapsed_s);
    return h("div", { class: "ranks-view" },
      imbalanceCard(run),
      rows.length > MAX_BARS ? manyRanks(rows)
        : card("Time by rank", threaded && "MPI time is summed over threads, so a bar can exceed the elapsed time.",
          splitLegend(rows.map(splitOf)), rankBars(inPieces(byNode(rows)))),
      tableCard(rows),
      counterCard(run.table("counters")));
  },
};
