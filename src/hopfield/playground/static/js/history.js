// Each thing that the user does is one step, which Undo takes back and Redo makes again.

import { histories } from "./database.js";
import { opening } from "./opening.js";
import { notify } from "./page.js";
import { Signal } from "./signals.js";
import { same } from "./state.js";
import { isEmpty, joined, stepTo, take } from "./steps.js";
import { catchUp, save } from "./storage.js";
import { tab } from "./tab.js";

const DEPTH = 200;

const address = [opening.key, tab];
const kept = await histories.get(address);

/** The steps that Undo and Redo would take, the next one last. */
export const past = new Signal(kept?.past ?? []);
export const future = new Signal(kept?.future ?? []);

let lastGesture;

/**
 * Give the work these fields, and end the run on show unless they name one.
 * Changes in a row with the same `gesture`, such as the moves of one stroke, make one step.
 */
export function change(fields, gesture = {}) {
  let back = commit(stepTo({ run: null, ...fields }));
  if (isEmpty(back)) return;
  const continues = gesture === lastGesture;
  if (continues) back = joined(past.value.at(-1), back);
  if (continues && same(back, past.value.at(-1))) return;
  past.value = pushed(continues ? past.value.slice(0, -1) : past.value, back);
  future.value = [];
  lastGesture = isEmpty(back) ? null : gesture;
  keep();
}

export const undo = () => travel(past, future);
export const redo = () => travel(future, past);

function travel(from, to) {
  if (!from.value.length) return;
  const back = commit(from.value.at(-1));
  if (isEmpty(back)) notify("Another tab has changed that since, so it stays as it is.");
  [from.value, to.value] = [from.value.slice(0, -1), pushed(to.value, back)];
  lastGesture = null;
  keep();
}

function commit(step) {
  catchUp();
  const back = take(step);
  if (!isEmpty(back)) save();
  return back;
}

const pushed = (steps, step) => (isEmpty(step) ? steps : [...steps, step].slice(-DEPTH));

const keep = () => histories.put(address, { past: past.value, future: future.value });
