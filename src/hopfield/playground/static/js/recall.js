// The recall on show: a film from the server, and the frame that it has reached.

import { ask, coalesced } from "./api.js";
import { decode } from "./cells.js";
import { isReady, network } from "./network.js";
import { Signal, watch } from "./signals.js";
import { heat, probe, update } from "./state.js";

/** {frames, energies, overlaps, sweeps, result}. Before a recall: the probe alone, and no result. */
export const film = new Signal(null);
export const position = new Signal(0);

/** The film that is playing, or null. */
export const playing = new Signal(null);

export const hasRun = () => Boolean(film.value?.result);
export const lastFrame = () => (film.value?.frames.length ?? 1) - 1;
export const shownCells = () => decode(hasRun() ? film.value.frames[position.value] : probe.value);

export const temperature = () => heat.value * (network.value?.hottest ?? 0);

/** The user's dynamics, if this network has it. A temperature needs the asynchronous one. */
export function dynamics() {
  const { updates, usual_update } = network.value;
  if (temperature()) return "async";
  return updates.includes(update.value) ? update.value : usual_update;
}

/** The pattern that the state is most like, or most like the inverse of. */
export function leader() {
  if (!film.value?.overlaps) return null;
  const { result, overlaps } = film.value;
  if (["stored", "inverse"].includes(result?.match)) return result.nearest;
  const sizes = overlaps.at(-1).map(Math.abs);
  return sizes.indexOf(Math.max(...sizes));
}

// An answer to a question about an earlier probe or network is dropped.
let edition = 0;

/** Fetch a new recall of the probe. False if the probe or the network changed meanwhile. */
export async function run() {
  const asked = edition;
  const options = { probe: probe.value, update: dynamics(), temperature: temperature() };
  const answer = await ask("recall", { ...network.value.recipe, ...options });
  if (asked === edition) [film.value, position.value] = [answer, 0];
  return asked === edition;
}

/** Put the probe back on the board. */
export function rewind() {
  edition++;
  position.value = 0;
  if (hasRun() || !isReady()) film.value = null;
  measure();
}

const measure = coalesced(async () => {
  if (!isReady()) return;
  const asked = network.value;
  const answer = await ask("measure", { ...asked.recipe, probe: probe.value });
  if (asked === network.value && !hasRun()) film.value = answer;
});

watch([probe, network, update, heat], rewind);
