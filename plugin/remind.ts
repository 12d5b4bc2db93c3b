/**
 * Serves the prompt hook, the only way to the model on a runtime that keeps its own thread. What is put before a
 * prompt stays in that thread, so the sidecar says each thing once, and again after each compaction.
 */

import { legend } from "./assemble.ts";
import type { Prompt } from "./calls.ts";
import type { Conversation } from "./conversation.ts";
import { HostChanged } from "./host.ts";
import type { Thread } from "./threads.ts";
import { NoTranscript } from "./transcript.ts";
import { LONG_WAIT_MS, within } from "./wait.ts";

/** Gives the text to put before a prompt, or "". It never fails: what comes too late is due at the next turn. */
export async function remind(
  conversation: Conversation,
  thread: Thread,
  runId: string,
  prompt: Prompt,
): Promise<string> {
  const { session, services } = conversation;
  noticeCompaction(conversation, thread);
  const request = {
    session,
    host: conversation.hostFacts(),
    prompt: prompt.currentUserMessage ?? prompt.prompt,
    compactedAt: thread.compactedAt,
    given: thread.given,
  };
  // The host may build a prompt several times in a run, and only the last one is sent.
  thread.offered = undefined;
  try {
    const reminding = conversation.sync.through((feed) => services.sidecar.call("remind", { ...request, feed }));
    const answer = await within(LONG_WAIT_MS, reminding);
    if (!answer) throw new Error(`no reminder within ${LONG_WAIT_MS / 1000} s`);
    thread.offered = { runId, given: answer.given };
    return answer.text && `${legend(request.host.recall)}\n${answer.text}`;
  } catch (error) {
    if (error instanceof NoTranscript || error instanceof HostChanged) return "";
    services.host.warn(`answering without the sidecar: ${error}`);
    if (!session.ephemeral) services.reporter.fellBack(services.host.now(), String(error));
    return "";
  }
}

/** A /compact, and a CLI backend's new thread, raise no event, but show in the host's entry for the session. */
function noticeCompaction({ session, services: { host } }: Conversation, thread: Thread): void {
  const ref = { sessionId: session.id, sessionKey: session.key, agentId: session.agentId };
  const { compactions, cliSession } = host.threadFacts(ref);
  const replaced = thread.cliSession && cliSession !== thread.cliSession;
  if (compactions > (thread.compactions ?? 0) || replaced) thread.compactedAt = host.now();
  Object.assign(thread, { compactions, cliSession });
}
