// Where the ranks of a partial run last were.
import { placeLabel, placeSource, rankList, seconds } from "../format.js";
import { go } from "../state.js";
import { DataTable } from "../table.js";
import { card } from "../widgets.js";

/** @typedef {import("../data.js").Row} Row */

/** "MPI_Recv in exchange at halo.c:31". @param {Row} rank */
function label({ last_kind: kind, last_call: call, last_function: name, last_file: file, last_line: line }) {
  const place = { kind, function: name, file, line };
  if (!call) return placeLabel(place);
  return `${kind === "mpi" ? "" : "after "}${call}${name ? ` in ${placeLabel(place)}` : ""}` +
    (file && line ? ` at ${placeSource(place)}` : "");
}

/** @param {(number | null)[]} values */
function greatest(values) {
  return values.reduce((most, value) => (most === null || (value ?? most) > most ? value : most), null);
}

/** In a deadlock the few ranks that stand apart are the ones to look at. @param {Row[]} ranks */
function smallestGroupsFirst(ranks) {
  /** @type {Map<string, Row[]>} */
  const groups = new Map();
  for (const rank of ranks.filter((row) => row.last_kind)) {
    const members = groups.get(label(rank)) ?? [];
    members.push(rank);
    groups.set(label(rank), members);
  }
  return [...groups].sort(([, a], [, b]) => a.length - b.length).map(([position, members]) => ({
    position,
    id: members[0].last_id,
    ranks: rankList(members.map(({ rank }) => rank), 8),
    last_call_s: greatest(members.map((rank) => rank.last_call_s)),
    last_age_s: greatest(members.map((rank) => rank.last_age_s)),
  }));
}

/** @param {import("../data.js").Run} run */
export function positionsCard(run) {
  if (run.info.status === "complete") return null;
  const rows = smallestGroupsFirst(run.rows("ranks"));
  const table = new DataTable({
    name: "positions",
    rows,
    columns: [
      { key: "ranks", title: "Ranks" },
      { key: "position", title: "Last seen in", class: "name" },
      { key: "last_call_s", title: "For", format: seconds, tip: "The longest time in the call" },
      { key: "last_age_s", title: "Age", format: seconds, tip: "How long before its end a rank was seen" },
    ],
    onSelect: ({ id }) => go(id === null ? { view: "callsites" } : { view: "loops", place: id }),
  });
  return card("This run is partial", `Ending: ${run.info.ending ?? "unknown"}.`,
    rows.length > 0 && table.element);
}
