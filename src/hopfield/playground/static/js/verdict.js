// What is going on, in plain words, beside the probe and its result.

import { decode, UNKNOWN } from "./cells.js";
import { network } from "./network.js";
import { outcome } from "./outcome.js";
import { $, rounded } from "./page.js";
import { paintCells, palette } from "./paint.js";
import { queue } from "./queue.js";
import {
  asTaken,
  awaited,
  film,
  hasRun,
  lastFrame,
  playing,
  position,
  shownCells,
  shownTurns,
} from "./recall.js";
import { watch } from "./signals.js";
import { model, nameOf, patterns, picked, probe } from "./state.js";
import { whatItDoes } from "./sums.js";

const UNNOTICED_MILLISECONDS = 200;
const FIRST_STEPS = "Press Recall. Or first pick a pattern and damage it, or Clear and draw.";

const isWaiting = () => queue.value.length > 0 || Boolean(awaited.value && !awaited.value.problem);

/** [headline, detail, tone] */
function words() {
  if (!network.value) return ["Learning…", "To stop it, undo or pick another rule.", "waiting"];
  if (network.value.problem) return ["No network", network.value.problem];
  if (isWaiting()) return ["Working…", "Waiting for the server's answer.", "waiting"];
  if (awaited.value) return ["No answer", awaited.value.problem, "bad"];
  if (!hasRun()) return ["Ready to recall", FIRST_STEPS];
  const { result } = film.value;
  if (result.by_hand && position.value) return byHand(result);
  if (position.value === lastFrame()) return outcome(result);
  if (result.undone && position.value === 1)
    return ["Lined up", `This undid ${result.undone}. The network starts from here.`];
  if (playing.value) return ["Recalling…", "The units are following their fields."];
  return ["Paused", fieldOfTurn() ?? "Step or scrub through the recall, or play on."];
}

function fieldOfTurn() {
  const [turn, another] = shownTurns();
  if (!turn || another) return null;
  return `Unit ${turn.unit} has a field of ${rounded(turn.field, 3)}, and ${whatItDoes(turn)}.`;
}

function byHand({ status, match, nearest }) {
  const [turn] = shownTurns();
  const isWhole = !shownCells().includes(UNKNOWN);
  const atRest = isWhole && position.value === lastFrame() && status === "fixed_point";
  const rest = `No unit wants to change${match === "stored" ? `: this is ${nameOf(nearest)}` : ""}.`;
  const next = atRest ? rest : "Click another unit, or press Recall.";
  return [
    `Unit ${turn.unit} ${whatItDoes(turn)}`,
    `Its field is ${rounded(turn.field, 3)}. ${next}`,
  ];
}

function show() {
  const [headline, detail, tone = ""] = words();
  $("#verdict").dataset.tone = tone;
  // A screen reader speaks each change, so the same words are not written twice.
  if ($("#headline").textContent !== headline) $("#headline").textContent = headline;
  if ($("#detail").textContent !== detail) $("#detail").textContent = detail;
}

let timer;

watch([network, film, position, playing, patterns, picked, queue, awaited], () => {
  clearTimeout(timer);
  $("#verdict").ariaBusy = isWaiting();
  if (isWaiting()) timer = setTimeout(show, UNNOTICED_MILLISECONDS);
  else show();
});

watch([probe, model, palette], () => paintCells($("#before"), asTaken(decode(probe.value))));
watch([film, position, palette], () => {
  paintCells($("#after"), shownCells());
  $("#after").classList.toggle("to-come", !hasRun());
});
