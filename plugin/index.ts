/** The plugin's entry: it registers the engine, the recall tool, the middleware and the command with OpenClaw. */

import { RECALL_TOOL } from "./budget.ts";
import { run } from "./cli.ts";
import { isFlush } from "./conversation.ts";
import { type ContextEngine, Engine, ID } from "./engine.ts";
import type { Host, SessionRef } from "./host.ts";
import { identityOf, launchOf, VERSION } from "./launch.ts";
import { type Api, hostOf, loadSdk, type Tool } from "./openclaw.ts";
import { Reporter } from "./report.ts";
import { Sidecar } from "./sidecar.ts";

const DESCRIPTION = "Check and inspect the compressor context engine";

interface Parts {
  engine: Engine;
  host: Host;
  reporter: Reporter;
}

/** One Gateway evaluates this module several times, and the copies share one engine through this key. */
const SHARED = Symbol.for("compressor.engine");
const globals = globalThis as { [SHARED]?: { launch: string; parts?: Promise<Parts> } };

export default function register(api: Api): void {
  api.registerCli(
    ({ program }) => {
      const command = program.command(ID).description(DESCRIPTION).argument("[args...]");
      command
        .helpOption(false)
        .allowUnknownOption()
        .action(async (args) => {
          process.exitCode = await run(api, args);
        });
    },
    { descriptors: [{ name: ID, description: DESCRIPTION, hasSubcommands: true }] },
  );
  if (api.registrationMode === "cli-metadata") return;

  const parts = share(api);
  api.registerContextEngine(ID, async (): Promise<ContextEngine> => (await parts()).engine.instance());
  api.registerTool((session) => recallTool(parts, session), { name: RECALL_TOOL });
  api.registerService({ id: ID, start: () => void parts(), stop: async () => (await parts()).engine.close() });
  api.registerAgentToolResultMiddleware(
    async (event, { sessionId }) => {
      const content = await (await parts()).engine
        .active(sessionId)
        ?.shrink(event)
        .catch(() => undefined);
      return content && { result: { ...event.result, content } };
    },
    { runtimes: ["openclaw"] },
  );
  api.on("session_end", async (event) => {
    if (event.reason === "deleted") await (await parts()).engine.delete(event);
  });
  // The engine reports its own turns. These are the ones that passed it by.
  api.agent.events.registerAgentEventSubscription({
    id: ID,
    streams: ["lifecycle"],
    async handle({ data, ts, sessionId, sessionKey = "" }) {
      if (data.phase !== "start" || !sessionId || isFlush(sessionKey)) return;
      const { engine, host, reporter } = await parts();
      if (!engine.active(sessionId) && !host.isIncognito(sessionKey)) reporter.turnBegan(ts, "");
    },
  });
}

/** Gives the way to the process's one engine, which is made on first use and retired if its launch has changed. */
function share(api: Api): () => Promise<Parts> {
  const launch = JSON.stringify([VERSION, api.rootDir, api.pluginConfig ?? {}]);
  const before = globals[SHARED];
  const shared = before?.launch === launch ? before : { launch };
  if (shared !== before) void before?.parts?.then(({ engine }) => engine.close());
  globals[SHARED] = shared;
  return () => {
    const current = globals[SHARED] ?? shared;
    current.parts ??= build(api);
    return current.parts;
  };
}

async function build(api: Api): Promise<Parts> {
  const sdk = await loadSdk();
  const host = hostOf(api, sdk);
  const { binary, stateDir, env } = launchOf(api);
  const identity = identityOf(api, sdk);
  const reporter = new Reporter(stateDir, () => identity, host.warn);
  return { engine: new Engine({ host, reporter, sidecar: new Sidecar(binary, env, host.warn) }), host, reporter };
}

function recallTool(parts: () => Promise<Parts>, { sessionId, sessionKey, agentId }: Partial<SessionRef>): Tool {
  return {
    name: RECALL_TOOL,
    label: "Recall",
    description: "Search this conversation's full history, or open a #handle.",
    catalogMode: "direct-only",
    parameters: {
      type: "object",
      properties: {
        query: { type: "string", description: "Words" },
        exact: { type: "string", description: "Literal text" },
        since: { type: "string", description: "Date, or e.g. last Tuesday" },
        until: { type: "string" },
        file: { type: "string", description: "Path" },
        handle: { type: "string", description: "E.g. #38" },
        page: { type: "integer", minimum: 1 },
        line: { type: "integer", minimum: 1 },
      },
    },
    async execute(_callId, args) {
      if (!sessionId) throw new Error("recall works only inside a session");
      const text = await (await parts()).engine.conversation({ sessionId, sessionKey, agentId }).recall(args);
      return { content: [{ type: "text", text }], details: {} };
    },
  };
}
