// Shortcuts. The page declares each on its control, as `aria-keyshortcuts`.

import { $, element, notify } from "./page.js";

const controls = [...document.querySelectorAll("[aria-keyshortcuts]")];
const keysOf = (control) => control.getAttribute("aria-keyshortcuts").split(" ");

function keyOf({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  const command = ctrlKey || metaKey;
  const held = [command && "Control", altKey && "Alt", command && shiftKey && "Shift"];
  return [...held.filter(Boolean), key?.toUpperCase()].join("+");
}

addEventListener("keydown", (event) => {
  const isTyping = event.target.matches?.("input:not([type]), dialog, dialog *");
  const control = controls.find((one) => keysOf(one).includes(keyOf(event)));
  if (isTyping || !control) return;
  event.preventDefault();
  if (control.disabled) notify(control.title);
  else if (control.matches("button")) control.click();
  else ($("[tabindex='0']", control) ?? control).focus();
});

for (const control of controls) {
  const [name, keys] = [control.ariaLabel ?? control.textContent.trim(), keysOf(control)];
  $("#shortcuts").append(element("dt", keys.join(" or ")), element("dd", name));
  if (control.matches("button")) control.title = control.dataset.title = `${name} (${keys[0]})`;
}

$("#help").onclick = () => $("#help-sheet").showModal();
