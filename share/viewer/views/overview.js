import { DataTable } from "../table.js";
import { card } from "../widgets.js";

/** @type {import("../state.js").View} */
export const overview = {
  name: "overview",
  title: "Overview",
  order: 10,
  reports: ["summary", "advice"],
  render({ run }) {
    const rows = run.rows("summary");
    const columns = Object.keys(rows[0] ?? {}).map((key) => ({ key, title: key }));
    return card("Overview", null, new DataTable({ name: "summary", columns, rows }).element);
  },
};
