// The user's work. Only history.js changes it.
//
// A pattern has an {id}, and {origin} if it is the opened memory's pattern of that index, or else
// {cells} and the {tab} that stored it. Either may have a {name} that the user gave it. The probe
// was made from the `picked` pattern, if there is one. The run on show is {seed} for a recall,
// {units} for those updated by hand, or null.

import { columns, rows, unitAt } from "./cells.js";
import { opening } from "./opening.js";
import { Signal } from "./signals.js";

/** The work on an opened memory before the user has done any. */
export const freshOf = ({ patterns, probe, model, rule }) => ({
  patterns: patterns.map((_, origin) => ({ id: origin, origin })),
  picked: patterns.length ? 0 : null,
  probe,
  run: null,
  model,
  rule,
  scale: null,
  update: null,
  heat: 0,
  align: true,
});

export const fresh = freshOf(opening);

export const work = Object.fromEntries(
  Object.entries(fresh).map(([name, value]) => [name, new Signal(value)]),
);
export const { patterns, picked, probe, run, model, rule, scale, update, heat, align } = work;

export const snapshot = () =>
  Object.fromEntries(Object.entries(work).map(([name, signal]) => [name, signal.value]));

export const same = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);

/** Set those of the fields that differ. */
export function restore(fields) {
  for (const [name, value] of Object.entries(fields)) {
    if (!same(work[name].value, value)) work[name].value = value;
  }
}

/** The unit whose weights are shown, and whether the board marks it. */
export const pointed = new Signal({
  unit: unitAt({ row: rows >> 1, column: (3 * columns) >> 3 }),
  marked: false,
});

/** Whether the model on show keeps shades of grey. */
export const keepsShades = () => opening.shaded_models.includes(model.value);

/** The user's rule, if the model on show has it. */
export const ruleOnShow = () =>
  opening.models[model.value].includes(rule.value) ? rule.value : "default";

export const pickedIndex = () => patterns.value.findIndex(({ id }) => id === picked.value);

export const cellsOf = (pattern) => pattern.cells ?? opening.patterns[pattern.origin].cells;

export const givenName = (pattern) => pattern.name ?? opening.patterns[pattern.origin]?.name ?? "";

export const nameOf = (index) => givenName(patterns.value[index] ?? {}) || `#${index}`;
