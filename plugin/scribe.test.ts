import assert from "node:assert/strict";
import { test } from "node:test";
import { create } from "@bufbuild/protobuf";
import { JobSchema } from "./gen/compressor/v1/notes_pb.ts";
import { OpenClaw } from "./openclaw/adapter.ts";
import type { Api, Llm } from "./openclaw/api.ts";
import { Sdk } from "./openclaw/sdk.ts";
import { type Model, modelOf } from "./scribe.ts";

const JOB = create(JobSchema, { agentId: "work", ticket: { end: 7 } });

function hostWith(agents: string[], complete: Llm["complete"]): Model {
  const api = { runtime: { llm: { complete }, config: { current: () => ({}) } } } as Api;
  return modelOf(new OpenClaw(api, new Sdk({ listAgentIds: () => agents }, assert.fail)));
}

test("a call names its agent wherever the host could pick another", async () => {
  const echo: Llm["complete"] = async ({ agentId = "unnamed" }) => ({ text: agentId, usage: {} });
  assert.equal((await hostWith(["work"], echo)(JOB)).text, "unnamed");
  assert.equal((await hostWith(["main", "work"], echo)(JOB)).text, "work");
});

test("a failure comes back as a result, with the provider's status and delay", async () => {
  const cause = new Error("stop reason error", {
    cause: { status: 429, retryAfterMs: 1500, message: "429 slow down" },
  });
  const result = await hostWith([], () => Promise.reject(new Error("rejected", { cause })))(JOB);
  assert.deepEqual(
    [result.ticket?.end, result.error, result.status, result.retryAfterMs],
    [7, "429 slow down", 429, 1500],
  );
  assert.equal((await hostWith([], () => Promise.reject("no model"))(JOB)).error, "no model");
});
