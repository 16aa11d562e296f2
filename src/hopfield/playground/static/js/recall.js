// The run on show: a film from the server, and the frame that it has reached.
//
// The film follows from the work alone, so Undo, Redo and a reload bring the same one back.

import { ask, coalesced } from "./api.js";
import { decode, encode, snapped } from "./cells.js";
import { isReady, network } from "./network.js";
import { inTurn } from "./queue.js";
import { Signal, watch } from "./signals.js";
import {
  align,
  heat,
  keepsShades,
  patterns,
  picked,
  pickedIndex,
  probe,
  run,
  same,
  update,
} from "./state.js";

const MOST_TURNS_BY_HAND = 100;
const CLEARLY_INVERTED = -0.9;

/** {frames, energies, overlaps, sweeps, turns, result}. With no run: the probe, and no result. */
export const film = new Signal(null);
export const position = new Signal(0);

/** The film that is playing, or null. */
export const playing = new Signal(null);

/** While the run's film has not come: {}, or {problem} if it will not. Otherwise null. */
export const awaited = new Signal(null);

export const hasRun = () => Boolean(film.value?.result);
export const lastFrame = () => (film.value?.frames.length ?? 1) - 1;

/** A picture as this model takes it. */
export const asTaken = (cells) => (keepsShades() ? cells : snapped(cells));

export const shownCells = () =>
  hasRun() ? decode(film.value.frames[position.value]) : asTaken(decode(probe.value));

/** How far the run has got at a frame. */
export function clockAt(frame) {
  if (film.value?.result?.by_hand) return `update ${frame}`;
  return `sweep ${hasRun() ? film.value.sweeps[frame] : 0}`;
}

/** The result's match. A scribble may well end on an inverse, and is unfamiliar all the same. */
export function verdict() {
  const { match, nearest } = film.value.result;
  const strayed = match === "inverse" && film.value.overlaps[0][nearest] > CLEARLY_INVERTED;
  return strayed && pickedIndex() < 0 ? "unfamiliar" : match;
}

/** Whether the run ends on something that the probe was not recognised as. */
function isDoubted() {
  const { match, heated, by_hand } = film.value?.result ?? {};
  return Boolean(match) && !heated && !by_hand && !["stored", "inverse"].includes(verdict());
}

/** The board, less any shades that only a run may have. */
export const onBoard = () => asTaken(shownCells());

/** What the tools act on: the board, or else the probe, since a guess is not the user's work. */
export const inHand = () => (isDoubted() ? asTaken(decode(probe.value)) : onBoard());

/** The fields that make a probe of these cells, which come from those `inHand`. */
export function asProbe(cells) {
  const { match, nearest } = film.value?.result ?? {};
  const isRecalled = match === "stored" && position.value === lastFrame();
  const recalled = isRecalled && !network.value.ordered && patterns.value[nearest];
  return { probe: encode(cells), picked: recalled ? recalled.id : picked.value };
}

/** The updates that led to the frame on show. */
export const shownTurns = () => (hasRun() ? film.value.turns[position.value] : []);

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
  const endsThere = ["stored", "similar", "inverse"].includes(result?.match) && !result.length;
  if (endsThere) return result.nearest;
  const sizes = overlaps.at(-1).map(Math.abs);
  return sizes.indexOf(Math.max(...sizes));
}

/** The recall that the user has just asked for, and what to do at its first frame. */
let cue = null;

/** Begin a new recall: of the probe, or of where the updates by hand have got to. */
export function recall(begin) {
  inTurn(() => {
    cue = { run: { seed: crypto.getRandomValues(new Uint32Array(1))[0] }, begin };
    return { run: cue.run, probe: run.value?.units ? encode(onBoard()) : probe.value };
  });
}

/** Give one unit its turn, after any that have had theirs by hand. */
export function updateUnit(unit) {
  inTurn(() => {
    const made = run.value?.units?.slice(0, awaited.value ? undefined : position.value);
    if (made?.length < MOST_TURNS_BY_HAND) return { run: { units: [...made, unit] } };
    return { probe: encode(onBoard()), run: { units: [unit] } };
  });
}

/** [route, question] for the film of the work as it is. */
function request() {
  if (!isReady()) return null;
  const question = { ...network.value.recipe, probe: probe.value, ...run.value };
  if (!run.value) return ["measure", question];
  if (run.value.units) return ["turns", question];
  const options = { update: dynamics(), temperature: temperature(), align: align.value };
  return ["recall", { ...question, ...options }];
}

let wanted;

// The pen asks at each move, and a measure that is a move behind will do meanwhile.
const measure = coalesced(async () => {
  const asked = network.value;
  if (wanted?.[0] !== "measure") return;
  const answer = await ask(...wanted);
  if (asked === network.value && !run.value) film.value = answer;
});

async function fetchFilm(asked) {
  const answer = await ask(...asked).catch((error) => ({ problem: error.message }));
  if (asked !== wanted) return;
  awaited.value = answer.problem ? answer : null;
  film.value = answer.problem ? null : answer;
  const begin = !answer.problem && cue?.run === run.value && cue.begin;
  [position.value, cue] = [begin ? 0 : lastFrame(), null];
  if (begin) begin();
}

watch([network, probe, run, update, heat, align], () => {
  const [before, now] = [wanted, request()];
  if (now && same(now, before)) return;
  wanted = now;
  const goesOnByHand = now?.[1].units && before?.[1].units && now[1].probe === before[1].probe;
  if (!now || (hasRun() && !goesOnByHand)) [film.value, position.value] = [null, 0];
  awaited.value = run.value && {};
  if (now && run.value) fetchFilm(now);
  else measure();
});
