// Too many ranks for a bar each: their distribution, the outliers, and the nodes.
import { cellTicks, linearTicks, roundStep, withAxes } from "../charts/axes.js";
import { stackedColumns } from "../charts/pictures.js";
import { blend, describeSplit, splitLegend, splitOf } from "../charts/split.js";
import { Surface } from "../charts/surface.js";
import { fill, h } from "../dom.js";
import { fixed, known, plural, seconds } from "../format.js";
import { card, empty, segmented } from "../widgets.js";
import { byNode, inPieces, rankBars } from "./ranks_bars.js";

/** @typedef {import("../data.js").Row} Row */
/** @typedef {{key: string, title: string, colour: string, unit: string, per: number}} Measure */

const BINS = 60;
const OUTLIERS = 8;
const OUTLIERS_OF_A_NODE = 3;
const MAX_COLUMNS = 160;
const MAX_BARS = 512;

/** @type {Measure[]} */
const MEASURES = [
  { key: "compute_s", title: "Compute", colour: "--compute", unit: " s", per: 1 },
  { key: "wait_s", title: "Wait", colour: "--wait", unit: " s", per: 1 },
  { key: "mpi_s", title: "MPI", colour: "--mpi", unit: " s", per: 1 },
  { key: "peak_rss_bytes", title: "Memory", colour: "--series-3", unit: " MiB", per: 2 ** 20 },
];

/** Those that have the figure, least first. @param {Row[]} ranks @param {string} key */
function ordered(ranks, key) {
  return ranks.filter((rank) => known(rank[key])).sort((a, b) => a[key] - b[key]);
}

/** @param {Row[]} ranks @param {Measure} measure */
function histogram(ranks, { key, title, colour, unit, per }) {
  const sorted = ordered(ranks, key);
  if (sorted.length === 0) return empty("This was not measured.");
  /** @param {number} share */
  const quantile = (share) => sorted[Math.round(share * (sorted.length - 1))][key] / per;
  const step = roundStep(Math.max(quantile(1) - quantile(0), quantile(1) / 20, 1e-6), BINS);
  const first = Math.floor(quantile(0) / step) - 1;
  /** @type {number[][]} */
  const bins = Array.from({ length: Math.floor(quantile(1) / step) - first + 2 }, () => []);
  for (const rank of sorted) bins[Math.floor(rank[key] / per / step) - first].push(rank.rank);
  /** @param {number} value */
  const figure = (value) => fixed(value, Math.max(0, Math.ceil(-Math.log10(step)))) + unit;
  const { picture, ticks } = stackedColumns(bins.map((bin) => [[colour, bin.length]]),
    { unit: "", counts: true, pieces: 7 });
  const surface = new Surface({
    name: "distribution", label: `Ranks by ${title}`, columns: bins.length, rows: 1, style: { height: "300px" },
    describe: (index) => `${figure((first + index) * step)} to ${figure((first + index + 1) * step)}\n` +
      plural(bins[index].length, "rank") +
      (bins[index].length <= 12 && bins[index].length > 0 ? `: ${bins[index].join(", ")}` : ""),
  }, picture);
  return [
    withAxes(surface.element, { title, ticks: linearTicks(first * step, (first + bins.length) * step, unit, 7) },
      { title: "Ranks", ticks }),
    h("p", { class: "chart-note quantiles" }, `Least ${figure(quantile(0))} · median ${figure(quantile(0.5))} · ` +
      `99th percentile ${figure(quantile(0.99))} · most ${figure(quantile(1))}`),
  ];
}

/** @param {Row[]} ranks */
function distributionCard(ranks) {
  const body = h("div", { class: "chart-group" }, histogram(ranks, MEASURES[0]));
  return card("Distribution",
    `Of all ${plural(ranks.length, "profiled rank")}. The lowest columns are drawn just high enough to be seen.`,
    h("div", {}, segmented("Figure", MEASURES.map(({ title }, index) => [String(index), title]), "0",
      (index) => fill(body, histogram(ranks, MEASURES[Number(index)])))),
    body);
}

/** So that one slow node does not hide the slow ranks of others. @param {Row[]} sorted @param {number} perNode */
function leaders(sorted, perNode) {
  /** @type {Map<string, number>} */
  const taken = new Map();
  return sorted.filter(({ host }) => {
    const before = taken.get(host) ?? 0;
    taken.set(host, before + 1);
    return before < perNode;
  }).slice(0, OUTLIERS);
}

/** @param {Row[]} ranks */
function outlierCard(ranks) {
  const sorted = ordered(ranks, "compute_s").reverse();
  if (sorted.length === 0) return null;
  const median = sorted[sorted.length >> 1];
  const severalNodes = sorted.some(({ host }) => host !== median.host);
  const most = leaders(sorted, severalNodes ? OUTLIERS_OF_A_NODE : OUTLIERS);
  const least = sorted.slice(-OUTLIERS / 2);
  return card("Outliers", `The median rank computes for ${seconds(median.compute_s)}.` +
    (severalNodes ? ` Of those with most, at most ${OUTLIERS_OF_A_NODE} of a node are shown.` : ""),
    splitLegend([...most, median, ...least].map(splitOf)),
    rankBars([["Most compute", most], ["Median", [median]], ["Least compute", least]]));
}

/** @param {Row[]} ranks */
function nodeCard(ranks) {
  const nodes = byNode(ranks);
  const width = Math.ceil(nodes.length / MAX_COLUMNS);
  const columns = Array.from({ length: Math.ceil(nodes.length / width) }, (_, index) => {
    const own = nodes.slice(index * width, (index + 1) * width);
    const members = own.flatMap(([, onNode]) => onNode);
    const name = own.length > 1 ? `${own[0][0]} to ${own[own.length - 1][0]}` : own[0][0];
    return { own, members, name, split: blend(members.map(splitOf)) };
  });
  const { picture, ticks } = stackedColumns(columns.map(({ split }) => split), { unit: " s", pieces: 6 });
  const chosen = h("div", { class: "chart-group" });
  const surface = new Surface({
    name: "nodes", label: "Time by node", columns: columns.length, rows: 1, style: { height: "200px" },
    describe: (index) => `${columns[index].name}, mean of ${plural(columns[index].members.length, "rank")}\n` +
      describeSplit(columns[index].split),
    onPick(index) {
      const again = surface.span?.[0] === index;
      const { own, members } = columns[index];
      surface.show(again ? null : [index, index + 1]);
      fill(chosen, !again && [
        rankBars(inPieces(members.length > MAX_BARS ? byNode(members.slice(0, MAX_BARS)) : own)),
        members.length > MAX_BARS && h("p", { class: "chart-note" }, `The first ${MAX_BARS} of these ranks.`),
      ]);
    },
  }, picture);
  return card("Time by node",
    `A column is the mean of the ranks on ${width > 1 ? `${width} nodes` : "a node"}. Select one for its ranks.`,
    splitLegend(columns.map(({ split }) => split)),
    withAxes(surface.element,
      { title: "", ticks: cellTicks(columns.length, (index) => columns[index].own[0][0].split(".")[0], 6) },
      { title: "Time", ticks }),
    chosen);
}

/** @param {Row[]} ranks */
export function manyRanks(ranks) {
  return [nodeCard(ranks), h("div", { class: "columns" }, distributionCard(ranks), outlierCard(ranks))];
}
