/** Answers the host's `compact`. */

import type { Compacted, CompactParams } from "./calls.ts";
import type { Conversation } from "./conversation.ts";
import { HostChanged } from "./host.ts";
import { NoTranscript } from "./transcript.ts";

/** The host knows this reason, and goes on with the turn. */
const NOT_NEEDED: Compacted = { ok: true, compacted: false, reason: "already under target" };

/** Forces a rebuild and shrinks the host's own view. It never throws, or the host would quarantine us. */
export async function compact(conversation: Conversation, params: CompactParams): Promise<Compacted> {
  const { trigger, agentHarnessId: runtime = "openclaw" } = params.runtimeContext ?? {};
  // A checkpoint never reaches another runtime's thread. The host has it compacted only if we say that we did our part.
  if (runtime !== "openclaw") return { ok: true, compacted: true, reason: `${runtime} compacts its own thread` };

  conversation.overflowed = trigger === "overflow";
  try {
    return await rebuild(conversation, params);
  } catch (error) {
    if (error instanceof NoTranscript) return NOT_NEEDED;
    if (!(error instanceof HostChanged)) conversation.services.host.warn(`cannot compact: ${error}`);
    // Any other reason would make the host refuse the next turn, which assemble can fit all the same.
    if (trigger === "budget") return NOT_NEEDED;
    return { ok: false, compacted: false, reason: `${error}; run "openclaw compressor doctor"` };
  }
}

async function rebuild(conversation: Conversation, params: CompactParams): Promise<Compacted> {
  const { session, overflowed: overflow, services } = conversation;
  const request = { session, host: conversation.hostFacts(), focus: params.customInstructions, overflow };
  const answer = await conversation.sync.through((feed) => services.sidecar.call("compact", { ...request, feed }));
  if (!answer.compacted) return NOT_NEEDED;

  const { checkpoint: summary, firstKeptEntryId, tokensBefore, tokensAfter } = answer;
  conversation.lastPlan = undefined;
  void conversation.writeDailyNotes();
  await services.host.appendCompaction(params.sessionTarget, summary, firstKeptEntryId, tokensBefore).catch((error) => {
    // The host then keeps its longer view, from which the next plan still starts with the checkpoint.
    if (!(error instanceof HostChanged)) throw error;
  });
  return {
    ok: true,
    compacted: true,
    reason: answer.kept,
    result: { summary, firstKeptEntryId, tokensBefore, tokensAfter },
  };
}
