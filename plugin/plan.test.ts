import assert from "node:assert/strict";
import { test } from "node:test";
import { estimateAll, type Message, say } from "./message.ts";
import { anchor, apply, fit, type Plan } from "./plan.ts";

const call = { type: "toolCall", id: "a", name: "read", thoughtSignature: "signed" };
const messages: Message[] = [
  { role: "user", content: "old", timestamp: 1 },
  { role: "user", content: "read it", timestamp: 2 },
  { role: "assistant", content: [{ type: "thinking" }, { type: "text", text: " " }, call], timestamp: 3 },
  { role: "toolResult", content: [{ type: "text", text: "漢字".repeat(50) }], timestamp: 4 },
  { role: "assistant", content: [{ type: "text", text: "done" }], timestamp: 5 },
];
const plan: Plan = { checkpoint: "notes", tail: 1, thinking: 3, blocks: [{ before: 5, text: "ranked" }], tokens: 0 };
plan.tokens = estimateAll(apply(plan, messages));

test("a plan keeps its tail and drops thinking and blank text", () => {
  const tail = [messages[1], { ...messages[2], content: [call] }, messages[3], messages[4]];
  assert.deepEqual(apply(plan, messages), [say("notes"), ...tail, say("ranked")]);
});

test("failing open repeats the last request, though the host's list lost its head", () => {
  const cut = messages.slice(1);
  assert.deepEqual(apply(fit(cut, 1000, anchor(plan, messages)), cut), apply(plan, messages));
});

test("failing open brings nothing back from before a reset", () => {
  const fresh = [{ role: "user", content: "/new", timestamp: 9 }];
  assert.deepEqual(apply(fit(fresh, 1000, anchor(plan, messages)), fresh), fresh);
});

test("failing open fits every budget and keeps pairs whole", () => {
  for (let budget = 0; budget < 300; budget++) {
    const out = apply(fit(messages, budget, anchor(plan, messages)), messages);
    assert.ok(estimateAll(out) <= budget, `over ${budget}`);
    const has = (timestamp: number): boolean => out.some((message) => message.timestamp === timestamp);
    assert.equal(has(3), has(4), `pair parted at ${budget}`);
  }
});
