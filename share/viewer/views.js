// Every view of the page, one a line.
export { overview } from "./views/overview.js";
export { loops } from "./views/loops.js";

export { runDetails } from "./views/run.js";
