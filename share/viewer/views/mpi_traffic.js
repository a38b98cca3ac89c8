// The traffic matrix, and the pairs that exchange most.
import { cellTicks, withAxes } from "../charts/axes.js";
import { mosaic } from "../charts/pictures.js";
import { ramp, rampLegend } from "../charts/ramp.js";
import { Surface } from "../charts/surface.js";
import { fill, h } from "../dom.js";
import { bytes, count, plural } from "../format.js";
import { DataTable } from "../table.js";
import { card, empty, segmented } from "../widgets.js";

/** @typedef {import("../data.js").Row} Row */

/** @param {number} first @param {number} width @param {number} worldSize */
function bandName(first, width, worldSize) {
  const last = Math.min(first + width, worldSize) - 1;
  return last > first ? `${first}–${last}` : String(first);
}

/** @param {Row[]} rows @param {number} worldSize @param {string} figure "bytes" or "messages" */
function matrix(rows, worldSize, figure) {
  const width = rows[0].ranks;
  const side = Math.ceil(worldSize / width);
  const cells = new Map(rows.map((row) => [(row.from_rank / width) * side + row.to_rank / width, row]));
  const most = rows.reduce((value, row) => Math.max(value, row[figure]), 1);
  const least = rows.reduce((value, row) => Math.min(value, row[figure] || value), most);
  // Where the pairs are alike, a scale from the least would make noise look like a pattern.
  const logarithmic = most > 20 * least;
  /** @param {number} value */
  const position = (value) => (logarithmic ? Math.log(value / least) / Math.log(most / least) : value / most);
  const marks = logarithmic ? [least, Math.sqrt(least * most), most] : [0, most / 2, most];
  const ticks = cellTicks(side, (band) => count(band * width));
  const noun = width > 1 ? "ranks" : "rank";
  const surface = new Surface({
    name: "matrix", label: "Traffic between ranks", columns: side, rows: side, style: { "aspect-ratio": "1" },
    describe(to, from) {
      const row = cells.get(from * side + to);
      return `From ${noun} ${bandName(from * width, width, worldSize)} to ${bandName(to * width, width, worldSize)}\n` +
        (row ? `${bytes(row.bytes)} in ${plural(row.messages, "message")}` : "No messages were seen");
    },
  }, mosaic(side, side, rows.map((row) => [row.to_rank / width, row.from_rank / width, ramp(position(row[figure]))])));

  return [
    rampLegend(logarithmic ? "Logarithmic scale" : "Scale",
      marks.map((value, index) => [index / 2, (figure === "bytes" ? bytes : count)(value)])),
    h("div", { style: { "max-width": `${Math.min(560, 160 + 48 * side)}px` } },
      withAxes(surface.element, { title: "Receiving rank", ticks }, { title: "Sending rank", ticks })),
  ];
}

/** @param {import("../data.js").Run} run */
export function trafficCard(run) {
  const rows = run.rows("matrix");
  if (rows.length === 0) return card("Traffic", null, empty("No point-to-point messages were counted."));
  const width = rows[0].ranks;
  const worldSize = rows.reduce((size, row) => Math.max(size, row.from_rank + 1, row.to_rank + 1), run.info.world_size);
  const picture = h("div", { class: "chart-group" }, matrix(rows, worldSize, "bytes"));
  /** @param {string} key @param {string} title @returns {import("../table.js").Column} */
  const band = (key, title) => ({ key, title, format: (first) => bandName(first, width, worldSize) });

  return card("Traffic",
    "Point-to-point messages that the profiled ranks sent, over the whole run." +
      (width > 1 ? ` Ranks are summed in bands of ${width}; --report traffic has every pair.` : ""),
    h("div", { class: "columns traffic" },
      h("div", { class: "chart-group" },
        h("div", {}, segmented("Colour by", [["bytes", "Bytes"], ["messages", "Messages"]], "bytes",
          (figure) => fill(picture, matrix(rows, worldSize, figure)))),
        picture),
      new DataTable({
        name: "traffic", rows, sort: "bytes",
        columns: [
          band("from_rank", "From"), band("to_rank", "To"),
          { key: "bytes", title: "Bytes", format: bytes },
          { key: "messages", title: "Messages", format: count },
          { key: "mean", title: "Mean size", format: bytes, class: "wide", value: (row) => row.bytes / row.messages },
        ],
      }).element));
}
