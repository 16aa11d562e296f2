// Play, pause, step and scrub.

import { isReady, network } from "./network.js";
import { $ } from "./page.js";
import { film, hasRun, lastFrame, playing, position, run } from "./recall.js";
import { watch } from "./signals.js";

const FILM_MILLISECONDS = 3500;
const LONGEST_FRAME_MILLISECONDS = 350;

async function play() {
  if (position.value === lastFrame() && !(await run())) return;
  const reel = (playing.value = film.value);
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

$("#play").onclick = () => (playing.value ? pauseAt(position.value) : play());
$("#back").onclick = () => pauseAt(position.value - 1);
$("#step").onclick = async () => (hasRun() || (await run())) && pauseAt(position.value + 1);
$("#scrubber").oninput = ({ target }) => pauseAt(target.valueAsNumber);

watch([network, film, position, playing], () => {
  const midway = hasRun() && position.value < lastFrame();
  $("#play span").textContent = playing.value ? "Pause" : midway ? "Play" : "Recall";
  $("#play").classList.toggle("playing", Boolean(playing.value));
  $("#play").disabled = $("#step").disabled = !isReady();
  $("#back").disabled = $("#scrubber").disabled = !hasRun();
  Object.assign($("#scrubber"), { max: lastFrame(), value: position.value });
  $("#clock").textContent = `sweep ${hasRun() ? film.value.sweeps[position.value] : 0}`;
});
