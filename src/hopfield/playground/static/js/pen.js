// Drawing on the board with a mouse, a finger or the keyboard.

import {
  columns,
  encode,
  OFF,
  ON,
  placeOf,
  rows,
  snapped,
  stroke,
  unitAt,
  UNKNOWN,
} from "./cells.js";
import { $ } from "./page.js";
import { rewind, shownCells } from "./recall.js";
import { change, pointed, probe } from "./state.js";

const BRUSHES = { on: ON, off: OFF, unknown: UNKNOWN };
const RADIUS = Math.floor(Math.min(rows, columns) / 24);
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const RIGHT_BUTTON = 2;

const board = $("#board");
const brush = () => BRUSHES[$("[name=brush]:checked").value];
const within = (number, count) => Math.min(Math.max(Math.floor(number), 0), count - 1);
const onBoard = (row, column) => ({ row: within(row, rows), column: within(column, columns) });

/** The stroke under way: its pointer, its level and where it has got to. */
let held = null;

function drawn(from, to, radius, level) {
  const cells = snapped(shownCells());
  stroke(cells, from, to, radius, level);
  rewind();
  return encode(cells);
}

function point(place) {
  pointed.value = { unit: unitAt(place), marked: true };
}

function placeUnder({ clientX, clientY }) {
  const { left, top, width, height } = board.getBoundingClientRect();
  return onBoard(((clientY - top) / height) * rows, ((clientX - left) / width) * columns);
}

const radiusFor = (level) => (level === UNKNOWN ? 3 * RADIUS : RADIUS);

board.onpointerdown = (event) => {
  const [place, level] = [placeUnder(event), event.button === RIGHT_BUTTON ? OFF : brush()];
  board.setPointerCapture(event.pointerId);
  held = { pointer: event.pointerId, level, place };
  point(place);
  change({ probe: drawn(place, place, radiusFor(level), level) });
};

board.onpointermove = (event) => {
  const place = placeUnder(event);
  point(place);
  if (held?.pointer !== event.pointerId) return;
  probe.value = drawn(held.place, place, radiusFor(held.level), held.level);
  held.place = place;
};

board.onkeydown = (event) => {
  const from = placeOf(pointed.value.unit);
  if (event.key in ARROWS) {
    const [down, across] = ARROWS[event.key];
    const to = onBoard(from.row + down, from.column + across);
    point(to);
    if (event.shiftKey) change({ probe: drawn(from, to, 0, brush()) });
  } else if (event.key === " ") {
    const isPainted = shownCells()[unitAt(from)] === brush();
    change({ probe: drawn(from, from, 0, isPainted ? OFF : brush()) });
  } else {
    return;
  }
  event.preventDefault();
};

board.onpointerup = board.onpointercancel = () => (held = null);
board.onfocus = () => point(placeOf(pointed.value.unit));
board.onpointerleave = board.onblur = () => (pointed.value = { ...pointed.value, marked: false });
board.oncontextmenu = (event) => event.preventDefault();
