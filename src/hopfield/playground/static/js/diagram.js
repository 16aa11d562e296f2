// A small network as units and links. A click on a unit gives it its turn.

import { isSmall, MIDDLE, size, UNKNOWN } from "./cells.js";
import { network } from "./network.js";
import { $, onPress, rounded, shape } from "./page.js";
import { film, position, shownCells, shownTurns, updateUnit } from "./recall.js";
import { watch } from "./signals.js";
import { probe } from "./state.js";
import { describeWeight, matrix } from "./weights.js";

const [RING, RADIUS, BEND] = [78, size > 6 ? 13 : 17, 0.14];
const MOST_LABELLED = 5;

const units = [...Array(isSmall ? size : 0).keys()];
const centres = units.map((unit) => {
  const angle = (2 * Math.PI * unit) / size;
  return { x: RING * Math.sin(angle), y: -RING * Math.cos(angle) };
});

/** A plain line for equal weights both ways, and else a bent arrow. */
function link(to, from, weight, reach, isMutual) {
  const [a, b] = [centres[from], centres[to]];
  const [dx, dy, bend] = [b.x - a.x, b.y - a.y, isMutual ? 0 : BEND];
  const at = (share, aside = 0) => ({
    x: a.x + dx * share - dy * aside,
    y: a.y + dy * share + dx * aside,
  });
  const [via, end] = [at(0.5, bend), at(1 - (RADIUS + 2) / Math.hypot(dx, dy))];
  const line = shape("path", {
    d: `M${a.x} ${a.y}Q${via.x} ${via.y} ${end.x} ${end.y}`,
    class: `${weight > 0 ? "positive" : "negative"} ${isMutual ? "" : "arrow"}`,
    "stroke-width": 0.7 + 2.8 * Math.min(Math.abs(weight) / reach, 1),
  });
  line.append(shape("title", {}, describeWeight(to, from, weight)));
  // Off the middle where links cross there.
  const label = shape("text", at(size === 4 ? 0.36 : 0.5, bend), rounded(weight, 2));
  return size > MOST_LABELLED ? [line] : [line, label];
}

function drawLinks() {
  if (!matrix.value?.values) return;
  const { values, reach } = matrix.value;
  const parts = units.flatMap((to) =>
    units.flatMap((from) => {
      const weight = values[to][from];
      const isMutual = Math.abs(weight - values[from][to]) <= 1e-9 * reach;
      const isDrawn = weight !== 0 && (!isMutual || from < to);
      return isDrawn ? link(to, from, weight, reach, isMutual) : [];
    }),
  );
  const labelsLast = (a, b) => a.matches("text") - b.matches("text");
  $("#links").replaceChildren(...parts.toSorted(labelsLast));
}

const nodes = units.map((unit) => {
  const { x, y } = centres[unit];
  const node = shape("g", { role: "button", tabindex: 0, "aria-label": `Update unit ${unit}` });
  node.append(shape("circle", { cx: x, cy: y, r: RADIUS }), shape("text", { x, y }, unit));
  onPress(node, () => network.value?.has_turns && updateUnit(unit));
  return node;
});
$("#units").append(...nodes);

function showStates() {
  const [cells, turns] = [shownCells(), shownTurns()];
  nodes.forEach((node, unit) => {
    node.dataset.state = cells[unit] === UNKNOWN ? "unknown" : cells[unit] > MIDDLE ? "on" : "off";
    node.classList.toggle(
      "turn",
      turns.some((turn) => turn.unit === unit),
    );
  });
}

watch([network], () => {
  if (network.value) $("#diagram").hidden = !(isSmall && network.value.has_turns);
});
watch([matrix], drawLinks);
watch([probe, film, position], showStates);
