/** Turns a plan into messages, and makes a rough plan where the sidecar gives none. */

import { withStub } from "./clearing.ts";
import { estimate, estimateAll, inFeed, type Message, type Part, say, textOf } from "./message.ts";

/** The checkpoint, then the messages from `tail` on, with the blocks put in. */
export interface Plan {
  checkpoint: string;
  tail: number;
  /** Messages before this position lose their thinking blocks. */
  thinking: number;
  blocks: { before: number; text: string }[];
  /** What is sent in the place of some tool results. */
  stubs?: { position: number; text: string }[];
  tokens: number;
}

/** A plan whose positions count from a marked message, so that it outlasts a change at the list's head. */
export interface Anchored {
  /** Absent if there were no messages. */
  mark?: { role: string; timestamp: number | undefined };
  plan: Plan;
  /** The position after the last message that the plan counted. */
  end: number;
}

export function apply(plan: Plan, messages: readonly Message[]): Message[] {
  const blocks = Map.groupBy(plan.blocks, (block) => block.before);
  const stubs = new Map(plan.stubs?.map(({ position, text }) => [position, text]));
  const out = plan.checkpoint ? [say(plan.checkpoint)] : [];
  for (let i = plan.tail; i <= messages.length; i++) {
    for (const block of blocks.get(i) ?? []) out.push(say(block.text));
    const message = messages[i];
    const kept = message && tidy(message, i >= plan.thinking);
    if (kept) out.push(withStub(kept, stubs.get(i)));
  }
  return out;
}

/** Drops what a provider would refuse. A message that needs nothing stays the same object. */
function tidy(message: Message, thinking: boolean): Message | undefined {
  if (!inFeed(message)) return message;
  const { content = "" } = message;
  const wanted = (part: Part): boolean =>
    part.type === "text" ? /\S/.test(part.text ?? "") : thinking || !/thinking$/.test(part.type);
  if (typeof content === "string") {
    if (/\S/.test(content)) return message;
  } else if (content.some(wanted)) {
    return content.every(wanted) ? message : { ...message, content: content.filter(wanted) };
  }
  return message.role === "toolResult" ? { ...message, content: [{ type: "text", text: "(no output)" }] } : undefined;
}

/** Moves a plan's positions by `offset`. */
export function shift(plan: Plan, offset: number): Plan {
  return {
    checkpoint: plan.checkpoint,
    tail: plan.tail + offset,
    thinking: plan.thinking + offset,
    blocks: plan.blocks.map(({ before, text }) => ({ before: before + offset, text })),
    stubs: plan.stubs?.map(({ position, text }) => ({ position: position + offset, text })),
    tokens: plan.tokens,
  };
}

export function anchor(plan: Plan, messages: readonly Message[]): Anchored {
  const at = firstOfInstant(messages, Math.min(plan.tail, messages.length - 1));
  const message = messages[at];
  if (!message) return { plan, end: 0 };
  const mark = { role: message.role, timestamp: message.timestamp };
  return { mark, plan: shift(plan, -at), end: messages.length - at };
}

/** Finds the marked message, or gives -1. */
export function locate(last: Anchored | undefined, messages: readonly Message[]): number {
  const mark = last?.mark;
  if (!mark) return -1;
  const at = messages.findLastIndex(({ role, timestamp }) => timestamp === mark.timestamp && role === mark.role);
  return firstOfInstant(messages, at);
}

/** Messages have no ids and can share a timestamp, so only the first of such a run can be marked. */
function firstOfInstant(messages: readonly Message[], at: number): number {
  let first = at;
  while (first > 0 && messages[first - 1]?.timestamp === messages[at]?.timestamp) first--;
  return first;
}

/** Finds the longest tail that fits by estimate and parts no tool result from its call. */
export function newest(messages: readonly Message[], budget: number, from = 0): { tail: number; tokens: number } {
  let best = { tail: messages.length, tokens: 0 };
  let tokens = 0;
  let awaitsCall = false;
  for (let i = messages.length - 1; i >= from; i--) {
    const message = messages[i] as Message;
    tokens += estimate(message);
    if (tokens > budget) break;
    if (inFeed(message)) awaitsCall = message.role === "toolResult";
    if (!awaitsCall) best = { tail: i, tokens };
  }
  return best;
}

/**
 * Plans by estimate: the last plan while it fits, or else its checkpoint and a shorter tail. A last plan whose
 * mark is gone is ignored, as it may be from before a reset.
 */
export function fit(messages: readonly Message[], budget: number, last?: Anchored): Plan {
  const at = locate(last, messages);
  const base = last && at >= 0 ? shift(last.plan, at) : { checkpoint: "", tail: 0, thinking: 0, blocks: [], tokens: 0 };
  if (last && at >= 0) {
    // The sidecar's count is exact, and so leaves more room than an estimate would.
    const tokens = base.tokens + estimateAll(messages.slice(at + last.end));
    if (tokens <= budget) return { ...base, tokens };
  }

  const whole = base.checkpoint ? undefined : newest(messages, budget);
  if (whole?.tail === 0) return { ...base, blocks: [], tokens: whole.tokens };

  const summary = messages[0]?.role === "compactionSummary" ? messages[0] : undefined;
  const notes = base.checkpoint || textOf(summary ?? {});
  const checkpoint = estimate(say(notes)) <= budget ? notes : "";
  const head = checkpoint ? estimate(say(checkpoint)) : 0;
  const { tail, tokens } = newest(messages, budget - head, Math.max(base.tail, summary ? 1 : 0));
  return { checkpoint, tail, thinking: messages.length, blocks: [], tokens: head + tokens };
}
