// What the server says of the network that the user has put together.

import { ask, coalesced, opening } from "./api.js";
import { Signal, watch } from "./signals.js";
import { model, patterns, rule } from "./state.js";

/** Null while it learns; then {recipe} with either its {problem} or the server's report. */
export const network = new Signal(null);

/** Whether there is a network to recall with. */
export const isReady = () => Boolean(network.value && !network.value.problem);

/** What the server needs to build the network. */
export const recipe = () => ({
  key: opening.key,
  patterns: patterns.value.map((pattern) => pattern.cells ?? pattern.origin),
  model: model.value,
  rule: rule.value,
});

let wanted;

const learn = coalesced(async () => {
  const asked = wanted;
  const report = await ask("network", asked).catch((error) => ({ problem: error.message }));
  if (asked === wanted) network.value = { ...report, recipe: asked };
});

watch([patterns, model, rule], () => {
  const onlyRenamed = JSON.stringify(recipe()) === JSON.stringify(wanted);
  if (onlyRenamed) return;
  wanted = recipe();
  network.value = null;
  learn();
});

watch([network], () => document.body.classList.toggle("learning", !network.value));
