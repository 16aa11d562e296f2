// What the page is, Undo and Redo, starting over, the theme and the download.

import { post } from "./api.js";
import { future, past, redo, undo } from "./history.js";
import { network, recipe, whyNoNetwork } from "./network.js";
import { opening } from "./opening.js";
import { $, counted, greyOut, notify } from "./page.js";
import { refreshPalette } from "./paint.js";
import { interrupt, queue, replaceBoard } from "./queue.js";
import { watch } from "./signals.js";
import { fresh, givenName, model, patterns, rule, same, scale, work } from "./state.js";
import { mayRemoveAll } from "./storage.js";

const THEME_KEY = "hopfield theme";
const IN_THE_FILE = ["patterns", "model", "rule", "scale"];
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const isLetter = (name) => /^[A-Z]$/.test(name);
const root = document.documentElement;

function applyTheme() {
  root.dataset.theme =
    sessionStorage.getItem(THEME_KEY) ?? (systemIsDark.matches ? "dark" : "light");
  refreshPalette();
}

$("#theme").onclick = () => {
  sessionStorage.setItem(THEME_KEY, root.dataset.theme === "dark" ? "light" : "dark");
  applyTheme();
};
systemIsDark.onchange = applyTheme;
applyTheme();

$("#undo").onclick = () => (queue.value.length ? interrupt() : undo());
$("#redo").onclick = () => {
  interrupt();
  redo();
};

$("#reset").onclick = () => {
  if (!mayRemoveAll()) return;
  replaceBoard(fresh);
  notify("Started over. Undo brings your work back, even after a reload.");
};

$("#download").onclick = async () => {
  const names = patterns.value.map((pattern) => pattern.name ?? null);
  const file = await (await post("memory", JSON.stringify({ ...recipe(), names }))).blob();
  const link = document.createElement("a");
  Object.assign(link, { href: URL.createObjectURL(file), download: `${opening.name}-edited.npz` });
  link.click();
};

function introduction() {
  const names = patterns.value.map(givenName);
  if (!opening.takes_patterns)
    return "This network was given its weights. Set its units, press Recall, and watch it settle.";
  if (!names.length)
    return "This network has memorised nothing yet. Store a drawing, and it repairs a damaged copy.";
  const held = counted(names.length, names.every(isLetter) ? "letter" : "pattern");
  return `This network has memorised ${held}. Press Recall, and it repairs a damaged one.`;
}

watch([past, future, queue], () => {
  greyOut($("#undo"), !past.value.length && !queue.value.length && "There is nothing to undo.");
  greyOut($("#redo"), !future.value.length && "There is nothing to redo.");
});
watch([network], () => greyOut($("#download"), whyNoNetwork()));
watch([patterns, model, rule, scale], () => {
  const isEdited = IN_THE_FILE.some((name) => !same(work[name].value, fresh[name]));
  $("#edited").hidden = !isEdited;
  document.title = `${opening.name}${isEdited ? " (edited)" : ""} · Hopfield playground`;
  const held = opening.takes_patterns ? `${counted(patterns.value.length, "pattern")} of ` : "";
  $("#summary").textContent = `${opening.name} · ${held}${opening.shape} units`;
  $("#intro").textContent = introduction();
});
