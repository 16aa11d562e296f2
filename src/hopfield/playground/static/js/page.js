// Finding elements, wording numbers, and telling the user what went wrong.

export const $ = (selector, within = document) => within.querySelector(selector);

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const fixed = (number) => number.toFixed(2).replace("-", "−");

export function rounded(number, digits = 4) {
  const size = Math.abs(number);
  const extreme = size >= 1e9 || (size > 0 && size < 1e-4);
  const notation = extreme ? "scientific" : size >= 1e4 ? "compact" : "standard";
  const format = { notation, maximumSignificantDigits: digits, signDisplay: "negative" };
  return number.toLocaleString("en", format).replace("-", "−");
}

export const sentence = (text) => text[0].toUpperCase() + text.slice(1) + ".";

/** A failure that is the user's to mend, and no fault of the page. */
export class Refusal extends Error {}

const NOTICE_MILLISECONDS = 8000;
let noticeTimer;

export function notify(message) {
  $("#notice").textContent = message;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => $("#notice").replaceChildren(), NOTICE_MILLISECONDS);
}

addEventListener("pointerdown", () => $("#notice").replaceChildren());
addEventListener("unhandledrejection", (event) => {
  notify(event.reason.message);
  if (event.reason instanceof Refusal) event.preventDefault();
});
