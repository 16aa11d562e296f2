// The memory that this page's address names, and the grid that shows it.

import { ask, token } from "./api.js";
import { memories } from "./database.js";
import { $, notify } from "./page.js";

/** The address of an {example}, of a {memory} that the browser keeps, or of the server's own. */
export const addressOf = (which) => `?${new URLSearchParams({ token, ...which })}`;

const { example, memory } = Object.fromEntries(new URLSearchParams(location.search));

/** The browser's record of the memory, if the user made it or opened it from a file. */
export const record = memory && (await memories.get(memory));
if (memory && !record)
  notify("This browser no longer has that memory, so here is the server's own.");

export const opening = await ask("opening", record?.source ?? { example }).catch((error) => {
  $("#headline").textContent = "Not opened";
  $("#detail").textContent = error.message;
  throw error;
});
