// What the views share. It lives in the address, so that Back, reloading and bookmarks work.
import { project } from "./data.js";

/**
 * @typedef {object} State
 * @property {string} view
 * @property {number} run
 * @property {number | null} place the id of the selected loop, function or MPI call
 * @property {[number, number] | null} range in seconds since the first rank started
 * @property {number[]} marked the ids of the loops ticked for the next step
 * @property {Record<string, string>} options a view's own settings; dropped when the view changes
 */

/**
 * @typedef {object} Context
 * @property {import("./data.js").Run} run
 * @property {State} state kept up to date
 * @property {(keys: (keyof State)[], listener: () => void) => void} watch When only these keys
 *   change, the listener is called and the view is not drawn anew.
 * @property {AbortSignal} signal aborted when the view is taken off the page
 */

/**
 * @typedef {object} View
 * @property {string} name in the address
 * @property {string} title on its tab
 * @property {number} order of the tabs
 * @property {string[]} reports the names for which --report opens the page here
 * @property {(context: Context) => import("./dom.js").Child} render
 * @property {(run: import("./data.js").Run) => boolean} [applies] false hides the tab
 * @property {boolean} [ranged] its figures obey the time range
 */

const SHARED = ["view", "run", "place", "range", "marked"];

/** @param {string | null} text */
function numbers(text) {
  return (text ? text.split(",") : []).map(Number).filter(Number.isFinite);
}

/** @returns {State} */
function fromAddress() {
  const query = new URLSearchParams(location.hash.slice(1));
  const [run] = numbers(query.get("run"));
  const [from, to] = numbers(query.get("range"));
  return {
    view: query.get("view") ?? project.report,
    run: project.runs.some(({ id }) => id === run) ? run : project.run,
    place: numbers(query.get("place"))[0] ?? null,
    range: from < to ? [from, to] : null,
    marked: numbers(query.get("marked")),
    options: Object.fromEntries([...query].filter(([name]) => !SHARED.includes(name))),
  };
}

export const state = fromAddress();

/** @type {(changed: (keyof State)[]) => void} */
let notify = () => {};

function follow() {
  const next = fromAddress();
  const keys = /** @type {(keyof State)[]} */ (Object.keys(next));
  const changed = keys.filter((key) => JSON.stringify(next[key]) !== JSON.stringify(state[key]));
  Object.assign(state, next);
  if (changed.length > 0) notify(changed);
}

/**
 * The address of the current state with some changes, for a link.
 * @param {Partial<State>} changes
 */
export function href(changes) {
  const { view, run, place, range, marked, options } = {
    ...state,
    ...((changes.view ?? state.view) !== state.view && { options: {} }),
    ...((changes.run ?? state.run) !== state.run && { range: null }),
    ...changes,
  };
  const query = new URLSearchParams({ view, run: String(run), ...options });
  if (place !== null) query.set("place", String(place));
  if (range) query.set("range", range.join());
  if (marked.length > 0) query.set("marked", marked.join());
  return `#${query.toString().replaceAll("%2C", ",")}`;
}

/**
 * Changes the state at once. Only a new view or run is a step in the browser's history.
 * @param {Partial<State>} changes
 */
export function go(changes) {
  if ("view" in changes || "run" in changes) location.assign(href(changes));
  else location.replace(href(changes));
  follow();
}

/**
 * For the shell; views use their context's watch.
 * @param {typeof notify} listener
 */
export function onChange(listener) {
  notify = listener;
  addEventListener("hashchange", follow);
}
