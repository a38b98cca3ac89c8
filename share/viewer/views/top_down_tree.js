// A collapsible tree. Only the rows in sight are on the page, so its size costs nothing.
import { fill, h } from "../dom.js";
import { percent, secondsUpTo } from "../format.js";
import { meter } from "../widgets.js";
import { OTHER_COLOUR } from "./top_down_flame.js";

/** @typedef {import("./top_down_nodes.js").Node} Node */

const ROW = 28;
const ROWS_DRAWN = 60;
const DEEPEST_INDENT = 40;
/** Nodes start open if a child has this share of the time. */
const OPEN_SHARE = 0.1;

export class Tree {
  /**
   * @param {Node[]} nodes
   * @param {Map<string, string>} colours tokens by family
   * @param {(node: Node) => void} onSelect
   */
  constructor(nodes, colours, onSelect) {
    this.nodes = nodes;
    this.colours = colours;
    this.onSelect = onSelect;
    this.selected = nodes[0];
    this.searching = false;
    this.time = secondsUpTo(nodes[0].total_s);
    this.blocks = nodes.some((node) => node.blocked_s > 0);
    /** @type {Set<Node>} */
    this.open = new Set();
    /** @type {Node[]} */
    this.shown = [];
    this.body = h("div", { role: "rowgroup" });
    this.element = h("div", {
      class: "tree",
      role: "treegrid",
      tabindex: 0,
      "aria-label": "Calls and loops",
      onscroll: () => this.draw(),
      onkeydown: (event) => this.press(event),
    }, this.header(), this.body);
    this.filter(false);
  }

  /** Shows the nodes that the search has found, or else the hot paths. @param {boolean} searching */
  filter(searching) {
    const least = OPEN_SHARE * this.nodes[0].total_s;
    this.searching = searching;
    this.open = new Set(this.nodes.filter(({ children }) =>
      children.some((child) => (searching ? child.leads : child.total_s >= least))));
    this.flatten();
    this.element.scrollTop = ROW * (this.shown.findIndex((node) => node.matches) - 2);
    this.draw();
  }

  /** @param {Node} node */
  select(node) {
    this.selected = node;
    for (let above = node.parent; above; above = above.parent) this.open.add(above);
    this.flatten();
    const top = ROW * this.shown.indexOf(node);
    const { scrollTop, clientHeight } = this.element;
    this.element.scrollTop = Math.min(top, Math.max(scrollTop, top + 2 * ROW - clientHeight));
    this.draw();
  }

  /** @private */
  header() {
    const columns = [["total_s", "Total"], ["share", "Share of CPU time"], ["self_s", "Self"],
      ...(this.blocks ? [["blocked_s", "Blocked"]] : []), ["name", "Calls and loops"]];
    return h("div", { role: "row", class: "head" },
      columns.map(([key, title]) => h("span", { role: "columnheader", "data-key": key }, title)));
  }

  /** @private */
  flatten() {
    const waiting = [...this.nodes[0].children].reverse();
    this.shown = [];
    for (let node = waiting.pop(); node; node = waiting.pop()) {
      if (this.searching && !node.leads && !this.isUnderMatch(node)) continue;
      this.shown.push(node);
      if (!this.open.has(node)) continue;
      for (let index = node.children.length; index-- > 0;) waiting.push(node.children[index]);
    }
    this.draw();
  }

  /** A match that the user has opened shows all that it calls. @private @param {Node} node */
  isUnderMatch({ parent }) {
    return parent !== null && parent.depth > 0 && (parent.matches || !parent.leads);
  }

  /** @private */
  draw() {
    const scrolled = Math.floor(this.element.scrollTop / ROW);
    const first = Math.max(0, Math.min(scrolled, this.shown.length - ROWS_DRAWN));
    const rows = this.shown.slice(first, first + ROWS_DRAWN);
    this.body.style.height = `${ROW * this.shown.length}px`;
    this.body.style.paddingTop = `${ROW * first}px`;
    fill(this.body, rows.map((node) => this.row(node)));
    this.element.setAttribute("aria-activedescendant", rows.includes(this.selected) ? "tree-selected" : "");
  }

  /** @private @param {Node} node */
  row(node) {
    /** @param {string} key @param {import("../dom.js").Child[]} content */
    const cell = (key, ...content) => h("span", { role: "gridcell", "data-key": key }, ...content);
    const parent = node.children.length > 0;
    return h("div", {
      role: "row",
      id: node === this.selected && "tree-selected",
      class: node.matches && "match",
      "data-id": node.place?.id,
      "aria-level": node.depth,
      "aria-selected": String(node === this.selected),
      "aria-expanded": parent && String(this.open.has(node)),
      style: { "--depth": String(Math.min(node.depth - 1, DEEPEST_INDENT)) },
      onclick: (event) => (event.target.closest(".twist") ? this.toggle(node) : this.onSelect(node)),
    },
    cell("total_s", this.time(node.total_s)),
    cell("share", meter(node.fraction, this.colours.get(node.family) ?? OTHER_COLOUR),
      h("span", {}, percent(node.fraction, 1))),
    cell("self_s", node.self_s > 0 ? this.time(node.self_s) : h("span", { class: "muted" }, this.time(0))),
    this.blocks && cell("blocked_s",
      h("span", { class: node.blocked_s === 0 && "muted" }, this.time(node.blocked_s))),
    cell("name", h("span", { class: "twist" }), h("span", { class: "label" }, node.name), " ",
      h("span", { class: "muted" }, node.source)));
  }

  /** @private @param {Node} node */
  toggle(node) {
    if (!this.open.delete(node)) this.open.add(node);
    this.flatten();
  }

  /** @private @param {KeyboardEvent} event */
  press(event) {
    const node = this.selected;
    const index = this.shown.indexOf(node);
    const isOpen = node.children.length > 0 && this.open.has(node);
    /** @param {number} to */
    const move = (to) => this.onSelect(this.shown[Math.max(0, Math.min(this.shown.length - 1, to))] ?? node);
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowDown: () => move(index + 1),
      ArrowUp: () => move(index - 1),
      PageDown: () => move(index + 10),
      PageUp: () => move(index - 10),
      Home: () => move(0),
      End: () => move(Infinity),
      ArrowRight: () => (isOpen ? move(index + 1) : this.toggle(node)),
      ArrowLeft: () => (isOpen ? this.toggle(node) : move(this.shown.indexOf(node.parent ?? node))),
      Enter: () => this.toggle(node),
    };
    if (!(event.key in actions)) return;
    event.preventDefault();
    actions[event.key]();
  }
}
