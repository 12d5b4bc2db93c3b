import assert from "node:assert/strict";
import { test } from "node:test";
import { HostChanged } from "./host.ts";
import { OpenClaw } from "./openclaw/adapter.ts";
import type { Api, Config } from "./openclaw/api.ts";
import { type Functions, Sdk } from "./openclaw/sdk.ts";

const PAGE = { sessionId: "s", maxBytes: 1 };

function hostWith(functions: Record<string, unknown>, config: Config = {}): { host: OpenClaw; warnings: string[] } {
  const warnings: string[] = [];
  const api = { runtime: { version: "2027.1.1", config: { current: () => config } } } as Api;
  const sdk = new Sdk(functions as Partial<Functions>, (warning) => warnings.push(warning));
  return { host: new OpenClaw(api, sdk), warnings };
}

const CHANGES = {
  "is gone": [undefined, "missing"],
  "answers in a new shape": [async () => ({ kind: "page", items: [] }), "changed"],
  "wants other arguments": [async ({ target }: { target: { id: string } }) => target.id, "changed"],
} as const;

for (const [change, [read, list]] of Object.entries(CHANGES)) {
  test(`a host function that ${change} is logged once, and named for doctor`, async () => {
    const name = "readSessionTranscriptVisibleMessageDelta";
    const { host, warnings } = hostWith({ [name]: read });
    for (let i = 0; i < 3; i++) await assert.rejects(host.readMessages(PAGE), HostChanged);
    assert.equal(warnings.filter((warning) => warning.includes(name)).length, 1);
    assert.ok(host.identity()[list].includes(name));
  });
}

test("the host's own errors are not taken for a change", async () => {
  const { host, warnings } = hostWith({ readSessionTranscriptRawDelta: () => Promise.reject(new Error("busy")) });
  await assert.rejects(host.readEvents(PAGE), (error) => !(error instanceof HostChanged));
  assert.deepEqual([warnings, host.identity().changed], [[], []]);
});

test("without any of the SDK, each answer is the safe one", () => {
  const { host } = hostWith({});
  assert.equal(host.isIncognito("agent:main:dashboard:incognito-1"), true);
  assert.equal(host.isOwner({ channel: "discord", config: {} }), false);
  assert.equal(host.notesFolder("main", "agent:main:main"), undefined);
  assert.deepEqual(host.listSessions(), []);
});

test("cacheRetention is merged as the host merges it", () => {
  const level = (cacheRetention: string) => ({ params: { cacheRetention } });
  const defaults = { ...level("none"), models: { "a/long": level("long"), "a/other": { params: { topP: 1 } } } };
  const agents: Record<string, object> = { own: level("short"), byModel: { models: { "a/long": level("short") } } };
  const { host } = hostWith({ resolveAgentConfig: (_: Config, id: string) => agents[id] }, { agents: { defaults } });
  assert.equal(host.cacheRetention("main", "a/long"), "long");
  assert.equal(host.cacheRetention("main", "a/other"), "none");
  assert.equal(host.cacheRetention("own", "a/long"), "short");
  assert.equal(host.cacheRetention("byModel", "a/long"), "short");
  assert.equal(hostWith({}).host.cacheRetention("main", "a/long"), "short");
});
