// Play, pause, step and scrub.

import { network, whyNoNetwork } from "./network.js";
import { $, greyOut } from "./page.js";
import { awaited, clockAt, film, hasRun, lastFrame, playing, position, recall } from "./recall.js";
import { watch } from "./signals.js";

const FILM_MILLISECONDS = 3500;
const LONGEST_FRAME_MILLISECONDS = 350;
const LINED_UP_MILLISECONDS = 900;

const isMidway = () => hasRun() && position.value < lastFrame();

async function play() {
  const reel = (playing.value = film.value);
  if (reel.result.undone && position.value === 0) {
    position.value = 1;
    await new Promise((resolve) => setTimeout(resolve, LINED_UP_MILLISECONDS));
  }
  const pace = Math.min(FILM_MILLISECONDS / lastFrame(), LONGEST_FRAME_MILLISECONDS);
  const [start, first] = [performance.now(), position.value + 1];
  while (playing.value === reel && film.value === reel && position.value < lastFrame()) {
    position.value = Math.min(first + Math.floor((performance.now() - start) / pace), lastFrame());
    await new Promise(requestAnimationFrame);
  }
  if (playing.value === reel) playing.value = null;
}

function pauseAt(frame) {
  playing.value = null;
  position.value = Math.min(Math.max(frame, 0), lastFrame());
}

const stepOn = () => pauseAt(position.value + 1);

$("#play").onclick = ({ detail: clicks }) => {
  if (clicks > 1) return;
  if (playing.value) pauseAt(position.value);
  else if (isMidway()) play();
  else recall(play);
};
$("#back").onclick = () => pauseAt(position.value - 1);
$("#step").onclick = () => (hasRun() ? stepOn() : recall(stepOn));
$("#scrubber").oninput = ({ target }) => pauseAt(target.valueAsNumber);

watch([network, film, position, playing, awaited], () => {
  $("#play span").textContent = playing.value ? "Pause" : isMidway() ? "Play" : "Recall";
  $("#play").classList.toggle("playing", Boolean(playing.value));
  for (const id of ["#play", "#step"]) greyOut($(id), whyNoNetwork());
  for (const id of ["#back", "#scrubber"]) greyOut($(id), !hasRun() && "Press Recall first.");
  Object.assign($("#scrubber"), { max: lastFrame(), value: position.value });
  $("#clock").textContent = clockAt(position.value);
});
