// The stored patterns: whether each is stable, how like it the board is, naming and removing.

import { columns, decode, rows } from "./cells.js";
import { change } from "./history.js";
import { network } from "./network.js";
import { opening } from "./opening.js";
import { $, fixed, greyOut } from "./page.js";
import { paintCells, palette } from "./paint.js";
import { replaceBoard } from "./queue.js";
import { asTaken, film, position } from "./recall.js";
import { watch } from "./signals.js";
import {
  cellsOf,
  givenName,
  keepsShades,
  model,
  nameOf,
  patterns,
  picked,
  pickedIndex,
  run,
} from "./state.js";
import { mayRemoveAll } from "./storage.js";

const LONGEST_COARSE_SIDE = 20;

const gallery = $("#gallery");
let tiles = [];

function newItem(pattern) {
  const item = $("#tile").content.firstElementChild.cloneNode(true);
  paintCells($("canvas", item), asTaken(decode(cellsOf(pattern))));
  $(".tile", item).onclick = () => {
    replaceBoard({ probe: cellsOf(pattern), picked: pattern.id });
    raise(false);
  };
  return item;
}

let built = [];

/** A tile is kept while it looks the same, so that a click is not lost to a rename's redraw. */
function build() {
  const wanted = [palette.value, keepsShades(), ...patterns.value.map(({ id }) => id)];
  if (wanted.length === built.length && wanted.every((part, at) => part === built[at])) return;
  built = wanted;
  gallery.replaceChildren(...patterns.value.map(newItem));
  tiles = [...document.querySelectorAll(".tile")];
  countBelow();
}

function showNames() {
  const stable = network.value?.stable;
  tiles.forEach((tile, index) => {
    const word = stable ? (stable[index] ? "stable" : "unstable") : "";
    tile.className = `tile ${word}`;
    tile.ariaLabel = word ? `${nameOf(index)}, ${word}` : nameOf(index);
    $(".name", tile).textContent = nameOf(index);
  });
}

function showSelection() {
  const [index, field] = [pickedIndex(), $("#name")];
  const name = index < 0 ? "" : givenName(patterns.value[index]);
  tiles.forEach((tile, at) => (tile.ariaPressed = at === index));
  if (field.value.trim() !== name) field.value = name;
  for (const control of [field, $("#remove")])
    greyOut(control, index < 0 && "Pick a pattern first.");
  greyOut($("#remove-all"), !tiles.length && "Nothing is stored.");
  makeStop(tiles[index] ?? tiles[0]);
}

/** The list is one stop for Tab. Scroll it to that tile, but never the page. */
function makeStop(stop) {
  if (!stop) return;
  for (const tile of tiles) tile.tabIndex = tile === stop ? 0 : -1;
  const [{ top, bottom }, edges] = [stop.getBoundingClientRect(), gallery.getBoundingClientRect()];
  gallery.scrollTop += Math.min(top - edges.top, 0) + Math.max(bottom - edges.bottom, 0);
}

gallery.onkeydown = (event) => {
  const across = getComputedStyle(gallery).gridTemplateColumns.split(" ").length;
  const moves = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across };
  const move = { ...moves, Home: -Infinity, End: Infinity }[event.key];
  if (!move) return;
  event.preventDefault();
  const tile = tiles[Math.min(Math.max(tiles.indexOf(event.target) + move, 0), tiles.length - 1)];
  makeStop(tile);
  tile.focus();
};

function countBelow() {
  const edge = gallery.getBoundingClientRect().bottom;
  const below = tiles.filter((tile) => $("canvas", tile).getBoundingClientRect().bottom > edge);
  $("#more").hidden = !below.length;
  $("#more").textContent = `${below.length} more ↓`;
}

gallery.onscroll = countBelow;
new ResizeObserver(countBelow).observe(gallery);
$("#more").onclick = () => gallery.scrollBy(0, gallery.clientHeight);

/** On a phone the patterns lie below the screen, and a tap brings them up over it. */
const raise = (isUp) => document.body.classList.toggle("choosing", isUp);
$("#raise").onclick = () => raise(true);
$("#lower").onclick = $("#shade").onclick = () => raise(false);

function showOverlaps() {
  const overlaps = film.value?.overlaps?.[position.value] ?? [];
  tiles.forEach((tile, index) => {
    const [bar, overlap] = [$(".meter i", tile), overlaps[index] ?? 0];
    bar.style.transform = `scaleY(${Math.abs(overlap)})`;
    bar.classList.toggle("negative", overlap < 0);
    tile.title = `${nameOf(index)}: overlap ${fixed(overlap)}`;
  });
}

let typing = {};

$("#name").onchange = () => (typing = {});
$("#name").oninput = ({ target }) => {
  const [{ name: _, ...unnamed }, name] = [patterns.value[pickedIndex()], target.value.trim()];
  const isOwn = !unnamed.cells && name === givenName(unnamed);
  const renamed = patterns.value.with(pickedIndex(), isOwn ? unnamed : { ...unnamed, name });
  change({ patterns: renamed, run: run.value }, typing);
};
$("#remove").onclick = () =>
  change({ patterns: patterns.value.toSpliced(pickedIndex(), 1), picked: null });
$("#remove-all").onclick = () => mayRemoveAll() && change({ patterns: [], picked: null });

for (const part of [".actions", "footer"]) $(`#patterns ${part}`).hidden = !opening.takes_patterns;
gallery.dataset.whenEmpty = opening.takes_patterns
  ? "Draw on the board and press Store, and the pattern appears here."
  : "This network was given its weights, and has no patterns.";
document.body.classList.toggle("coarse", Math.max(rows, columns) <= LONGEST_COARSE_SIDE);

const looks = [patterns, palette, model];
watch(looks, build);
watch([...looks, network], showNames);
watch([...looks, picked], showSelection);
watch([...looks, film, position], showOverlaps);
