// Undo, starting over, the theme and the download.

import { opening, post } from "./api.js";
import { isReady, network, recipe } from "./network.js";
import { $, counted } from "./page.js";
import { refreshPalette } from "./paint.js";
import { rewind } from "./recall.js";
import { watch } from "./signals.js";
import { change, fresh, past, patterns, undo } from "./state.js";

const THEME_KEY = "hopfield theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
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

$("#undo").onclick = undo;
addEventListener("keydown", ({ key, ctrlKey, metaKey, target }) => {
  if (key === "z" && (ctrlKey || metaKey) && target.type !== "text") undo();
});

$("#reset").onclick = () => {
  change(fresh);
  rewind();
};

$("#download").onclick = async () => {
  const names = patterns.value.map((pattern) => pattern.name ?? null);
  const file = await (await post("memory", JSON.stringify({ ...recipe(), names }))).blob();
  const link = document.createElement("a");
  Object.assign(link, { href: URL.createObjectURL(file), download: `${opening.name}-edited.npz` });
  link.click();
};

watch([past], () => ($("#undo").disabled = !past.value.length));
watch([network], () => ($("#download").disabled = Boolean(network.value) && !isReady()));
watch([patterns], () => {
  const held = opening.patterns.length ? `${counted(patterns.value.length, "pattern")} of ` : "";
  $("#summary").textContent = `${opening.name} · ${held}${opening.shape} units`;
});
