// The user's work, which is kept in the browser and can be undone.
//
// A pattern is {origin} if it is the opened memory's pattern of that index, and else {cells}.
// Either may have a {name} that the user gave it.

import { opening } from "./api.js";
import { columns, rows, unitAt } from "./cells.js";
import { notify } from "./page.js";
import { Signal, watch } from "./signals.js";

const STORAGE_KEY = `hopfield ${opening.key}`;
const UNDO_DEPTH = 200;

export const fresh = {
  patterns: opening.patterns.map((_, origin) => ({ origin })),
  selected: opening.patterns.length ? 0 : null,
  probe: opening.probe,
  model: opening.model,
  rule: opening.rule,
  update: null,
  heat: 0,
};

const work = Object.fromEntries(Object.keys(fresh).map((name) => [name, new Signal()]));
export const { patterns, selected, probe, model, rule, update, heat } = work;

/** The earlier states of the work, the latest last. */
export const past = new Signal([]);

/** The unit whose weights are shown, and whether the board marks it. */
export const pointed = new Signal({
  unit: unitAt({ row: rows >> 1, column: (3 * columns) >> 3 }),
  marked: false,
});

export const cellsOf = (pattern) => pattern.cells ?? opening.patterns[pattern.origin].cells;

export const givenName = (pattern) => pattern.name ?? opening.patterns[pattern.origin]?.name ?? "";

export const nameOf = (index) => givenName(patterns.value[index]) || `#${index}`;

/** Make a change that Undo takes back. */
export function change(fields) {
  past.value = [...past.value.slice(1 - UNDO_DEPTH), snapshot()];
  restore(fields);
}

export function undo() {
  if (!past.value.length) return;
  restore(past.value.at(-1));
  past.value = past.value.slice(0, -1);
}

function snapshot() {
  return Object.fromEntries(Object.entries(work).map(([name, signal]) => [name, signal.value]));
}

function restore(fields) {
  for (const name in fields) work[name].value = fields[name];
}

let saved = null;

function load() {
  restore({ ...fresh, ...JSON.parse(localStorage.getItem(STORAGE_KEY)) });
  saved = JSON.stringify(snapshot());
}

function save() {
  const text = JSON.stringify(snapshot());
  if (text === saved) return;
  try {
    localStorage.setItem(STORAGE_KEY, text);
    saved = text;
  } catch {
    notify("The browser's storage is full, so a reload would lose this. Download the memory.");
  }
}

load();
watch(Object.values(work), save);
// A second tab follows this one; otherwise each would overwrite the other's drawings.
addEventListener("storage", ({ key }) => key === STORAGE_KEY && load());
