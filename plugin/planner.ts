/**
 * Gets a turn its history in time. In order of preference, that is:
 *
 * 1. the sidecar's plan for the session;
 * 2. its plan for a scratch session of the newest messages, while the session itself loads or cannot be read;
 * 3. the last plan again, or the newest messages that fit by estimate.
 */

import { randomUUID } from "node:crypto";
import type { Assembled } from "./calls.ts";
import type { Conversation, LastPlan, Turn } from "./conversation.ts";
import { afterForgetting, readForgotten } from "./forgotten.ts";
import { HostChanged } from "./host.ts";
import { internalRunOf, parentsView } from "./internal.ts";
import { estimateText, inFeed, type Message, textOf } from "./message.ts";
import { anchor, apply, fit, locate, newest, type Plan, shift } from "./plan.ts";
import type { Session } from "./sync.ts";
import { type Feed, feedOf, NoTranscript } from "./transcript.ts";
import { LONG_WAIT_MS, SHORT_WAIT_MS, within } from "./wait.ts";

/** How much of the newest history a scratch session takes in, by estimate. */
const SCRATCH_TOKENS = 200_000;
const REST_OF_WAIT_MS = LONG_WAIT_MS - SHORT_WAIT_MS;

/** Never fails. */
export async function answerFor(conversation: Conversation, turn: Turn): Promise<Assembled> {
  const { session, services } = conversation;
  if (internalRunOf(session.key)) return answerAlone(conversation, turn, ...parentsView(conversation, turn.history));
  try {
    const plan = await planInTime(conversation, turn).catch((error: unknown) => {
      if (!(error instanceof HostChanged)) throw error;
      return within(LONG_WAIT_MS, planScratch(conversation, turn));
    });
    if (!plan) throw new Error(`no plan within ${LONG_WAIT_MS / 1000} s`);
    if (!turn.answer && !session.ephemeral) services.reporter.assembled(services.host.now());
    return { messages: apply(plan, turn.history), estimatedTokens: plan.tokens, systemPromptAddition: turn.system };
  } catch (error) {
    if (!(error instanceof NoTranscript || turn.fellBack)) {
      turn.fellBack = true;
      services.host.warn(`answering without the sidecar: ${error}`);
      if (!session.ephemeral) services.reporter.fellBack(services.host.now(), String(error));
    }
    return answerAlone(conversation, turn, turn.history, conversation.lastPlan);
  }
}

/** Asks the sidecar, and gives undefined if no plan comes in time. */
async function planInTime(conversation: Conversation, turn: Turn): Promise<Plan | undefined> {
  const { session, sync } = conversation;
  let asking = false;
  let askedBefore = false;
  let tooLate = false;
  const planning = sync.through(async (feed) => {
    if (tooLate) return sync.deliver(feed).then(() => undefined);
    // A sidecar that refused the first call may need more than the last plan's tail.
    const from = askedBefore ? 0 : Math.max(locate(conversation.lastPlan, turn.history), 0);
    const askedAt = Date.now();
    asking = true;
    askedBefore = true;
    const plan = await ask(conversation, turn, session, from, feed).finally(() => {
      asking = false;
    });
    conversation.lastPlan = { ...anchor(plan, turn.history), askedAt };
    return plan;
  });
  try {
    const plan = await within(SHORT_WAIT_MS, planning);
    if (plan) return plan;
    // The last plan is a better stand-in than a scratch: it keeps the provider's cache, and costs a busy sidecar nothing.
    if (asking || locate(conversation.lastPlan, turn.history) >= 0) return await within(REST_OF_WAIT_MS, planning);
  } finally {
    tooLate = true;
  }
  return within(REST_OF_WAIT_MS, planScratch(conversation, turn));
}

async function planScratch(conversation: Conversation, turn: Turn): Promise<Plan> {
  const session = { ...conversation.session, id: `scratch-${randomUUID()}`, ephemeral: true };
  const { tail } = newest(turn.history, SCRATCH_TOKENS);
  turn.recall = false;
  try {
    return await ask(conversation, turn, session, tail, feedOf(turn.history.slice(tail).filter(inFeed)));
  } finally {
    conversation.services.sidecar.call("delete", { session }).catch(() => {});
  }
}

/** Has the sidecar plan a session, showing it the host's messages from a position on. */
async function ask(conversation: Conversation, turn: Turn, session: Session, from: number, feed?: Feed): Promise<Plan> {
  const isScratch = session !== conversation.session;
  const known = conversation.checkpoint;
  const plan = await conversation.services.sidecar.call("assemble", {
    session,
    feed,
    host: conversation.hostFacts(turn.recall),
    view: turn.history.slice(from).map((message) => ({
      role: message.role,
      timestamp: Number(message.timestamp) || 0,
      text: inFeed(message) ? "" : textOf(message),
    })),
    prompt: turn.prompt,
    budget: conversation.budget.tokens,
    system: turn.system,
    further: turn.answer !== undefined,
    cacheRetention: conversation.services.host.cacheRetention(session.agentId, conversation.model),
    knownCheckpoint: known?.id,
    partial: from > 0 && !isScratch,
  });
  if (plan.checkpointId && plan.checkpointId === known?.id) plan.checkpoint = known.text;
  conversation.checkpoint = { id: plan.checkpointId, text: plan.checkpoint };
  if (!isScratch) turn.start = plan.turnStart;
  if (plan.rebuild && !isScratch) void conversation.writeDailyNotes();
  return shift(plan, from);
}

/** Answers without the sidecar. Only a plan from after the last `forget` can say which old messages may be sent. */
async function answerAlone(
  conversation: Conversation,
  turn: Turn,
  all: Message[],
  lastPlan?: LastPlan,
): Promise<Assembled> {
  const forgotten = await readForgotten(conversation.services.pluginDir);
  let last = lastPlan;
  let history = all;
  if (forgotten && !(last && last.askedAt > forgotten.writtenAt && locate(last, history) >= 0)) {
    if (last && last.askedAt <= forgotten.writtenAt) last = undefined;
    history = afterForgetting(history, forgotten);
  }
  // An internal run reads the very history that its parent's first plan began, so no reset can lie between them.
  if (conversation.parent && last && !last.mark) last = { ...last, mark: anchor(last.plan, history).mark };
  const system = estimateText(turn.system);
  const plan = fit(history, conversation.budget.tokens - system, last);
  turn.recall = false;
  return { messages: apply(plan, history), estimatedTokens: plan.tokens + system, systemPromptAddition: turn.system };
}
