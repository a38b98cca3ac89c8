// Who calls whom: a flame graph and a tree, which share their search and their selection.
import { fill, h } from "../dom.js";
import { percent, plural, seconds } from "../format.js";
import { go, href } from "../state.js";
import { card, empty, legend, segmented } from "../widgets.js";
import { Flame, OTHER_COLOUR, describe } from "./top_down_flame.js";
import { buildNodes, familyColours, search } from "./top_down_nodes.js";
import { Tree } from "./top_down_tree.js";

/** @typedef {import("./top_down_nodes.js").Node} Node */

/** @type {[string, string][]} */
const GROUPINGS = [["loop", "Loops"], ["function", "Functions"], ["module", "Modules"]];

/** @param {Node} node */
function details(node) {
  if (!node.parent) {
    return h("span", { class: "muted" },
      "Click a bar to zoom in on it. Thin bars are loops and start-up code that pass all their time on.");
  }
  const { place } = node;
  return [
    h("strong", {}, node.name),
    h("span", { class: "muted" }, node.source),
    h("span", {}, describe(node)),
    place && place.kind !== "mpi" &&
      h("a", { href: href({ view: "loops", place: place.id }) }, "Source and assembly"),
  ];
}

/** The graph and the tree for one grouping. @param {Node[]} nodes */
function explorer(nodes) {
  const colours = familyColours(nodes);
  const flame = new Flame(nodes[0], colours, select);
  const tree = new Tree(nodes, colours, select);
  const selection = h("p", { class: "selection", "aria-live": "polite" }, details(nodes[0]));
  const reset = h("button", { id: "zoom-out", hidden: true, onclick: () => flame.zoom(nodes[0]) },
    "Zoom out");
  /** @type {[string, string][]} */
  const key = [...colours].map(([family, colour]) => [colour, family]);

  /** @param {Node} node */
  function select(node) {
    flame.select(node);
    tree.select(node);
    fill(selection, details(node));
    reset.hidden = flame.focus === nodes[0];
  }

  /** @param {string} query @returns {string} what was found */
  function find(query) {
    const { active, count, total_s: time } = search(nodes, query);
    flame.searching = active;
    flame.paint();
    tree.filter(active);
    if (!active) return `${plural(nodes.length - 1, "node")}, ${seconds(nodes[0].total_s)}`;
    return `${plural(count, "node")} found, ${seconds(time)} (${percent(time / nodes[0].total_s, 1)})`;
  }

  return {
    find,
    select,
    content: [
      legend([...key, [OTHER_COLOUR, "other"]]),
      flame.element,
      h("div", { class: "toolbar selection-bar" }, selection, reset),
      tree.element,
    ],
  };
}

/** @type {import("../state.js").View} */
export const topDown = {
  name: "top-down",
  title: "Top-down",
  order: 30,
  reports: ["top-down"],
  render({ run, state, watch }) {
    const table = run.table("top-down");
    if (table.count === 0) return card("Top-down", null, empty("This run has no samples."));
    const grouping = () => GROUPINGS.find(([by]) => by === state.options.by)?.[0] ?? "loop";
    const content = h("div", { class: "top-down" });
    const status = h("span", { class: "muted status", role: "status" });
    const box = h("input", { type: "search", placeholder: "Find a function or file", "aria-label": "Find" });

    function draw() {
      const nodes = buildNodes(table.rows, grouping());
      const { find, select, content: parts } = explorer(nodes);
      const chosen = nodes.filter(({ place }) => place && place.id === state.place)
        .sort((a, b) => b.total_s - a.total_s)[0];
      fill(content, parts);
      box.oninput = () => (status.textContent = find(box.value));
      status.textContent = find(box.value);
      if (chosen) requestAnimationFrame(() => select(chosen));
    }

    draw();
    watch(["options"], draw);
    return card("Top-down",
      `CPU time by calling context. Callers are above what they call, and width is time. ${table.note ?? ""}`,
      h("div", { class: "toolbar" }, box,
        segmented("Show", GROUPINGS, grouping(), (by) => go({ options: { by } })), status),
      content);
  },
};
