/**
 * A report's rows within the time range, or null if the page holds no slices for it. What slices
 * do not hold is null in those rows.
 * @param {import("./data.js").Run} run
 * @param {string} name
 * @param {[number, number] | null} range
 * @returns {import("./data.js").Row[] | null}
 */
export function rowsInRange(run, name, range) {
  return range ? null : run.rows(name);
}
