// The real Claude Code, as the host's CLI backend.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { assertHides } from "./expect.ts";
import { type Finding, type Gateway, lastRequest } from "./rig/gateway.ts";
import { onClaudeCode } from "./rig/runtimes.ts";
import { testReminders } from "./threads.ts";

describe("on Claude Code", () => {
  let gateway: Gateway;

  before(async () => {
    gateway = await onClaudeCode();
    await gateway.install();
    // The permissions are given as a user would give them, by typing what doctor says.
    const { findings } = JSON.parse((await gateway.cli("compressor", "doctor", "--json")).stdout);
    const permissions = findings.filter(({ check }: Finding) => check === "permission");
    assert.equal(permissions.length, 2, JSON.stringify(findings));
    for (const finding of permissions) await gateway.follow(finding);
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

  test("doctor's remedy puts the model on OpenClaw's own runtime", async () => {
    await gateway.stop();
    const runtime = async (): Promise<Finding | undefined> =>
      JSON.parse(await gateway.binary("doctor", "--json")).findings.find(({ check }: Finding) => check === "runtime");
    await gateway.follow((await runtime()) ?? assert.fail("doctor names no runtime"));
    assert.match((await runtime())?.detail ?? "", /^the last turn ran on claude-cli/);
  });
});
