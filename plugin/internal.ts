/**
 * The host's internal runs, such as the skill review after a long turn. Each reads a session's history under a key
 * of its own. It gets that session's last plan, so that it reads the provider's cache and not the raw history.
 */

import type { Conversation, Turn } from "./conversation.ts";
import { fingerprint, type Message } from "./message.ts";

/** Gives the kind of internal run that a session key names, if it names one. */
export function internalRunOf(sessionKey: string): string | undefined {
  if (!sessionKey.includes(":internal-session-effects:")) return undefined;
  return sessionKey.includes("skill-workshop-review") ? "skill review" : "other";
}

/**
 * Finds the session whose history a run reads, which the host does not name. It is the one whose newest answer comes
 * last among the run's messages, as a fork shares only older answers with its origin.
 */
export function findParent(run: Conversation, messages: Message[], others: Conversation[]): Conversation | undefined {
  const peers = others.filter(({ session }) => session.agentId === run.session.agentId && !internalRunOf(session.key));
  const byAnswer = new Map(peers.map((peer) => [peer.sync.newestAnswer, peer]));
  const answer = messages.findLast((message) => message.role === "assistant" && byAnswer.has(fingerprint(message)));
  return answer && byAnswer.get(fingerprint(answer));
}

/** Tells the sidecar what a finished run has sent of its parent's history. */
export function countRun(run: Conversation, { answer, requests }: Turn): void {
  const { parent, services } = run;
  if (!parent || !answer) return;
  const size = { kind: internalRunOf(run.session.key), tokens: answer.estimatedTokens, requests };
  services.sidecar
    .call("countRun", { session: parent.session, host: run.hostFacts(), ...size })
    .catch((error) => services.host.warn(`cannot count an internal run: ${error}`));
}
