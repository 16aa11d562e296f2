// The stored patterns: whether each is stable, how like it the board is, naming and removing.

import { opening } from "./api.js";
import { columns, decode, rows } from "./cells.js";
import { network } from "./network.js";
import { $, fixed } from "./page.js";
import { paintCells, palette } from "./paint.js";
import { film, position, rewind } from "./recall.js";
import { watch } from "./signals.js";
import { cellsOf, change, givenName, nameOf, patterns, selected } from "./state.js";

const LONGEST_COARSE_SIDE = 20;

let tiles = [];

function newItem(pattern, index) {
  const item = $("#tile").content.firstElementChild.cloneNode(true);
  paintCells($("canvas", item), decode(cellsOf(pattern)));
  $(".tile", item).onclick = () => {
    change({ probe: cellsOf(pattern), selected: index });
    rewind();
  };
  return item;
}

let built = [];

/** A tile is kept while it looks the same, so that a click is not lost to a rename's redraw. */
function build() {
  const wanted = [palette.value, ...patterns.value.map(cellsOf)];
  if (wanted.length === built.length && wanted.every((part, at) => part === built[at])) return;
  built = wanted;
  $("#gallery").replaceChildren(...patterns.value.map(newItem));
  tiles = [...document.querySelectorAll(".tile")];
}

function showStability() {
  const stable = network.value?.stable;
  tiles.forEach((tile, index) => {
    const word = stable ? (stable[index] ? "stable" : "unstable") : "";
    tile.className = `tile ${word}`;
    tile.ariaLabel = word ? `${nameOf(index)}, ${word}` : nameOf(index);
    $(".name", tile).textContent = nameOf(index);
  });
  const count = stable?.filter(Boolean).length;
  const waiting = tiles.length ? (network.value ? "not checked" : "learning…") : "none";
  $("#stability").textContent = stable ? `${count} of ${stable.length} stable` : waiting;
  $("#stability").dataset.tone = stable ? (count === stable.length ? "good" : "bad") : "";
}

function showSelection() {
  const pattern = patterns.value[selected.value];
  tiles.forEach((tile, index) => (tile.ariaPressed = index === selected.value));
  $("#name").value = pattern ? givenName(pattern) : "";
  $("#name").disabled = $("#remove").disabled = !pattern;
  $("#remove-all").disabled = !tiles.length;
  const tile = tiles[selected.value];
  if (tile) keepInView(tile.getBoundingClientRect(), $("#gallery"));
}

/** Scroll the list, but never the page. */
function keepInView({ top, bottom }, list) {
  const edges = list.getBoundingClientRect();
  list.scrollTop += Math.min(top - edges.top, 0) + Math.max(bottom - edges.bottom, 0);
}

function showOverlaps() {
  const overlaps = film.value?.overlaps?.[position.value] ?? [];
  tiles.forEach((tile, index) => {
    const [bar, overlap] = [$(".meter i", tile), overlaps[index] ?? 0];
    bar.style.transform = `scaleY(${Math.abs(overlap)})`;
    bar.classList.toggle("negative", overlap < 0);
    tile.title = `${nameOf(index)}: overlap ${fixed(overlap)}`;
  });
}

$("#name").onchange = ({ target }) => {
  const renamed = { ...patterns.value[selected.value], name: target.value.trim() };
  change({ patterns: patterns.value.with(selected.value, renamed) });
};
$("#remove").onclick = () =>
  change({ patterns: patterns.value.toSpliced(selected.value, 1), selected: null });
$("#remove-all").onclick = () => change({ patterns: [], selected: null });

$("#patterns .actions").hidden = !opening.patterns.length;
$("#gallery").dataset.whenEmpty = opening.patterns.length
  ? "Draw on the board and press Store, and the pattern appears here."
  : "This network was given its weights, and has no patterns.";
document.body.classList.toggle("coarse", Math.max(rows, columns) <= LONGEST_COARSE_SIDE);

watch([patterns, palette], build);
watch([patterns, palette, network], showStability);
watch([patterns, palette, selected], showSelection);
watch([patterns, palette, film, position], showOverlaps);
