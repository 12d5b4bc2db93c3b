// When the real host's config makes an edit within a turn costly.
import assert from "node:assert/strict";
import { test } from "node:test";
import { OpenClaw } from "./openclaw/adapter.ts";
import type { Api, Config } from "./openclaw/api.ts";
import { Sdk } from "./openclaw/sdk.ts";

const SONNET = "anthropic/claude-sonnet-4-6";
const PRUNING: Config = { agents: { defaults: { contextPruning: { mode: "cache-ttl" } } } };

const signedInBy = (mode: string): Config => ({
  ...PRUNING,
  auth: { profiles: { a: { provider: "anthropic", mode } } },
});
const through = (baseUrl: string): Config => ({ ...PRUNING, models: { providers: { anthropic: { baseUrl } } } });

delete process.env.ANTHROPIC_BASE_URL;
for (const [name, model, config, costly] of [
  ["thinking that is bound to its prefix", "openrouter/anthropic/claude-opus-5-5", {}, true],
  ["no pruning", SONNET, {}, false],
  ["an API key", SONNET, signedInBy("api_key"), true],
  ["an API key from the environment", SONNET, through("https://api.anthropic.com/v1"), true],
  ["a subscription", SONNET, signedInBy("oauth"), false],
  ["a proxy", SONNET, through("https://proxy.example"), false],
  ["another provider", "openai/gpt-6", PRUNING, false],
] as const) {
  test(`with ${name}, an edit is ${costly ? "costly" : "cheap"}`, () => {
    const api = { runtime: { config: { current: () => config } } } as Api;
    const sdk = new Sdk({ bindsClaudeThinkingPrefix: ({ id }) => id === "anthropic/claude-opus-5-5" }, assert.fail);
    assert.equal(new OpenClaw(api, sdk).editsAreCostly(model), costly);
  });
}
