// What the server says of the network that the user has put together.

import { ask, Unanswered } from "./api.js";
import { opening } from "./opening.js";
import { Signal, watch } from "./signals.js";
import { model, patterns, rule, ruleOnShow, same, scale } from "./state.js";
import "./storage.js";

/** Null while it learns; then {recipe} with either its {problem} or the server's report. */
export const network = new Signal(null);

/** Whether there is a network to recall with. */
export const isReady = () => Boolean(network.value && !network.value.problem);

export const whyNoNetwork = () => !network.value?.unanswered && network.value?.problem;

/** What the server needs to build the network. */
export const recipe = () => ({
  key: opening.key,
  patterns: patterns.value.map((pattern) => pattern.cells ?? pattern.origin),
  model: model.value,
  rule: ruleOnShow(),
  scale: scale.value,
});

let wanted;
let learning = new AbortController();

/** This abandons the network that was being learned, however slow its rule. */
async function relearn() {
  learning.abort();
  learning = new AbortController();
  const asked = (wanted = recipe());
  network.value = null;
  const report = await ask("network", asked, learning.signal).catch((error) => ({
    problem: error.message,
    unanswered: error instanceof Unanswered,
  }));
  if (asked === wanted) network.value = { ...report, recipe: asked };
}

watch([patterns, model, rule, scale], () => {
  const onlyRenamed = same(recipe(), wanted);
  if (!onlyRenamed) relearn();
});

// Whatever the user does next tries again.
for (const type of ["click", "keydown"]) {
  addEventListener(type, () => network.value?.unanswered && relearn());
}

watch([network], () => document.body.classList.toggle("learning", !network.value));
