import { placeLabel, placeSource } from "../format.js";
import { card, facts } from "../widgets.js";

/**
 * The code of a place, shown under the loop table.
 * @param {import("../data.js").Run} run
 * @param {import("../data.js").Row} place a row of the survey
 * @returns {import("../dom.js").Child}
 */
export function sourcePanel(run, place) {
  return card(placeLabel(place), placeSource(place), facts([["Run", run.id], ["File", place.file]]));
}
