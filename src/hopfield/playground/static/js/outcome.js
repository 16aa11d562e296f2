// What a recall came to, as [headline, detail, tone].

import { columns, decode, hasShades, OFF, rows } from "./cells.js";
import { network } from "./network.js";
import { counted, fixed } from "./page.js";
import { film, leader, verdict } from "./recall.js";
import { align, cellsOf, nameOf, patterns, pickedIndex, probe } from "./state.js";

const SHORTEST_LINED_UP = 16;
const CLEARLY_NEAR = 0.5;

/** The sweeps that the player shows, without the last ones, which only confirm the rest. */
function after() {
  const sweeps = film.value.sweeps.at(-1);
  return sweeps ? `after ${counted(sweeps, "sweep")}` : "at once";
}

/** The place of the pattern that the probe is, or was made from; -1 for the user's own. */
function source() {
  if (pickedIndex() >= 0) return pickedIndex();
  return patterns.value.findIndex((pattern) => cellsOf(pattern) === probe.value);
}

const origin = () => nameOf(source());
const kind = () => (hasShades(decode(probe.value)) ? "picture" : "drawing");

/** Whether the probe was made from a pattern that differs from this one. */
const strayedTo = (index) =>
  source() >= 0 && cellsOf(patterns.value[source()]) !== cellsOf(patterns.value[index]);

/** Where the probe came from, for a run that did not recall it. */
function start() {
  if (source() >= 0) return `It started from ${origin()}.`;
  return `Your ${kind()} is not one of the stored patterns.`;
}

/** What to try when a probe was not recalled. */
function advice() {
  if (!decode(probe.value).some((level) => level > OFF)) return " Draw something first.";
  if (network.value.stable?.includes(false))
    return " Some patterns are unstable: try another rule.";
  if (Math.min(rows, columns) >= SHORTEST_LINED_UP && !align.value)
    return " Try switching on lining up.";
  return source() < 0 ? ` Store your ${kind()}, or draw on.` : " Try less damage.";
}

/** The pattern that the last state is most like, and how like it that is. */
function nearest() {
  const overlap = film.value.overlaps.at(-1)[leader()];
  const name = `${overlap < 0 ? "the inverse of " : ""}${nameOf(leader())}`;
  const size = Math.abs(overlap);
  return { name, size, sentence: ` Nearest is ${name}, at overlap ${fixed(size)}.` };
}

export function outcome(result) {
  const [{ status, heated }, match] = [result, verdict()];
  if (match === "unfamiliar" && status === "fixed_point" && !heated)
    return notRecognised("The result is only a guess.");
  if (network.value.ordered) return replay(result);
  const { name, size, sentence = "" } = match ? nearest() : {};
  if (heated) {
    const headline = size >= CLEARLY_NEAR ? `Hovering near ${name}` : "Wandering";
    return [headline, `Above zero temperature the units never settle.${sentence}`];
  }
  if (status === "cycle")
    return ["A cycle", `The same states come round for ever.${sentence}`, "bad"];
  if (status === "limit") return ["Not settled", `Still moving ${after()}.${sentence}`, "bad"];
  switch (match) {
    case "stored":
    case "similar":
      return recalled(result);
    case "inverse":
      return inverse(result);
    case "silent":
      return ["Silent", `Every unit was off ${after()}.`, "bad"];
    case "mixture":
      return ["A mixture", `${start()} It settled on a blend of patterns.${sentence}`, "bad"];
    case "spurious":
      return ["A spurious state", `${start()} It settled on no pattern.${advice()}`, "bad"];
    default:
      return ["A fixed point", `It came to rest ${after()}.`, "good"];
  }
}

const notRecognised = (ending) => ["Not recognised", `${start()} ${ending}${advice()}`, "bad"];

function recalled({ match, nearest: index, rival, undone }) {
  const name = nameOf(index);
  if (rival !== undefined) {
    const tie = `It settled on ${name}, but the probe was just as near ${nameOf(rival)}.`;
    return [`${name}, or ${nameOf(rival)}`, `${tie} Show more of it.`, "unsure"];
  }
  if (strayedTo(index))
    return [`${name}, not ${origin()}`, `${start()} The damage led it to ${name}.`, "unsure"];
  if (match === "similar") {
    const doubt = `${name} is the best answer, but the probe is not clearly a copy of it.`;
    return [`Similar to ${name}`, doubt, "unsure"];
  }
  const how = undone ? `Lining up undid ${undone}, and it` : "It";
  return [`Recalled ${name}`, `${how} settled on the stored pattern ${after()}.`, "good"];
}

function inverse({ nearest: index }) {
  const name = nameOf(index);
  const ending = `It settled ${after()}, with each cell of ${name} flipped.`;
  return [`The inverse of ${name}`, strayedTo(index) ? `${start()} ${ending}` : ending];
}

function replay({ match, nearest: index, length, forks }) {
  if (match === "unfamiliar") return notRecognised("No frame is like it.");
  const [cue, steps] = [nameOf(index), counted(length, "frame")];
  if (match !== "stored" && match !== "similar") {
    return ["It lost its way", `${steps} after ${cue}, it is not where the sequence goes.`, "bad"];
  }
  const doubts = [
    strayedTo(index) && ` It started from ${origin()}.`,
    match === "similar" && ` The probe is only similar to ${cue}.`,
    forks && " The probe could also go on in another way.",
  ].filter(Boolean);
  const [headline, ending] = length
    ? [`Played on from ${cue}`, `${steps} followed it.`]
    : [`Recalled ${cue}`, "That frame ends its sequence."];
  return [headline, ending + doubts.join(""), doubts.length ? "unsure" : "good"];
}
