/**
 * Answers `assemble` on Codex, which the host calls only for models that Codex's discovery does not list.
 *
 * There the host no longer quotes the history into a new thread by itself. It pastes our answer into the prompt
 * instead, on every turn. An engine can have it pasted into new threads only, by declaring an epoch, but the host then
 * drops the session's history once that engine is disabled. So we declare none, and answer with what the thread lacks.
 */

import { hash } from "node:crypto";
import type { Assembled, AssembleParams } from "./calls.ts";
import type { Host } from "./host.ts";
import { estimateAll, type Message } from "./message.ts";
import type { Thread } from "./threads.ts";
import { VERSION } from "./version.ts";

/** The host leaves a thread once it is within this many tokens of Codex's window, which is 95% of the model's. */
const RESERVE_TOKENS = 20_000;
const WINDOW_SHARE = 0.95;

/** `again` says that the host has asked before in this turn, which it does when it has decided on a new thread. */
export function assembleForCodex(host: Host, thread: Thread, params: AssembleParams, again: boolean): Assembled {
  const { messages, availableTools = [], tokenBudget = Infinity } = params;
  const setup = hash("sha256", JSON.stringify([VERSION, host.toolSetup(), [...availableTools].sort(), tokenBudget]));
  const last = messages.findLastIndex(threadOf);
  const isFull = host.threadFacts(params).tokens >= WINDOW_SHARE * tokenBudget - RESERVE_TOKENS;
  // If the last answer came from another thread, turns have run without us.
  const goesOn = !again && !isFull && setup === thread.setup && threadOf(messages[last]) === thread.codexId;
  const gaveHistory = !goesOn || thread.lacksHistory === true;
  thread.assembled = { setup, gaveHistory };

  // Commands and turns on other runtimes may have come since, which the thread has not seen.
  const lacking = gaveHistory ? messages : messages.slice(last + 1).filter((message) => !isMirrored(message));
  return { messages: lacking, estimatedTokens: estimateAll(lacking) };
}

/** Gives the thread from which the host copied a message into its transcript, if it did. */
function threadOf(message?: Message): string | undefined {
  return /^codex-app-server:([^:]+):/.exec(String(message?.idempotencyKey))?.[1];
}

/** Reports whether Codex has had a message, as it has the prompt of a turn that failed. */
function isMirrored(message: Message): boolean {
  return Object(message.__openclaw).mirrorOrigin === "codex-app-server";
}
