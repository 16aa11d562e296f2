// The buttons beside the board, and images dropped on the page. Each acts on what the board shows.

import { ask, opening, post } from "./api.js";
import { blank, encode, inverted, snapped, UNKNOWN, withHalfHidden } from "./cells.js";
import { $, notify } from "./page.js";
import { rewind, shownCells } from "./recall.js";
import { change, patterns } from "./state.js";

const onBoard = () => snapped(shownCells());

function put(probe, more = {}) {
  change({ probe, ...more });
  rewind();
}

$("#clear").onclick = () => put(encode(blank()), { selected: null });
$("#hide").onclick = () => put(encode(withHalfHidden(onBoard())));
$("#invert").onclick = () => put(encode(inverted(onBoard())));

$("#noise").onclick = async () => {
  const share = Number($("#noise-share").value);
  put((await ask("noise", { probe: encode(onBoard()), share })).cells);
};

$("#storing").hidden = !opening.patterns.length;
$("#store").onsubmit = (event) => {
  event.preventDefault();
  const count = patterns.value.length;
  if (onBoard().includes(UNKNOWN)) {
    notify("Only a probe may have hidden cells. Draw over them or recall them, then store it.");
  } else if (count >= opening.most_patterns) {
    notify(
      `The page holds up to ${opening.most_patterns} patterns of this size. Remove one first.`,
    );
  } else {
    const pattern = { cells: encode(onBoard()), name: $("#new-name").value.trim() };
    put(pattern.cells, { patterns: [...patterns.value, pattern], selected: count });
    $("#new-name").value = "";
  }
};

async function openImage(file) {
  if (!file) return notify("Drop an image file from this computer, such as a PNG or a JPEG.");
  if (file.size > opening.most_bytes) {
    return notify(`${file.name} is over ${opening.most_bytes / 1e6} MB. Use a smaller image.`);
  }
  const { cells } = await (await post("picture", file)).json();
  put(cells, { selected: null });
  $("#new-name").value = file.name.replace(/\.[^.]*$/, "");
}

$("#choose").onclick = () => $("#image").click();
$("#image").onchange = ({ target }) => {
  openImage(target.files[0]);
  target.value = "";
};

for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") openImage(event.dataTransfer.files[0]);
  });
}
