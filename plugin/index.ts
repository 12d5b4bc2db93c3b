/** The plugin's entry: it registers the engine, the recall tool, the middleware and the command with OpenClaw. */

import { RECALL_TOOL } from "./budget.ts";
import { run } from "./cli.ts";
import { registerConsole } from "./console.ts";
import { type ContextEngine, Engine, ID } from "./engine.ts";
import type { Host, SessionRef } from "./host.ts";
import { identityOf, launchOf, VERSION } from "./launch.ts";
import { modelOf, Scribe } from "./notes.ts";
import { type Api, hostOf, loadSdk, type Tool } from "./openclaw.ts";
import { Reporter } from "./report.ts";
import { Sidecar } from "./sidecar.ts";

const DESCRIPTION = "Check and inspect the compressor context engine";

interface Parts {
  engine: Engine;
  host: Host;
  reporter: Reporter;
  sidecar: Sidecar;
}

/** The reasons for a session's end after which its conversation is cleared. */
const RESETS = ["new", "reset", "idle", "daily"];

/** One Gateway evaluates this module several times. The copies with the same launch share an engine through this. */
const SHARED = Symbol.for("compressor.engines");
const globals = globalThis as { [SHARED]?: Map<string, Promise<Parts>> };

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
    { descriptors: [{ name: ID, description: DESCRIPTION, hasSubcommands: true, machineOutput }] },
  );
  if (api.registrationMode === "cli-metadata") return;

  const { parts, stop } = share(api);
  api.registerContextEngine(ID, async (): Promise<ContextEngine> => (await parts()).engine.instance());
  api.registerTool((session) => recallTool(parts, session), { name: RECALL_TOOL });
  api.registerService({ id: ID, start: () => void parts(), stop });
  registerConsole(api, parts);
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
    else if (RESETS.includes(event.reason ?? "")) await (await parts()).engine.conversation(event).note();
  });
  // The engine reports its own turns. These are the ones that passed it by.
  api.agent.events.registerAgentEventSubscription({
    id: ID,
    streams: ["lifecycle"],
    async handle({ data, ts, sessionId, sessionKey }) {
      if (data.phase !== "start" || !sessionId) return;
      const { engine } = await parts();
      if (!engine.active(sessionId)) engine.began({ sessionId, sessionKey }, "", ts);
    },
  });
}

/** Has the host log its model calls on stderr, apart from what the command prints. */
function machineOutput({ argv }: { argv: string[] }): boolean {
  return argv.includes("notes");
}

/** Gives the way to the engine, which is made on first use and retired by `stop`, at a reload or a shutdown. */
function share(api: Api): { parts(): Promise<Parts>; stop(): Promise<void> } {
  globals[SHARED] ??= new Map();
  const engines = globals[SHARED];
  const launch = JSON.stringify([VERSION, api.rootDir, api.pluginConfig ?? {}]);
  return {
    parts() {
      const parts = engines.get(launch) ?? build(api);
      engines.set(launch, parts);
      return parts;
    },
    async stop() {
      const parts = engines.get(launch);
      engines.delete(launch);
      await (await parts)?.engine.close();
    },
  };
}

async function build(api: Api): Promise<Parts> {
  const sdk = await loadSdk();
  const host = hostOf(api, sdk);
  const { binary, stateDir, env } = launchOf(api);
  binary().catch(() => {}); // Unpacks ahead of the first turn, which tries again and reports a failure.
  const identity = identityOf(api, sdk);
  const reporter = new Reporter(stateDir, () => identity, host.warn);
  const sidecar = new Sidecar(binary, env, host.warn);
  const scribe = api.pluginConfig?.notes ? new Scribe(host, sidecar, modelOf(api, sdk)) : undefined;
  return { engine: new Engine({ host, reporter, sidecar, scribe }), host, reporter, sidecar };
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
