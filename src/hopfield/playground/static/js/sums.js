// Each update of a small network, written out.

import { hasSums } from "./cells.js";
import { network } from "./network.js";
import { $, element, isZero, rounded } from "./page.js";
import { film, position, shownTurns } from "./recall.js";
import { watch } from "./signals.js";

const HINT = "Choose Update and click a unit, or step through a recall, to see its sum.";

export const whatItDoes = ({ on, flips }) => `${flips ? "turns" : "stays"} ${on ? "on" : "off"}`;

function written(turn) {
  const { unit, terms, bias, field } = turn;
  const parts = terms.map(({ weight, value }) => `(${rounded(weight, 3)})(${rounded(value)})`);
  if (bias) parts.push(`(${rounded(bias, 3)} of input less threshold)`);
  const line = element("p", "h");
  const outcome = `${isZero(field) ? "a tie, " : ""}so unit ${unit} ${whatItDoes(turn)}`;
  const sum = parts.flatMap((part, at) => [at ? " + " : " = ", element("span", part)]);
  line.append(element("sub", unit), ...sum, " = ");
  line.append(element("b", rounded(field, 3)), `, ${outcome}`);
  return line;
}

watch([network, film, position], () => {
  if (network.value) $("#sums").hidden = !(hasSums && network.value.has_turns);
  const lines = shownTurns().flatMap((turn) => (turn.terms ? [written(turn)] : []));
  $("#sums div").replaceChildren(...(lines.length ? lines : [HINT]));
});
