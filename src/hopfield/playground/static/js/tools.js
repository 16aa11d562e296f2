// The buttons beside the board. Each acts on the cells as they are when its turn comes.

import { ask } from "./api.js";
import { blank, encode, inverted, UNKNOWN, withHalfHidden } from "./cells.js";
import { opening } from "./opening.js";
import { $, Refusal } from "./page.js";
import { inTurn, replaceBoard } from "./queue.js";
import { asProbe, inHand } from "./recall.js";
import { cellsOf, model, nameOf, patterns, pickedIndex } from "./state.js";
import { tab } from "./tab.js";

$("#clear").onclick = () => replaceBoard({ probe: encode(blank()), picked: null });
$("#hide").onclick = () => inTurn(() => asProbe(withHalfHidden(inHand())));
$("#invert").onclick = () => inTurn(() => asProbe(inverted(inHand())));

$("#noise").onclick = () => {
  const share = Number($("#noise-share").value);
  inTurn(async () => {
    const clean = asProbe(inHand());
    const question = { key: opening.key, model: model.value, probe: clean.probe, share };
    return { ...clean, probe: (await ask("noise", question)).cells };
  });
};

function store() {
  const [cells, name] = [encode(inHand()), $("#new-name").value.trim()];
  const last = patterns.value[pickedIndex()];
  if (inHand().includes(UNKNOWN)) {
    throw new Refusal(
      "Only a probe may have hidden cells. Draw over them or recall them, then store it.",
    );
  }
  if (patterns.value.length >= opening.most_patterns) {
    throw new Refusal(
      `The page holds up to ${opening.most_patterns} patterns of this size. Remove one first.`,
    );
  }
  if (!name && last && cellsOf(last) === cells) {
    throw new Refusal(`This is stored as ${nameOf(pickedIndex())}. To store it twice, name it.`);
  }
  const pattern = { id: crypto.randomUUID(), cells, name, tab };
  $("#new-name").value = "";
  return { probe: cells, patterns: [...patterns.value, pattern], picked: pattern.id };
}

$("#storing").hidden = !opening.takes_patterns;
$("#store button").onclick = ({ detail: clicks }) => clicks < 2;
$("#store").onsubmit = (event) => {
  event.preventDefault();
  inTurn(store);
};
