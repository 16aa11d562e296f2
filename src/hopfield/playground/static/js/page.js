// Finding and making elements, wording numbers, and telling the user what went wrong.

export const $ = (selector, within = document) => within.querySelector(selector);

export const element = (tag, textContent = "") =>
  Object.assign(document.createElement(tag), { textContent });

/** An element of a drawing. */
export function shape(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

/** Make part of a drawing act as a button. */
export function onPress(part, act) {
  part.onclick = act;
  part.onkeydown = (event) => {
    if (![" ", "Enter"].includes(event.key)) return;
    event.preventDefault();
    act();
  };
}

/** Disable a control if there is a `reason`, which pointing at it or tapping it then gives. */
export function greyOut(control, reason) {
  control.disabled = Boolean(reason);
  control.title = reason || (control.dataset.title ?? "");
}

export const within = (number, count) => Math.min(Math.max(Math.floor(number), 0), count - 1);

/** The {row, column} of a picture that a pointer's event is over. */
export function placeIn({ clientX, clientY, currentTarget }, rows, columns) {
  const { left, top, width, height } = currentTarget.getBoundingClientRect();
  return {
    row: within(((clientY - top) / height) * rows, rows),
    column: within(((clientX - left) / width) * columns, columns),
  };
}

export const storageKey = (memoryKey) => `hopfield ${memoryKey}`;

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const fixed = (number) => number.toFixed(2).replace("-", "−");

/** Whether it is 0, but for rounding. */
export const isZero = (number) => Math.abs(number) < 1e-12;

export function rounded(number, digits = 4) {
  if (isZero(number)) return "0";
  const size = Math.abs(number);
  const extreme = size >= 1e9 || size < 1e-4;
  const notation = extreme ? "scientific" : size >= 1e4 ? "compact" : "standard";
  const format = { notation, maximumSignificantDigits: digits, signDisplay: "negative" };
  return number.toLocaleString("en", format).replace("-", "−");
}

export const sentence = (text) =>
  text
    .replace(/^[a-z](?![^ ]*[.:])/, (first) => first.toUpperCase())
    .replace(/`(.*?)`/g, "“$1”") + ".";

/** A failure that is the user's to mend, and no fault of the page. */
export class Refusal extends Error {}

const NOTICE_MILLISECONDS = 8000;
let noticeTimer;

export function notify(message) {
  // An open dialog covers all that is outside it.
  ($("dialog[open]") ?? document.body).append($("#notice"));
  $("#notice").textContent = message;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => $("#notice").replaceChildren(), NOTICE_MILLISECONDS);
}

export function report(error) {
  notify(error.message);
  if (!(error instanceof Refusal)) reportError(error);
}

addEventListener("pointerdown", ({ target }) => notify(target.closest?.(":disabled")?.title ?? ""));
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  report(event.reason);
});
