// Files that are chosen or dropped: an image goes on the board, and any other opens as a memory.

import { ask } from "./api.js";
import { openMemory } from "./menu.js";
import { opening } from "./opening.js";
import { $, notify, Refusal } from "./page.js";
import { inTurn } from "./queue.js";
import { model } from "./state.js";

const stemOf = (file) => file.name.replace(/\.[^.]*$/, "");

function base64Of(file) {
  return new Promise((resolve, reject) => {
    if (file.size > opening.most_bytes) {
      throw new Refusal(`${file.name} is over ${opening.most_bytes / 1e6} MB. Use a smaller file.`);
    }
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(new Refusal(`${file.name} cannot be read. Is it a folder?`));
    reader.readAsDataURL(file);
  });
}

function openImage(file) {
  inTurn(async () => {
    const question = { key: opening.key, model: model.value, data: await base64Of(file) };
    const { cells } = await ask("picture", question);
    $("#new-name").value = stemOf(file);
    return { probe: cells, picked: null };
  });
}

async function openFile(file) {
  await openMemory({ name: stemOf(file), file: file.name, data: await base64Of(file) });
}

function offer(button, input, open) {
  button.onclick = () => input.click();
  input.onchange = () => {
    open(input.files[0]);
    input.value = "";
  };
}

const isImage = (file) => file.type.startsWith("image/");

/** In the menu, an image may be meant for the board, or as a memory of its frames. */
function chosen(file) {
  $("#offer").hidden = !isImage(file);
  if (!isImage(file)) return openFile(file);
  $("#offer p").textContent = `${file.name} is a picture.`;
  $("#as-memory").onclick = () => openFile(file);
  $("#to-board").onclick = () => {
    $("#menu").close();
    openImage(file);
  };
  $("#to-board").focus();
}

offer($("#choose"), $("#image"), openImage);
offer($("#choose-file"), $("#file"), chosen);

function dropped([file, ...more]) {
  if (!file || more.length) notify("Drop one file from this computer: an image, or a memory.");
  else if (isImage(file)) openImage(file);
  else openFile(file);
}

for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") dropped(event.dataTransfer.files);
  });
}
