// Going to another memory: an example, an empty one or a file. Each keeps its own work.

import { ask } from "./api.js";
import { histories, memories } from "./database.js";
import { addressOf, opening } from "./opening.js";
import { $, storageKey } from "./page.js";
import { freshOf, same } from "./state.js";

/** Have the server open a `source`, keep it in the browser, and go there. */
export async function openMemory(described) {
  if ($("#menu").ariaBusy === "true") return;
  // The time makes each a memory of its own, even from the same file or of the same size.
  const source = { ...described, made: Date.now() };
  $("#menu").ariaBusy = true;
  try {
    const { key, shape } = await ask("opening", source);
    await memories.put(key, { key, shape, source });
    location.assign(addressOf({ memory: key }));
  } catch (error) {
    $("#menu").ariaBusy = false;
    throw error;
  }
}

addEventListener("pageshow", () => ($("#menu").ariaBusy = false));

async function forget({ key, source }) {
  if (!confirm(`Delete ${source.name}, and your work on it, from this browser?`)) return;
  await memories.remove(key);
  await histories.remove(IDBKeyRange.bound([key, 0], [key, Infinity]));
  for (const name of Object.keys(localStorage)) {
    if (name.startsWith(storageKey(key))) localStorage.removeItem(name);
  }
  if (key === opening.key) location.assign(addressOf({}));
  else await listOwn();
}

function entry(title, about, which, remove) {
  const item = $("#entry").content.firstElementChild.cloneNode(true);
  $("a", item).href = addressOf(which);
  $("b", item).textContent = title;
  $(".hint", item).textContent = about;
  Object.assign($("button", item), { onclick: remove, hidden: !remove });
  $("button", item).ariaLabel = `Delete ${title}`;
  return item;
}

async function listOwn() {
  const kept = (await memories.all()).toSorted((a, b) => b.source.made - a.source.made);
  const when = { dateStyle: "medium", timeStyle: "short" };
  const entries = kept.map((memory) => {
    const about = `${memory.shape} · ${new Date(memory.source.made).toLocaleString([], when)}`;
    return entry(memory.source.name, about, { memory: memory.key }, () => forget(memory));
  });
  if (opening.served) entries.unshift(entry(opening.served, "From the command line", {}));
  $("#own").replaceChildren(...entries);
}

$("#examples").append(
  ...opening.examples.map(({ name, title, lesson }) => entry(title, lesson, { example: name })),
);

/** Mark the example if the browser has anything of it that Start over would undo. */
async function markWork({ name }, place) {
  const example = await ask("opening", { example: name });
  const saved = JSON.parse(localStorage.getItem(storageKey(example.key))) ?? {};
  const fresh = { ...freshOf(example), run: saved.run };
  const isFresh = Object.entries(saved).every(([field, value]) => same(value, fresh[field]));
  $(".badge", $("#examples").children[place]).hidden = isFresh;
}

$("#open").onclick = () => {
  $("#offer").hidden = true;
  $("#menu").showModal();
  listOwn();
  opening.examples.forEach(markWork);
};

$("#empty").onsubmit = (event) => {
  event.preventDefault();
  const [rows, columns] = [$("#rows").valueAsNumber, $("#columns").valueAsNumber];
  openMemory({ name: $("#empty-name").value.trim() || "untitled", rows, columns });
};
