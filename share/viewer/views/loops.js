import { DataTable } from "../table.js";
import { card } from "../widgets.js";

/** @type {import("../state.js").View} */
export const loops = {
  name: "loops",
  title: "Loops",
  order: 20,
  reports: ["survey", "events"],
  render({ run }) {
    const rows = run.rows("survey");
    const columns = Object.keys(rows[0] ?? {}).map((key) => ({ key, title: key }));
    return card("Loops", null, new DataTable({ name: "survey", columns, rows }).element);
  },
};
