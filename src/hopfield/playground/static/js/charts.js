// The energy and the overlaps over a recall, drawn as far as the frame on show.

import { isReady, network } from "./network.js";
import { opening } from "./opening.js";
import { $, fixed, rounded } from "./page.js";
import { clockAt, film, lastFrame, leader, position } from "./recall.js";
import { watch } from "./signals.js";
import { nameOf, patterns } from "./state.js";

const MOST_CURVES = 40;

let drawn;

class Chart {
  constructor(figure) {
    $(".legend", figure).before($("#plot").content.cloneNode(true));
    this.part = (name) => $(`.${name}`, figure);
  }

  /** One curve in colour and the others in grey, from `low` to `high` and from frame `first` on. */
  draw(curve = [], others = [], low = 0, high = 0, first = 0) {
    this.curve = Array(first).concat(curve);
    this.y = (value) => (high > low ? (high - value) / (high - low) : 0);
    const path = (values) =>
      values.map((value, at) => `${at ? "L" : "M"}${across(first + at)} ${this.y(value)}`).join("");
    this.part("leader").setAttribute("d", path(curve));
    const area = curve.length > 1 ? `${path(curve)}V1H${across(first)}Z` : "";
    this.part("area").setAttribute("d", area);
    this.part("end").textContent = lastFrame() ? clockAt(lastFrame()) : "";
    this.part("others").setAttribute("d", others.map(path).join(""));
    this.part("top").textContent = curve.length ? rounded(high, 3) : "";
    this.part("bottom").textContent = high > low ? rounded(low, 3) : "";
  }

  reveal(frame, describe) {
    const value = this.curve[frame];
    this.part("dot").hidden = value === undefined;
    this.part("reading").textContent = value === undefined ? "" : describe(value);
    this.part("plot").style.setProperty("--x", `${100 * across(frame)}%`);
    this.part("plot").style.setProperty("--y", `${100 * this.y(value ?? 0)}%`);
  }
}

const across = (frame) => frame / (lastFrame() || 1);
const [energy, overlap] = [new Chart($("#energy")), new Chart($("#overlap"))];
$("#overlap").hidden = !opening.takes_patterns;

/** Lining up is not the network's doing, so the energy starts after it. */
function drawEnergy(all) {
  const first = drawn?.result?.undone ? 1 : 0;
  const energies = all.slice(first);
  energy.draw(energies, [], Math.min(...energies), Math.max(...energies), first);
  $("#energy .legend span").textContent = first ? "the board, once lined up" : "the board";
}

function drawOverlaps(overlaps) {
  const curves = overlaps[0].map((_, pattern) => overlaps.map((frame) => frame[pattern]));
  const nearest = curves.toSorted((a, b) => Math.abs(b.at(-1)) - Math.abs(a.at(-1)));
  const shown = nearest.slice(0, MOST_CURVES);
  overlap.draw(curves[leader()], shown, shown.flat().some((value) => value < 0) ? -1 : 0, 1);
}

watch([network, film, position, patterns], () => {
  if (network.value) $("#energy").hidden = Boolean(network.value.ordered);
  const current = isReady() ? film.value : null;
  if (current !== drawn) {
    drawn = current;
    drawEnergy(drawn?.energies ?? []);
    if (drawn?.overlaps) drawOverlaps(drawn.overlaps);
    else overlap.draw();
  }
  energy.reveal(position.value, rounded);
  overlap.reveal(position.value, (value) => `${fixed(value)} with ${nameOf(leader())}`);
  $("#leading").textContent = drawn?.overlaps ? nameOf(leader()) : "the nearest";
});
