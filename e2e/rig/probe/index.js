// A plugin that does, on request, what no client of the Gateway can.
import { AsyncResource } from "node:async_hooks";
import { randomUUID } from "node:crypto";

/** The host reviews a long turn for skills after 30 quiet seconds. This collects its timers for that. */
function reviewTimers() {
  const shared = Symbol.for("probe.reviewTimers");
  if (globalThis[shared]) return globalThis[shared];
  globalThis[shared] = [];
  globalThis.setTimeout = new Proxy(setTimeout, {
    apply(target, self, args) {
      const [callback, ms] = args;
      if (ms === 30_000 && callback.name === "timerCallback") globalThis[shared].push(AsyncResource.bind(callback));
      return Reflect.apply(target, self, args);
    },
  });
  return globalThis[shared];
}

export default function register(api) {
  const method = (name, run) =>
    api.registerGatewayMethod(`probe.${name}`, async ({ params, respond }) => respond(true, (await run(params)) ?? {}));

  // An engine that declares an epoch to Codex, as release 0.1.0 did. It runs only if it is given the slot.
  api.registerContextEngine("probe", () => ({
    info: {
      id: "probe",
      name: "Probe",
      transcriptSemantics: {
        currentTurnFence: "before-current-turn-entry-v1",
        turnAdvancementIdempotency: "atomic-idempotent-v1",
      },
    },
    ingest: async () => ({ ingested: false }),
    commitTurn: async () => ({ status: "committed" }),
    compact: async () => ({ ok: true, compacted: false }),
    assemble: async ({ messages }) => ({
      messages,
      estimatedTokens: 0,
      contextProjection: { mode: "thread_bootstrap", epoch: "probe" },
    }),
  }));

  // Moves the Gateway's clock on.
  method("wait", ({ ms }) => {
    const { now } = Date;
    Date.now = () => now() + ms;
  });

  // Starts the skill review that is waiting, if one is. The host ignores a timer that has fired or been replaced.
  const timers = reviewTimers();
  method("review", () => {
    const due = timers.splice(0);
    for (const fire of due) fire();
    return { started: due.length > 0 };
  });

  // Hands over a message as a chat channel does.
  method("inbound", async (ctx) => {
    const { dispatchReplyWithBufferedBlockDispatcher } = await import("openclaw/plugin-sdk/reply-dispatch-runtime");
    await dispatchReplyWithBufferedBlockDispatcher({
      ctx: { MessageSid: randomUUID(), ...ctx },
      cfg: api.runtime.config.current(),
      dispatcherOptions: { deliver: async () => {} },
    });
  });

  // Runs a turn as other plugins and voice calls do.
  method("run", async (params) => {
    const config = api.runtime.config.current();
    const workspaceDir = api.runtime.agent.resolveAgentWorkspaceDir(config, "main");
    await api.runtime.agent.runEmbeddedAgent({
      config,
      workspaceDir,
      runId: randomUUID(),
      timeoutMs: 120_000,
      ...params,
    });
  });
}
