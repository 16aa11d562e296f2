// Values that tell their watchers when they change.

const pending = new Set();

export class Signal {
  #value;
  watchers = [];

  constructor(value) {
    this.#value = value;
  }

  get value() {
    return this.#value;
  }

  set value(next) {
    if (next === this.#value) return;
    this.#value = next;
    this.watchers.forEach(schedule);
  }
}

/** Run `react` at the start, and once after each burst of changes to any of the signals. */
export function watch(signals, react) {
  for (const signal of signals) signal.watchers.push(react);
  schedule(react);
}

function schedule(react) {
  if (pending.has(react)) return;
  pending.add(react);
  queueMicrotask(() => {
    pending.delete(react);
    react();
  });
}
