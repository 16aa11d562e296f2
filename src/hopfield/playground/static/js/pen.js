// Drawing on the board with a mouse, a finger or the keyboard.

import { columns, OFF, ON, placeOf, rows, size, stroke, unitAt, UNKNOWN } from "./cells.js";
import { network } from "./network.js";
import { $, greyOut, placeIn, within } from "./page.js";
import { replaceBoard } from "./queue.js";
import { asProbe, inHand, updateUnit } from "./recall.js";
import { watch } from "./signals.js";
import { pointed } from "./state.js";

const BRUSHES = { on: ON, off: OFF, unknown: UNKNOWN };
// As wide as the strokes of a letter that fills the board.
const WIDTH = Math.floor(Math.min(rows, columns) / 8) || 1;
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const RIGHT_BUTTON = 2;
const MOST_TOGGLED_CELLS = 64;

const board = $("#board");
const brush = () => BRUSHES[$("[name=brush]:checked").value];
const isUpdating = () => $("#updating").checked;
const widthFor = (level) => (level === UNKNOWN ? 2 * WIDTH - 1 : WIDTH);

/** The brush's level, or OFF where the cell has that already. */
const toggled = (place) => (inHand()[unitAt(place)] === brush() ? OFF : brush());

/** The stroke under way: its pointer, its level and where it has got to. */
let held = null;

/** The line that Shift and the arrows are drawing. */
let line = {};

/** New ink makes the probe a drawing of the user's own, where rubbing out only damages it. */
function draw(from, to, level, gesture) {
  const cells = inHand();
  stroke(cells, from, to, widthFor(level), level);
  replaceBoard({ ...asProbe(cells), ...(level === ON && { picked: null }) }, gesture);
}

function point(place) {
  pointed.value = { unit: unitAt(place), marked: true };
}

function strokeTo(place) {
  draw(held.place, place, held.level, held);
  held.place = place;
}

board.onpointerdown = (event) => {
  const place = placeIn(event, rows, columns);
  point(place);
  if (isUpdating()) return updateUnit(unitAt(place));
  const level = size <= MOST_TOGGLED_CELLS ? toggled(place) : brush();
  board.setPointerCapture(event.pointerId);
  held = { pointer: event.pointerId, level: event.button === RIGHT_BUTTON ? OFF : level, place };
  strokeTo(place);
};

board.onpointermove = (event) => {
  const place = placeIn(event, rows, columns);
  point(place);
  if (held?.pointer === event.pointerId) strokeTo(place);
};

board.onkeydown = (event) => {
  const from = placeOf(pointed.value.unit);
  if (event.key in ARROWS) {
    const [down, across] = ARROWS[event.key];
    const to = {
      row: within(from.row + down, rows),
      column: within(from.column + across, columns),
    };
    point(to);
    if (event.shiftKey && !isUpdating()) draw(from, to, brush(), line);
  } else if (event.key === " ") {
    if (isUpdating()) updateUnit(unitAt(from));
    else draw(from, from, toggled(from));
  } else {
    return;
  }
  event.preventDefault();
};

board.onkeyup = ({ key }) => key === "Shift" && (line = {});
board.onpointerup = board.onpointercancel = () => (held = null);
board.onfocus = () => point(placeOf(pointed.value.unit));
board.onpointerleave = board.onblur = () => (pointed.value = { ...pointed.value, marked: false });
board.oncontextmenu = (event) => event.preventDefault();

watch([network], () => {
  if (!network.value) return;
  const { has_turns, problem } = network.value;
  if (!has_turns && isUpdating()) $("[name=brush]").checked = true;
  greyOut($("#updating"), !has_turns && (problem ?? "Only the Hopfield model's units take turns."));
});
