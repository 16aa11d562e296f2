// Talking to the server.

import { Refusal, sentence } from "./page.js";

/** A request that may well succeed if it is sent again. */
export class Unanswered extends Refusal {}

export const token = new URLSearchParams(location.search).get("token");

export async function post(route, body, signal) {
  const request = { method: "POST", body, signal };
  const response = await fetch(`api/${route}?token=${token}`, request).catch(() => {
    throw new Unanswered(
      "The server did not answer. If it has stopped, run hopfield play again; your work is kept.",
    );
  });
  if (response.status >= 500) throw new Unanswered("The server failed to answer. Try again.");
  if (!response.ok) throw new Refusal(sentence(await response.text()));
  return response;
}

export async function ask(route, question = {}, signal) {
  return (await post(route, JSON.stringify(question), signal)).json();
}

/** One run of `task` at a time. Calls that come meanwhile make one more run, when it ends. */
export function coalesced(task) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await task();
      }
    } finally {
      running = false;
    }
  };
}
