// The real Codex, from before an install to after the uninstall. Each test goes on from the one before.
//
// The host calls `assemble` only for a model that Codex's discovery does not list, so each step is taken with
// a listed model and with one that is not. With discovery off, none is listed.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { assertExtends } from "./expect.ts";
import { type Gateway, lastRequest } from "./rig/gateway.ts";
import type { Request } from "./rig/provider.ts";
import { onCodex } from "./rig/runtimes.ts";
import { ALLOW_HOOK, newestPrompt, testReminders } from "./threads.ts";

const MODELS = { listed: "gpt-6-astra", unlisted: "gpt-6-sol" };
const KINDS = ["listed", "unlisted"] as const;
/** A session on which an engine has declared an epoch, as release 0.1.0 did. */
const WITH_EPOCH = "agent:main:epoch";

describe("on Codex", () => {
  let gateway: Gateway;
  const said = new Map<string, string[]>();
  const keyOf = (kind: string): string => `agent:main:${kind}`;
  const sessions = [...KINDS.map(keyOf), WITH_EPOCH];

  /** Runs a turn, whose request must hold every earlier answer of the session exactly once, a reminder aside. */
  async function goOn(session: string): Promise<Request> {
    const answers = said.get(session) ?? [];
    const answer = `Crate ${answers.length} of ${session} is packed.`;
    const request = lastRequest(await gateway.turn(session, "Pack the next crate.", answer));
    said.set(session, [...answers, answer]);
    const thread = request.text.replace(/^\[(STATE|RANKED)\].*?^\[END\]/gms, "");
    for (const text of answers) assert.equal(thread.split(text).length - 1, 1, `copies of "${text}"`);
    return request;
  }

  async function useModel(key: string, kind: keyof typeof MODELS): Promise<void> {
    await gateway.client.call("sessions.patch", { key, model: `openai/${MODELS[kind]}` });
  }

  async function compact(session: string): Promise<void> {
    const { answer, requests } = await gateway.turn(session, "/compact");
    assert.match(answer, /codex compacts its own thread/);
    assert.doesNotMatch(answer, /→/, "a saving is claimed");
    assert.ok(requests.some(({ parts }) => parts.at(-1)?.role === "compaction_trigger"));
  }

  before(async () => {
    gateway = await onCodex();
    await gateway.install();
    gateway.configure({
      plugins: {
        load: { paths: [join(import.meta.dirname, "rig/probe")] },
        slots: { contextEngine: "probe" },
        entries: { compressor: { enabled: false }, probe: { enabled: true } },
      },
    });
    await gateway.start();
    await useModel(WITH_EPOCH, "unlisted");
    await goOn(WITH_EPOCH);
    await gateway.reconfigure({ plugins: { slots: { contextEngine: "legacy" } } });
    for (const kind of KINDS) {
      await useModel(keyOf(kind), kind);
      await goOn(keyOf(kind));
    }
  });
  after(() => gateway.close());

  test("after an install, history is whole and is sent once, and the thread goes on", async () => {
    const entries = { compressor: { ...ALLOW_HOOK.plugins.entries.compressor, enabled: true } };
    await gateway.reconfigure({ plugins: { slots: { contextEngine: "compressor" }, entries } });
    for (const session of sessions) {
      const first = await goOn(session);
      assertExtends(await goOn(session), first);
    }
    assert.match(gateway.log, /context-engine projection decision/);
  });

  for (const kind of KINDS) {
    describe(`with a model that is ${kind}`, () => {
      const session = keyOf(`${kind}-long`);
      before(() => useModel(session, kind));
      testReminders({ gateway: () => gateway, recall: "openclaw_direct.recall", compact }, session);

      test("when the host leaves a full thread, the new one has the history", async () => {
        gateway.provider.padding = 230_000;
        const full = await goOn(keyOf(kind)).finally(() => {
          gateway.provider.padding = 0;
        });
        const fresh = await goOn(keyOf(kind));
        assert.notEqual(fresh.thread, full.thread);
        assert.doesNotMatch(newestPrompt(await goOn(keyOf(kind))), /conversation_context/);
      });
    });
  }

  test("after a disable, history is whole", async () => {
    await gateway.reconfigure({ plugins: { entries: { compressor: { enabled: false } } } });
    for (const session of sessions) await goOn(session);
    await gateway.reconfigure({ plugins: { entries: { compressor: { enabled: true } } } });
    for (const session of sessions) await goOn(session);
  });

  test("after an uninstall, history is whole", async () => {
    const { status, stdout, stderr } = await gateway.cli("plugins", "uninstall", "compressor", "--force");
    assert.equal(status, 0, stdout + stderr);
    for (const session of sessions) assert.doesNotMatch(newestPrompt(await goOn(session)), /\[STATE\]/);
    assert.deepEqual(gateway.sidecars(), []);
  });
});
