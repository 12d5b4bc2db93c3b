// What every runtime with a thread of its own must get through the prompt hook.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertExtends, assertHides } from "./expect.ts";
import { type Gateway, lastRequest } from "./rig/gateway.ts";
import type { Request } from "./rig/provider.ts";
import { FACT, open, QUESTION, RULE, work } from "./story.ts";

export const ALLOW_HOOK = { plugins: { entries: { compressor: { hooks: { allowConversationAccess: true } } } } };

const PIN = "Sign every report as Heron.";

export interface Runtime {
  gateway(): Gateway;
  /** The recall tool as the model must call it. */
  recall: string;
  /** Has the runtime compact a session's thread. */
  compact(session: string): Promise<void>;
}

/** What was put before the newest prompt, and that prompt. */
export function newestPrompt({ parts }: Request): string {
  return parts
    .slice(parts.findLastIndex(({ role }) => role !== "user") + 1)
    .map(({ text }) => text)
    .join("\n");
}

/** Adds the tests. Each goes on from the one before. */
export function testReminders({ gateway, recall, compact }: Runtime, session: string): void {
  const say = async (prompt: string): Promise<Request> => lastRequest(await gateway().turn(session, prompt));

  test("before a compaction, only a new pin is put before a prompt, once", async () => {
    await open(gateway(), session);
    assertHides(lastRequest(await work(gateway(), session, 1)), "[RULES]");
    await gateway().turn(session, `/compressor pin ${PIN}`);
    const pinned = await say("Go on.");
    assert.match(newestPrompt(pinned), /Pinned: .*Heron/);
    assertHides(pinned, "[STATE] agent_id");
    const next = await say("Go on again.");
    assert.doesNotMatch(newestPrompt(next), /Heron/);
    assertExtends(next, pinned);
  });

  test("after a compaction, the pin, the rule and the fact come back once, and the prefix holds", async () => {
    await compact(session);
    const reminded = await say(QUESTION);
    for (const text of [PIN, RULE, FACT]) assert.ok(newestPrompt(reminded).includes(text), newestPrompt(reminded));
    const next = await say(QUESTION);
    for (const text of [PIN, RULE, FACT]) assert.ok(!newestPrompt(next).includes(text), newestPrompt(next));
    assertExtends(next, reminded);
  });

  test("the model can call recall", async () => {
    const call = { tool: recall, args: { exact: "In minute 177 " } };
    const turn = await gateway().turn(session, "Look it up.", call, "Found.");
    const results = lastRequest(turn).parts.filter(({ text }) => /tool_result|function_call_output/.test(text));
    assert.match(results.at(-1)?.text ?? "", /In minute 177 the/);
  });
}
