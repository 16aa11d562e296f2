// This tab's number, under which its board and history are kept.
//
// A tab holds its number for as long as it is open. A new tab takes over from the closed one that
// was used last, so the work outlasts its tab and the server.

import { token } from "./api.js";
import { opening } from "./opening.js";
import { storageKey } from "./page.js";

const NUMBER_KEY = `${storageKey(opening.key)} history`;
const UNLOADING_MILLISECONDS = 1000;

/** Where local storage has a tab's {board}, and when it was {used}. */
export const boardKey = (number) => `${storageKey(opening.key)} tab ${number}`;

export const tab = await claimNumber();
sessionStorage.setItem(NUMBER_KEY, tab);

/** The number that this tab had before a reload, or else one that no tab holds. */
async function claimNumber() {
  const own = JSON.parse(sessionStorage.getItem(NUMBER_KEY));
  const signal = AbortSignal.timeout(UNLOADING_MILLISECONDS);
  if (own !== null && (await holds(own, { signal }))) return own;
  for (const number of numbersByUse()) {
    if (await holds(number, { ifAvailable: true })) return number;
  }
}

/** Those that tabs have had, the last used first; and then new ones. */
function* numbersByUse() {
  const used = [];
  for (let text; (text = localStorage.getItem(boardKey(used.length)));) {
    used.push(JSON.parse(text).used);
  }
  yield* [...used.keys()].toSorted((a, b) => used[b] - used[a]);
  for (let number = used.length; ; number++) yield number;
}

function holds(number, options) {
  return new Promise((resolve) => {
    const untilClosed = (lock) => {
      resolve(Boolean(lock));
      return lock && new Promise(() => {});
    };
    // With the token, so that a tab left over from before a restart holds nothing.
    navigator.locks
      .request(`${NUMBER_KEY} ${number} ${token}`, options, untilClosed)
      .catch(() => resolve(false));
  });
}
