/** Passes a new tool result by the sidecar, which may shorten it. */

import type { ToolResult } from "./calls.ts";
import { takesStubs } from "./clear.ts";
import type { Conversation } from "./conversation.ts";
import { estimateText, type Part, textOf } from "./message.ts";
import { LONG_WAIT_MS, within } from "./wait.ts";

/** A shorter result is not worth a call. */
const MIN_CHARS = 600;

/** Gives a result's shorter content, or undefined to leave it alone. */
export async function shrink(conversation: Conversation, call: ToolResult): Promise<Part[] | undefined> {
  const { turn, session, budget, services } = conversation;
  if (!turn) return undefined;
  const text = textOf(call.result);
  if (text.length < MIN_CHARS) {
    turn.arrivedTokens += estimateText(text);
    return undefined;
  }
  turn.clearing.settle(true); // A result shows that the last request was sent.
  return conversation.results.run(async () => {
    const shrinking = services.sidecar.call("shrink", {
      session,
      callId: call.toolCallId,
      tool: call.toolName,
      argsJson: JSON.stringify(call.args ?? {}),
      text,
      failed: call.isError,
      room: budget.tokens - estimateText(turn.system) - turn.arrivedTokens + turn.clearing.clearable,
      recall: turn.recall,
      stubs: takesStubs(conversation, turn),
    });
    const answer = await within(LONG_WAIT_MS, shrinking).catch(() => undefined);
    turn.arrivedTokens += answer?.tokens ?? estimateText(text);
    if (!answer?.text) return undefined;
    return [{ type: "text", text: answer.text }, ...call.result.content.filter((part) => part.type !== "text")];
  });
}
