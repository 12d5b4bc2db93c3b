// The real Claude Code, as the host's CLI backend.
import assert from "node:assert/strict";
import { after, before, describe } from "node:test";
import { assertHides } from "./expect.ts";
import { type Gateway, lastRequest } from "./rig/gateway.ts";
import { onClaudeCode } from "./rig/runtimes.ts";
import { ALLOW_HOOK, testReminders } from "./threads.ts";

describe("on Claude Code", () => {
  let gateway: Gateway;

  before(async () => {
    gateway = await onClaudeCode();
    await gateway.install();
    gateway.configure({ ...ALLOW_HOOK, tools: { alsoAllow: ["recall"] } });
    await gateway.start();
  });
  after(() => gateway.close());

  /** The host's /compact does not run as root, so Claude Code is made to find its window full. */
  async function compact(session: string): Promise<void> {
    gateway.provider.padding = 185_000;
    await gateway.turn(session, "One more step.");
    gateway.provider.padding = 0;
    const turn = await gateway.turn(session, "And another.");
    assert.ok(turn.requests.length > 1, "Claude Code asked for no summary");
    assertHides(lastRequest(turn), "Friday");
  }

  testReminders({ gateway: () => gateway, recall: "mcp__openclaw__recall", compact }, "agent:main:main");
});
