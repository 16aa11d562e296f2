// The weight matrix, and the weights from the unit under the pointer, laid out like the board.
// A small network has them as numbers, and follows the unit that was just updated.

import { ask, coalesced } from "./api.js";
import { channels, columns, hasSums, isSmall, placeOf, rows, size, unitAt } from "./cells.js";
import { network } from "./network.js";
import { $, element, placeIn, rounded } from "./page.js";
import { markPlace, paintWeights, palette } from "./paint.js";
import { film, position, shownTurns } from "./recall.js";
import { Signal, watch } from "./signals.js";
import { pointed } from "./state.js";

const UNIT_PIXELS = 512;
const MOST_IN_A_LINE = 5;
const HEBB = {
  neurons: "Hebb: Σ xᵢxⱼ / units",
  patterns: "Hebb: Σ xᵢxⱼ / patterns",
  none: "Hebb: Σ xᵢxⱼ",
};

export const matrix = new Signal(null);
const fan = new Signal(null);

/** The unit at the other end of the weight that is read out, or null. */
const receiver = new Signal(null);
const pixels = document.createElement("canvas");

const fetchMatrix = coalesced(async () => {
  if (network.value?.has_weights) matrix.value = await ask("matrix", network.value.recipe);
});

function unitOnShow() {
  const [turn, another] = hasSums && !pointed.value.marked ? shownTurns() : [];
  return turn && !another ? turn.unit : pointed.value.unit;
}

const fetchFan = coalesced(async () => {
  const [now, unit] = [network.value, unitOnShow()];
  if (!now?.has_weights || (fan.value?.unit === unit && fan.value.network === now)) return;
  fan.value = { ...(await ask("unit", { ...now.recipe, unit })), unit, network: now };
});

export const describeWeight = (to, from, weight) =>
  `To unit ${to} from unit ${from}: ${rounded(weight)}`;

function read(to, from) {
  receiver.value = to;
  pointed.value = { unit: from, marked: true };
}

/** Each weight has the decimals that the largest needs, so that none is much longer. */
function numberCell(weight, reach, to, from) {
  const step = 10 ** Math.floor(Math.log10(reach || 1) - 1);
  const cell = element("td", rounded(Math.round(weight / step) * step, 2));
  cell.className = weight < 0 ? "negative" : "positive";
  cell.style.setProperty("--share", Math.min(Math.abs(weight / (reach || 1)), 1));
  cell.onpointerenter = () => read(to, from);
  return cell;
}

/** The type is as large as lets the longest number fit its cell. */
function fill(table, lines) {
  table.replaceChildren();
  for (const cells of lines) table.insertRow().append(...cells);
  const longest = Math.max(...lines.flat().map((cell) => cell.textContent.length));
  table.style.setProperty("--characters", longest * lines[0].length);
  table.style.setProperty("--lines", lines.length);
}

function tabulate(values, reach) {
  const heads = [element("td"), ...values.map((_, from) => element("th", from))];
  const lines = values.map((weights, to) => [
    element("th", to),
    ...weights.map((weight, from) => numberCell(weight, reach, to, from)),
  ]);
  fill($("#numbers"), [heads, ...lines]);
}

/** Laid out like the board, unless that is too long and thin. */
function tabulateFan({ values, reach, unit }) {
  const across = Math.max(rows, columns) > MOST_IN_A_LINE ? MOST_IN_A_LINE : columns;
  const cells = values.map((weight, to) => numberCell(weight, reach, to, unit));
  cells[unit].classList.add("own");
  fill($("#unit-numbers"), [...Map.groupBy(cells, (_, to) => Math.floor(to / across)).values()]);
}

function showMatrix() {
  if (!matrix.value) return;
  const { levels, reach, side, stride, values } = matrix.value;
  if (values) tabulate(values, reach);
  else paintWeights($("#matrix"), levels, side, side);
  showScale($("#matrix"), reach);
  $("#matrix-caption").textContent = stride > 1 ? `1 unit in ${stride}` : `${size} × ${size}`;
  $("#formula").textContent = HEBB[network.value?.scale] ?? "";
}

function paintFan({ levels, unit }) {
  const [canvas, scale] = [$("#unit"), Math.ceil(UNIT_PIXELS / Math.max(rows, columns))];
  const context = canvas.getContext("2d");
  paintWeights(pixels, levels, columns * channels, rows);
  Object.assign(canvas, { width: columns * scale, height: rows * scale });
  context.imageSmoothingEnabled = false;
  context.drawImage(pixels, 0, 0, canvas.width, canvas.height);
  markPlace(context, placeOf(unit), scale);
}

function showFan() {
  if (!fan.value) return;
  const { row, column } = placeOf(fan.value.unit);
  (hasSums ? tabulateFan : paintFan)(fan.value);
  $("#unit-caption").textContent = `row ${row}, col ${column}`;
  showScale($("#unit"), fan.value.reach);
}

function showScale(canvas, reach) {
  const [lowest, , highest] = $(".scale", canvas.closest("figure")).children;
  [lowest.textContent, highest.textContent] = [rounded(-reach, 2), rounded(reach, 2)];
}

function showReading() {
  const [to, { unit, values }] = [receiver.value, fan.value ?? {}];
  const isRead = to !== null && values;
  $("#weight").textContent = isRead ? describeWeight(to, unit, values[to]) : "Point at a weight.";
}

$("#matrix").onpointermove = $("#matrix").onpointerdown = (event) => {
  if (!matrix.value) return;
  const { side, stride } = matrix.value;
  const { row, column } = placeIn(event, side, side);
  read(row * stride, column * stride);
};
$("#unit").onpointermove = $("#unit").onpointerdown = (event) =>
  read(unitAt(placeIn(event, rows, columns)), pointed.value.unit);
$("#weights").onpointerleave = () => (pointed.value = { ...pointed.value, marked: false });
$(isSmall ? "#matrix" : "#numbers").hidden = true;
$(hasSums ? "#unit" : "#unit-numbers").hidden = true;
document.body.classList.toggle("small", hasSums);
$("#unit").style.setProperty("--aspect", columns / rows);

watch([network], () => {
  if (!network.value) return;
  const { has_weights, problem } = network.value;
  const why = problem
    ? "None yet."
    : "This model has no weights between units. It keeps the patterns.";
  $("#no-weights").textContent = has_weights ? "" : why;
  fetchMatrix();
});
watch([network, pointed, film, position], fetchFan);
watch([matrix, palette], showMatrix);
watch([fan, palette], showFan);
watch([fan, receiver], showReading);
