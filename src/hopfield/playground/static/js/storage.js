// Keeping the work in the browser.
//
// Tabs share the patterns. Each has its own board and settings. One that takes over from no closed
// tab starts from those that were used last.

import { memories } from "./database.js";
import { opening, record } from "./opening.js";
import { counted, notify, storageKey } from "./page.js";
import { patterns, restore, snapshot } from "./state.js";
import { boardKey, tab } from "./tab.js";

const [KEY, OWN_KEY] = [storageKey(opening.key), boardKey(tab)];

const isDeleted = () => record && !localStorage.getItem(OWN_KEY);

let seen = null;

export function save() {
  const text = JSON.stringify(snapshot());
  if (isDeleted()) memories.put(record.key, record);
  try {
    saveOwn();
    localStorage.setItem(KEY, text);
    seen = text;
  } catch {
    notify("The browser's storage is full, so a reload would lose this. Download the memory.");
  }
}

function saveOwn() {
  const { patterns: _, ...board } = snapshot();
  localStorage.setItem(OWN_KEY, JSON.stringify({ board, used: Date.now() }));
}

/** Whether all patterns may go. If other tabs stored some, the user is asked. */
export function mayRemoveAll() {
  catchUp();
  const count = patterns.value.filter((pattern) => pattern.cells && pattern.tab !== tab).length;
  return !count || confirm(`Also remove ${counted(count, "pattern")} stored in another tab?`);
}

/** Take in what other tabs have stored, renamed or removed. */
export function catchUp() {
  const shared = news();
  if (shared) restore({ patterns: shared.patterns });
}

/** The shared work, if it has changed since this tab last read or wrote it. */
function news() {
  const text = localStorage.getItem(KEY);
  if (!text || text === seen) return null;
  seen = text;
  const saved = JSON.parse(text);
  return "selected" in saved ? withIds(saved) : saved;
}

/** Version 0.1 knew a pattern by its place in the list. */
function withIds({ selected, ...saved }) {
  const patterns = saved.patterns.map((one, place) => ({ id: one.origin ?? `#${place}`, ...one }));
  return { ...saved, patterns, picked: patterns[selected]?.id ?? null };
}

restore({ ...news(), ...JSON.parse(localStorage.getItem(OWN_KEY))?.board });
if (!localStorage.getItem(OWN_KEY)) save();

addEventListener("storage", ({ key }) => {
  if (key === KEY) catchUp();
  if (key === OWN_KEY && isDeleted())
    notify("Another tab has deleted this memory. Any change that you make here brings it back.");
});
