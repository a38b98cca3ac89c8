// The part of a chart that answers the pointer and the keyboard: a grid of equal cells, with a
// cursor, a tooltip, and a range of columns that can be chosen.
import { h } from "../dom.js";
import { hideTip, showTip } from "../tooltip.js";
import { extent } from "../widgets.js";

/** @typedef {import("../ranged.js").Span} Span */

/**
 * @typedef {object} SurfaceOptions
 * @property {string} name the element's data-chart
 * @property {string} label for screen readers
 * @property {number} columns
 * @property {number} rows
 * @property {Record<string, string>} style
 * @property {(column: number, row: number) => string} describe
 * @property {(column: number) => void} [onPick] on a click or Enter
 * @property {(span: Span | null) => void} [onSpan] on a drag, Shift with an arrow, or Escape
 */

/** @type {Record<string, [number, number]>} */
const MOVES = {
  ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1],
  PageUp: [0, -16], PageDown: [0, 16], Home: [-Infinity, 0], End: [Infinity, 0],
};

/** @param {number} index @param {number} count */
function clamp(index, count) {
  return Math.max(0, Math.min(count - 1, Math.floor(index)));
}

export class Surface {
  /** @param {SurfaceOptions} options @param {Element} picture */
  constructor(options, picture) {
    this.options = options;
    this.column = 0;
    this.row = 0;
    /** The column at which the range that is being chosen began. @type {number | null} */
    this.anchor = null;
    this.dragging = false;
    /** @type {Span | null} */
    this.span = null;
    this.cursor = h("div", { class: "cursor", hidden: true });
    this.window = h("div", { class: "window", hidden: true });
    this.spoken = h("div", { class: "spoken", "aria-live": "polite" });
    this.element = h("div", {
      class: `surface ${options.onSpan ? "spans" : ""} ${options.onPick ? "picks" : ""}`,
      "data-chart": options.name,
      role: "application",
      "aria-label": `${options.label}. The arrow keys read its values.`,
      tabindex: 0,
      style: options.style,
      onpointerdown: (event) => this.begin(event),
      onpointermove: (event) => this.follow(event),
      onpointerup: () => this.finish(),
      onpointercancel: () => this.abandon(),
      onpointerleave: (event) => event.pointerType === "touch" || this.abandon(),
      onclick: () => options.onPick?.(this.column),
      onblur: () => this.dragging || this.abandon(),
      onkeydown: (event) => this.press(event),
    }, picture, this.window, this.cursor, this.spoken);
  }

  /** @param {Span | null} span */
  show(span) {
    this.span = span;
    this.frame(span);
  }

  /** @private @param {Span | null} span */
  frame(span) {
    this.window.hidden = !span;
    if (!span) return;
    this.window.style.left = extent(span[0] / this.options.columns);
    this.window.style.width = extent((span[1] - span[0]) / this.options.columns);
  }

  /** @private @returns {Span} */
  chosen() {
    const anchor = this.anchor ?? this.column;
    return [Math.min(anchor, this.column), Math.max(anchor, this.column) + 1];
  }

  /** @private @param {number} column @param {number} row */
  moveTo(column, row) {
    const { columns, rows } = this.options;
    this.column = clamp(column, columns);
    this.row = clamp(row, rows);
    this.cursor.hidden = false;
    Object.assign(this.cursor.style, {
      left: extent(this.column / columns), width: extent(1 / columns),
      top: extent(this.row / rows), height: extent(1 / rows),
    });
    return this.options.describe(this.column, this.row);
  }

  /** @private @param {PointerEvent} event */
  follow(event) {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    showTip(event, this.moveTo(((event.clientX - left) / width) * this.options.columns,
      ((event.clientY - top) / height) * this.options.rows));
    if (this.dragging && this.anchor !== this.column) this.frame(this.chosen());
  }

  /** @private @param {PointerEvent} event */
  begin(event) {
    this.follow(event);
    if (!this.options.onSpan || event.button !== 0) return;
    this.element.setPointerCapture(event.pointerId);
    this.anchor = this.column;
    this.dragging = true;
  }

  /** A tap only reads a cell. @private */
  finish() {
    if (this.dragging && this.anchor !== this.column) this.options.onSpan?.(this.chosen());
    this.dragging = false;
    this.anchor = null;
    this.frame(this.span);
  }

  /** @private */
  abandon() {
    this.dragging = false;
    this.finish();
    this.cursor.hidden = true;
    hideTip();
  }

  /** @private @param {KeyboardEvent} event */
  press(event) {
    const { onPick, onSpan } = this.options;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key in MOVES) {
      const [across, down] = MOVES[event.key];
      this.anchor = event.shiftKey ? (this.anchor ?? this.column) : null;
      this.spoken.textContent = this.moveTo(this.column + across, this.row + down);
      if (event.shiftKey) onSpan?.(this.chosen());
      const { right, bottom } = this.cursor.getBoundingClientRect();
      showTip({ clientX: right, clientY: bottom }, this.spoken.textContent);
    } else if (event.key === "Enter") {
      onPick?.(this.column);
      onSpan?.(this.chosen());
    } else if (event.key === "Escape") {
      onSpan?.(null);
    } else {
      return;
    }
    event.preventDefault();
  }
}
