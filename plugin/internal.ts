/**
 * The host's internal runs, such as the skill review after a long turn. Each reads a session's history under a key
 * of its own. It gets what that session was sent, and not the raw history.
 */

import { withStubs } from "./clearing.ts";
import type { Conversation, LastPlan, Turn } from "./conversation.ts";
import { fingerprint, type Message } from "./message.ts";

const SKILL_REVIEW = "skill review";
/** The host reviews a turn of this many requests. Shorter turns that follow put the review off, but are no part of it. */
const LONG_TURN = 10;

/** Gives the kind of internal run that a session key names, if it names one. */
export function internalRunOf(sessionKey: string): string | undefined {
  if (!sessionKey.includes(":internal-session-effects:")) return undefined;
  return sessionKey.includes("skill-workshop-review") ? SKILL_REVIEW : "other";
}

/**
 * Finds the session whose history a run reads, which the host does not name. It is the one with the answer that
 * comes last among the run's messages, as a fork shares only older answers with its origin.
 */
export function findParent(run: Conversation, messages: Message[], others: Conversation[]): Conversation | undefined {
  const peers = others.filter(({ session }) => session.agentId === run.session.agentId && !internalRunOf(session.key));
  const byAnswer = new Map(peers.flatMap((peer) => peer.sync.recentAnswers.map((answer) => [answer, peer] as const)));
  const answer = messages.findLast((message) => message.role === "assistant" && byAnswer.has(fingerprint(message)));
  return answer && byAnswer.get(fingerprint(answer));
}

/** Keeps what a finished turn was sent, if a skill review may follow. */
export function keepForReview(conversation: Conversation, { requests, clearing }: Turn): void {
  if (requests >= LONG_TURN) conversation.longTurn = { plan: conversation.lastPlan, stubs: clearing.sent() };
}

/** Gives a run's history as its parent was sent it, and the plan that went with that. */
export function parentsView({ session, parent }: Conversation, history: Message[]): [Message[], LastPlan?] {
  const reviewed = internalRunOf(session.key) === SKILL_REVIEW ? parent?.longTurn : undefined;
  return reviewed ? [withStubs(history, reviewed.stubs), reviewed.plan] : [history, parent?.lastPlan];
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
