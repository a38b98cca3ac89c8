// The run through time: all ranks together, a heat map of ranks, and the tables of a chosen range.
import { cellTicks, linearTicks, withAxes } from "../charts/axes.js";
import { heightOf, mosaic, stackedColumns } from "../charts/pictures.js";
import { Surface } from "../charts/surface.js";
import { fill, h } from "../dom.js";
import { count, percent, placeLabel, seconds, secondsUpTo } from "../format.js";
import { rowsInRange, slicesOf } from "../ranged.js";
import { go, href } from "../state.js";
import { DataTable } from "../table.js";
import { card, empty, segmented } from "../widgets.js";
import { siteName, waitColumn } from "./mpi_columns.js";
import { Heat, colourings } from "./timeline_heat.js";

/** @typedef {import("../data.js").Run} Run */
/** @typedef {import("../state.js").Context} Context */
/** @typedef {import("./timeline_heat.js").Colouring} Colouring */

/** @param {Context} context @param {Heat} heat @param {Colouring} colouring */
function charts({ run, state, watch }, heat, colouring) {
  const { slices, bands } = heat;
  const ticks = linearTicks(0, slices[slices.length - 1].end_s, " s", 10);
  const stacks = slices.map((_, slice) => colouring.stack(slice));
  const together = stackedColumns(stacks.map((stack) =>
    stack.map(([colour, time]) => [colour, (100 * time) / heat.width])), { unit: "%", gap: 0 });
  /** @param {import("../ranged.js").Span | null} span */
  const onSpan = (span) => go({ range: span && [slices[span[0]].start_s, slices[span[1] - 1].end_s] });
  const above = new Surface({
    name: "split", label: "The mean of all ranks through time", columns: slices.length, rows: 1,
    style: { height: "96px" }, onSpan,
    describe: (slice) => `${heat.during(slice)}, mean of all ranks\n` +
      (heightOf(stacks[slice]) > 0 ? colouring.describe(stacks[slice]) : "Not collected"),
  }, together.picture);
  const below = new Surface({
    name: "heat", label: "Ranks by time", columns: slices.length, rows: bands.length, onSpan,
    style: { height: `${bands.length * Math.max(2, Math.min(44, Math.floor(400 / bands.length)))}px` },
    describe: (slice, band) => heat.describe(slice, band),
  }, mosaic(slices.length, bands.length, heat.painted(colouring)));
  const showRange = () => {
    for (const surface of [above, below]) surface.show(state.range && slicesOf(run, state.range));
  };

  showRange();
  watch(["range"], showRange);
  return [
    colouring.stackLegend(stacks),
    withAxes(above.element, { title: "", ticks }, { title: "All ranks", ticks: together.ticks }),
    colouring.legend,
    withAxes(below.element, { title: "Time since the first rank started", ticks },
      { title: "Rank", ticks: cellTicks(bands.length, (band) => count(bands[band].first_rank), 16) }),
  ];
}

/** @param {Context} context */
function tables({ run, state }) {
  const time = secondsUpTo(state.range ? state.range[1] - state.range[0] : run.info.elapsed_s);
  const when = state.range ? `From ${seconds(state.range[0])} to ${seconds(state.range[1])}.` : "The whole run.";
  const places = (rowsInRange(run, "survey", state.range) ?? [])
    .filter((row) => row.kind !== "mpi" && row.self_s > 0);
  const sites = rowsInRange(run, "callsites", state.range) ?? [];
  return [
    card("Loops and functions", when, places.length === 0 ? empty("No samples outside MPI.") : new DataTable({
      name: "range-survey", rows: places, sort: "self_s",
      columns: [
        { key: "function", title: "Place", class: "name", value: placeLabel,
          cell: (row) =>
            h("a", { href: href({ view: "loops", place: row.id }), tip: placeLabel(row) }, placeLabel(row)) },
        { key: "self_s", title: "Self", format: time, tip: "CPU time here, the mean over ranks" },
        { key: "self_fraction", title: "Of CPU", format: (share) => percent(share, 1) },
      ],
    }).element),
    run.table("callsites").count > 0 &&
      card("MPI call sites", when, sites.length === 0 ? empty("No MPI calls.") : new DataTable({
        name: "range-callsites", rows: sites, sort: "time_s",
        columns: [
          { key: "call", title: "Call site", class: "name", value: siteName },
          { key: "time_s", title: "Time", format: time, tip: "The mean over ranks" },
          waitColumn(time, Boolean(state.range)),
          { key: "calls", title: "Calls", format: count, class: "wide" },
        ],
      }).element),
  ];
}

/** @type {import("../state.js").View} */
export const timeline = {
  name: "timeline",
  title: "Timeline",
  order: 60,
  reports: ["timeline"],
  ranged: true,
  render(context) {
    const { run, state, watch } = context;
    if (run.table("heat").count === 0) return card("Timeline", null, empty("This run has no time slices."));
    const heat = new Heat(run);
    const offered = colourings(heat);
    const body = h("div", { class: "chart-group" });
    const lower = h("div", { class: "columns range-tables" }, tables(context));
    const chosen = () => offered.find(({ name }) => name === state.options.colour) ?? offered[0];
    /** Only the charts that are on the page follow the range. */
    let followRange = () => {};
    const draw = () => fill(body,
      charts({ ...context, watch: (_, listener) => (followRange = listener) }, heat, chosen()));

    draw();
    watch(["options"], draw);
    watch(["range"], () => {
      followRange();
      fill(lower, tables(context));
    });
    return [
      card("Timeline",
        `Slices of ${seconds(heat.width)}. Drag across a chart, or hold Shift with the arrow keys, ` +
        "to narrow the loop and MPI tables to a range. Escape clears it.",
        offered.length > 1 && h("div", { class: "toolbar" }, h("span", { class: "muted" }, "Colour by"),
          segmented("Colour by", offered.map(({ name, title }) => [name, title]), chosen().name,
            (colour) => go({ options: { colour } }))),
        body,
        heat.bandWidth > 1 && h("p", { class: "chart-note" },
          `A row is a band of ${heat.bandWidth} ranks. Busiest and Top loop show the band's rank that ` +
          "computes most in each slice; the others show its mean. --report timeline has every rank.")),
      lower,
    ];
  },
};
