// The weight matrix, and the weights from the unit under the pointer, laid out like the board.

import { ask, coalesced } from "./api.js";
import { channels, columns, placeOf, rows, size } from "./cells.js";
import { network } from "./network.js";
import { $, rounded } from "./page.js";
import { markPlace, paintWeights, palette } from "./paint.js";
import { Signal, watch } from "./signals.js";
import { pointed } from "./state.js";

const UNIT_PIXELS = 512;

const matrix = new Signal(null);
const fan = new Signal(null);
const pixels = document.createElement("canvas");

const fetchMatrix = coalesced(async () => {
  if (network.value?.has_weights) matrix.value = await ask("matrix", network.value.recipe);
});

const fetchFan = coalesced(async () => {
  const [now, { unit }] = [network.value, pointed.value];
  if (!now?.has_weights || (fan.value?.unit === unit && fan.value.network === now)) return;
  fan.value = { ...(await ask("unit", { ...now.recipe, unit })), unit, network: now };
});

function showMatrix() {
  if (!matrix.value) return;
  const { levels, reach, side, stride } = matrix.value;
  paintWeights($("#matrix"), levels, side, side);
  showScale($("#matrix"), reach);
  $("#matrix-caption").textContent = stride > 1 ? `1 unit in ${stride}` : `${size} × ${size}`;
}

function showFan() {
  if (!fan.value) return;
  const { levels, reach, unit } = fan.value;
  const [canvas, scale] = [$("#unit"), Math.ceil(UNIT_PIXELS / Math.max(rows, columns))];
  const [context, place] = [canvas.getContext("2d"), placeOf(unit)];
  paintWeights(pixels, levels, columns * channels, rows);
  Object.assign(canvas, { width: columns * scale, height: rows * scale });
  context.imageSmoothingEnabled = false;
  context.drawImage(pixels, 0, 0, canvas.width, canvas.height);
  markPlace(context, place, scale);
  $("#unit-caption").textContent = `row ${place.row}, col ${place.column}`;
  showScale(canvas, reach);
}

function showScale(canvas, reach) {
  const [lowest, , highest] = $(".scale", canvas.closest("figure")).children;
  [lowest.textContent, highest.textContent] = [rounded(-reach, 2), rounded(reach, 2)];
}

$("#matrix").onpointermove = $("#matrix").onpointerdown = ({ offsetX, target }) => {
  const unit = Math.floor((offsetX / target.clientWidth) * size);
  pointed.value = { unit: Math.min(Math.max(unit, 0), size - 1), marked: true };
};
$("#matrix").onpointerleave = () => (pointed.value = { ...pointed.value, marked: false });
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
watch([network, pointed], fetchFan);
watch([matrix, palette], showMatrix);
watch([fan, palette], showFan);
