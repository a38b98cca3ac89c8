import { DataTable } from "../table.js";
import { card } from "../widgets.js";

/** @type {import("../state.js").View} */
export const runDetails = {
  name: "run",
  title: "Run",
  order: 90,
  reports: ["runs"],
  render({ run }) {
    const rows = run.rows("runs");
    const columns = Object.keys(rows[0] ?? {}).map((key) => ({ key, title: key }));
    return card("Run", null, new DataTable({ name: "runs", columns, rows }).element);
  },
};
