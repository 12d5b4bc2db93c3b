// A plugin that does, on request, what no client of the Gateway can.
import { randomUUID } from "node:crypto";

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
