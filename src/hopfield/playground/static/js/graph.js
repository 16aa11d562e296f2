// Every state of a very small network, from high energy down to low, with the run's path on it.

import { ask, coalesced } from "./api.js";
import { decode, encode, MIDDLE, size } from "./cells.js";
import { network } from "./network.js";
import { opening } from "./opening.js";
import { $, onPress, rounded, shape } from "./page.js";
import { replaceBoard } from "./queue.js";
import { dynamics, film, hasRun, onBoard, position } from "./recall.js";
import { Signal, watch } from "./signals.js";
import { heat, probe, update } from "./state.js";

const [WIDTH, MARGIN, ROW] = [320, 44, 44];
const NODE = { width: 10 + 8 * size, height: 18 };
const MOST_IN_A_ROW = Math.floor((WIDTH - MARGIN) / (NODE.width + 3));
const MOST_LEVELS = 5;

const graph = new Signal(null);
const hasGraph = () => size <= opening.most_graphed && Boolean(network.value?.has_turns);
const centres = [];
let nodes = [];

const fetchGraph = coalesced(async () => {
  if (!hasGraph()) return;
  graph.value = await ask("graph", { ...network.value.recipe, update: dynamics() });
});

/** The states in rows: each level of energy apart if there are few, and else in runs. */
function rowsOf(energies) {
  const falling = [...energies.keys()].toSorted((a, b) => energies[b] - energies[a]);
  const levels = [...Map.groupBy(falling, (state) => energies[state]).values()];
  return (levels.length > MOST_LEVELS ? [falling] : levels).flatMap((states) => {
    const count = Math.ceil(states.length / MOST_IN_A_ROW);
    return [...Map.groupBy(states, (_, at) => Math.floor((at * count) / states.length)).values()];
  });
}

/** From the edge of one node to the edge of another, bent so that it clears those between. */
function arrow(from, to, kind) {
  const [a, b] = [centres[from], centres[to]];
  const down = Math.sign(b.y - a.y);
  const [leave, reach] = down ? [down, -down] : a.x < b.x ? [-1, -1] : [1, 1];
  const [start, end] = [a.y + (leave * NODE.height) / 2, b.y + (reach * NODE.height) / 2];
  const via = `${(a.x + b.x) / 2} ${(start + end) / 2 + (down ? 0 : (leave * ROW) / 2)}`;
  return shape("path", { d: `M${a.x} ${start}Q${via} ${b.x} ${end}`, class: `arrow ${kind}` });
}

function node(picture, { x, y }, isFixed) {
  const signs = [...decode(picture)].map((level) => (level > MIDDLE ? "+" : "−")).join("");
  const group = shape("g", { role: "button", "aria-label": signs, class: isFixed ? "fixed" : "" });
  const box = { ...NODE, x: x - NODE.width / 2, y: y - NODE.height / 2, rx: 5 };
  group.append(shape("rect", box), shape("text", { x, y }, signs));
  onPress(group, () => replaceBoard({ probe: picture, picked: null }));
  return group;
}

function draw() {
  if (!graph.value) return;
  const { states, energies, moves, at_once } = graph.value;
  const [rows, away] = [rowsOf(energies), moves.filter(([from, to]) => from !== to)];
  const pitch = Math.max(ROW, 280 / rows.length);
  const labels = rows.map((some, row) => {
    const y = (row + 0.5) * pitch;
    some.forEach((state, at) => {
      centres[state] = { x: MARGIN + ((at + 0.5) * (WIDTH - MARGIN)) / some.length, y };
    });
    const [highest, lowest] = [energies[some[0]], energies[some.at(-1)]];
    const label = `${highest > lowest ? "≤" : ""}${rounded(highest, 2)}`;
    return shape("text", { x: MARGIN / 2, y, class: "level" }, label);
  });
  const isFixed = (state) => !away.some(([from]) => from === state);
  nodes = states.map((picture, state) => node(picture, centres[state], isFixed(state)));
  $("#graph svg").setAttribute("viewBox", `0 0 ${WIDTH} ${rows.length * pitch}`);
  $("#moves").replaceChildren(...labels, ...away.map(([from, to]) => arrow(from, to, "move")));
  $("#states").replaceChildren(...nodes);
  $("#graph-caption").textContent = `by energy; an arrow is one ${at_once ? "sweep" : "flip"}`;
}

function showPath() {
  if (!graph.value) return;
  const seen = hasRun() ? film.value.frames.slice(0, position.value + 1) : [encode(onBoard())];
  const path = seen.map((picture) => graph.value.states.indexOf(picture)).filter((at) => at >= 0);
  const steps = path.slice(1).flatMap((to, at) => (to === path[at] ? [] : [[path[at], to]]));
  $("#path").replaceChildren(...steps.map(([from, to]) => arrow(from, to, "taken")));
  nodes.forEach((one, state) => one.classList.toggle("here", state === path.at(-1)));
}

watch([network, update, heat], () => {
  if (!network.value) return;
  $("#graph").hidden = !hasGraph();
  fetchGraph();
});
watch([graph], draw);
watch([graph, probe, film, position], showPath);
