/**
 * The plugin's entry, which registers everything with OpenClaw.
 *
 * The plugin translates and supervises, and the sidecar decides. engine.ts takes the host's calls and hands each to
 * the file of its name. Only openclaw/ knows the host's SDK, and only sidecar.ts the sidecar's process.
 */

import { ID, RECALL_TOOL, type SessionRef } from "./calls.ts";
import { run } from "./cli.ts";
import { type Parts, registerConsole } from "./console.ts";
import { Engine } from "./engine.ts";
import { launchOf } from "./launch.ts";
import { allowsPromptHook, OpenClaw } from "./openclaw/adapter.ts";
import type { Api, Tool } from "./openclaw/api.ts";
import { Reporter } from "./report.ts";
import { modelOf, Scribe } from "./scribe.ts";
import { Sidecar } from "./sidecar.ts";
import { THREAD_STREAMS } from "./threads.ts";
import { TRANSFORM } from "./transform.ts";
import { VERSION } from "./version.ts";

const DESCRIPTION = "Check and inspect the compressor context engine";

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
  api.registerContextEngine(ID, async () => (await parts()).engine.instance());
  api.registerTool((session) => recallTool(parts, session), { name: RECALL_TOOL });
  api.registerService({ id: ID, start: () => void parts().then(({ engine }) => engine.pruner.start()), stop });
  registerConsole(api, parts);
  api.registerAgentToolResultMiddleware(
    async (event, { sessionId }) => {
      const content = await (await parts()).engine.shrink(sessionId, event);
      return content && { result: { ...event.result, content } };
    },
    { runtimes: ["openclaw"] },
  );
  api.registerTextTransforms?.({ input: [TRANSFORM] });
  api.on("session_end", async (event) => {
    if (event.reason === "deleted") await (await parts()).engine.delete(event);
    else if (RESETS.includes(event.reason ?? "")) await (await parts()).engine.conversation(event).reset();
  });
  api.agent.events.registerAgentEventSubscription({
    id: ID,
    streams: THREAD_STREAMS,
    handle: async (event) => (await parts()).engine.observe(event),
  });
  if (!allowsPromptHook(api.config)) return;
  api.on("before_prompt_build", async (prompt, { sessionId, sessionKey, agentId, runId = "" }) => {
    const { engine, host } = await parts();
    if (!sessionId || !host.holdsSlot()) return undefined;
    const prependContext = await engine.remind({ sessionId, sessionKey, agentId }, runId, prompt);
    return prependContext ? { prependContext } : undefined;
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
  const host = await OpenClaw.load(api);
  const { binary, pluginDir, env } = launchOf(api);
  binary().catch(() => {}); // Unpacks ahead of the first turn, which tries again and reports a failure.
  const reporter = new Reporter(pluginDir, () => host.identity(), host.warn);
  const sidecar = new Sidecar(binary, env, host.warn, (address) => reporter.sidecarAt(address));
  const scribe = api.pluginConfig?.notes ? new Scribe(host, sidecar, modelOf(host)) : undefined;
  return { engine: new Engine({ host, reporter, sidecar, pluginDir, scribe }), host, sidecar };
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
