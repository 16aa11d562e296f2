// What is going on, and what the recall came to, in plain words.

import { columns, decode, OFF, rows, UNKNOWN } from "./cells.js";
import { network } from "./network.js";
import { $, counted, fixed, rounded } from "./page.js";
import { queue } from "./queue.js";
import {
  awaited,
  film,
  hasRun,
  lastFrame,
  leader,
  playing,
  position,
  shownCells,
  shownTurns,
} from "./recall.js";
import { watch } from "./signals.js";
import { align, nameOf, patterns, probe } from "./state.js";
import { whatItDoes } from "./sums.js";

const SHORTEST_LINED_UP = 16;
const CLEARLY_NEAR = 0.5;
const UNNOTICED_MILLISECONDS = 200;

const isWaiting = () => queue.value.length > 0 || Boolean(awaited.value && !awaited.value.problem);

/** [headline, detail, tone] */
function words() {
  if (!network.value) return ["Learning…", "The rule is working out the weights.", "waiting"];
  if (network.value.problem) return ["No network", network.value.problem];
  if (isWaiting()) return ["Working…", "Waiting for the server's answer.", "waiting"];
  if (awaited.value) return ["No answer", awaited.value.problem, "bad"];
  if (!hasRun()) return ["Ready to recall", "Press Recall, or first pick a pattern and damage it."];
  const { result } = film.value;
  if (result.by_hand && position.value) return byHand(result);
  if (position.value === lastFrame()) {
    return network.value.ordered && result.match !== "unfamiliar"
      ? replay(result)
      : outcome(result);
  }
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

function replay({ match, nearest, length, forks }) {
  const [cue, steps] = [nameOf(nearest), counted(length, "frame")];
  if (match !== "stored" && match !== "similar") {
    return ["It lost its way", `${steps} after ${cue}, it is not where the sequence goes.`, "bad"];
  }
  if (!length) return [`Recalled ${cue}`, "That frame ends its sequence.", "good"];
  const doubt = forks ? " The probe could also go on in another way." : "";
  return [`Played on from ${cue}`, `${steps} followed it.${doubt}`, forks ? "" : "good"];
}

/** What to try when a probe was not recalled. */
function advice() {
  if (!decode(probe.value).some((level) => level > OFF)) return " Draw something first.";
  if (network.value.stable?.includes(false))
    return " Some patterns are unstable: try another rule.";
  if (Math.min(rows, columns) < SHORTEST_LINED_UP) return " Try less damage.";
  if (!align.value) return " Try switching on lining up.";
  return " Try less damage, or the stored size and place.";
}

function outcome({ status, match, sweeps, heated, rival, reason, undone }) {
  const after = `after ${counted(sweeps, "sweep")}`;
  const name = match && nameOf(leader());
  const overlap = match && film.value.overlaps.at(-1)[leader()];
  const target = overlap < 0 ? `the inverse of ${name}` : name;
  const nearest = match ? ` Nearest is ${target}, at overlap ${fixed(Math.abs(overlap))}.` : "";

  const tie = rival === undefined ? "" : ` The probe was just as near ${nameOf(rival)}.`;
  const how = undone
    ? `Lining up undid ${undone}, and it settled`
    : "It settled on a stored pattern";

  if (heated) {
    const headline = Math.abs(overlap) >= CLEARLY_NEAR ? `Hovering near ${target}` : "Wandering";
    return [headline, `Above zero temperature the units never settle.${nearest}`];
  }
  if (status === "cycle")
    return ["A cycle", `The same states come round for ever.${nearest}`, "bad"];
  if (status === "limit") return ["Not settled", `Still moving ${after}.${nearest}`, "bad"];
  switch (match) {
    case "stored":
      if (rival === undefined) return [`Recalled ${name}`, `${how} ${after}.`, "good"];
      return [
        `${name}, or ${nameOf(rival)}`,
        `It settled on ${name}, but the probe was just as near ${nameOf(rival)}. Show more of it.`,
      ];
    case "similar":
      return [`Similar to ${name}`, `That is the best answer, but it may be another like it.${tie}`];
    case "unfamiliar":
      return ["Not recognised", `The nearest is ${name}, but ${reason}.${tie}${advice()}`, "bad"];
    case "inverse":
      return [`The inverse of ${name}`, `It settled ${after}, with each cell of ${name} flipped.`];
    case "silent":
      return ["Silent", `Every unit was off ${after}.`, "bad"];
    case "mixture":
      return ["A mixture", `It settled on a blend of stored patterns.${nearest}${tie}`, "bad"];
    case "spurious":
      return [
        "A spurious state",
        `It settled on something never stored.${nearest}${tie}${advice()}`,
        "bad",
      ];
    default:
      return ["A fixed point", `No unit wants to change ${after}.`, "good"];
  }
}

function show() {
  const [headline, detail, tone = ""] = words();
  $("#verdict").dataset.tone = tone;
  // A screen reader speaks each change, so the same words are not written twice.
  if ($("#headline").textContent !== headline) $("#headline").textContent = headline;
  if ($("#detail").textContent !== detail) $("#detail").textContent = detail;
}

let timer;

watch([network, film, position, playing, patterns, queue, awaited], () => {
  clearTimeout(timer);
  $("#verdict").ariaBusy = isWaiting();
  if (isWaiting()) timer = setTimeout(show, UNNOTICED_MILLISECONDS);
  else show();
});
