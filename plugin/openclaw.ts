/** OpenClaw's plugin API and SDK, as far as we use them. Nothing else imports the SDK. */

import type { ConsoleApi } from "./console.ts";
import type { RecallArgs, ToolResult } from "./conversation.ts";
import type { ContextEngine } from "./engine.ts";
import type { Host, SessionRef } from "./host.ts";
import type { Llm } from "./notes.ts";

export interface Command {
  command(name: string): Command;
  description(text: string): Command;
  argument(name: string): Command;
  helpOption(enabled: false): Command;
  allowUnknownOption(): Command;
  action(run: (args: string[]) => Promise<void>): Command;
}

export interface Tool {
  name: string;
  label: string;
  description: string;
  catalogMode: "direct-only";
  parameters: object;
  execute(callId: string, args: RecallArgs): Promise<ToolResult["result"] & { details: object }>;
}

interface AgentEvent extends Partial<SessionRef> {
  ts: number;
  data: { phase?: string };
}

/** The host's config. It holds secrets: never log or forward it. */
interface Config {
  agents?: { defaults?: AgentConfig & { userTimezone?: string; compaction?: { memoryFlush?: { enabled?: boolean } } } };
  plugins?: { slots?: { memory?: string } };
}

interface AgentConfig {
  sandbox?: { workspaceAccess?: string };
}

export interface Api extends ConsoleApi {
  registrationMode: string;
  rootDir: string;
  pluginConfig?: { stateDir?: string; promoteMemoryNotes?: boolean; notes?: boolean };
  config: Config;
  logger: { warn(message: string): void };
  runtime: {
    version: string;
    llm: Llm;
    state: { resolveStateDir(): string };
    config: { current(): Config };
    agent: { resolveAgentWorkspaceDir(config: Config, agentId: string): string };
  };
  agent: {
    events: {
      registerAgentEventSubscription(to: { id: string; streams: string[]; handle(event: AgentEvent): void }): void;
    };
  };
  on(hook: "session_end", handle: (event: SessionRef & { reason?: string }) => Promise<void>): void;
  registerCli(register: (context: { program: Command }) => void, options: { descriptors: object[] }): void;
  registerContextEngine(id: string, factory: () => Promise<ContextEngine>): void;
  registerTool(factory: (context: Partial<SessionRef>) => Tool, options: { name: string }): void;
  registerService(service: { id: string; start(): void; stop(): Promise<void> }): void;
  registerAgentToolResultMiddleware(
    handle: (event: ToolResult, context: Partial<SessionRef>) => Promise<Pick<ToolResult, "result"> | undefined>,
    options: { runtimes: string[] },
  ): void;
}

interface Functions {
  readSessionTranscriptVisibleMessageDelta: Host["readMessages"];
  readSessionTranscriptRawDelta: Host["readEvents"];
  buildMemorySystemPromptAddition(params: object): string | undefined;
  isIncognitoSessionKey(key: string): boolean;
  resolveCommandAuthorization(params: object): { senderIsOwner: boolean };
  resolveAgentConfig(config: Config, agentId: string): AgentConfig | undefined;
  resolveSandboxRuntimeStatus(params: { cfg: Config; agentId: string; sessionKey: string }): {
    sandboxed: boolean;
    workspaceAccess?: string;
  };
  listAgentIds(config: unknown): string[];
  listSessionEntries(params: { agentId: string; readOnly: true }): { sessionKey: string; entry: SessionRef }[];
  SessionManager: {
    openAsync(target: unknown): Promise<{
      getLeafId(): string;
      appendCompaction(summary: string, firstKeptEntryId: string, tokensBefore: number): unknown;
    }>;
  };
}

/** Some of these modules are not public, so any function may be gone from a later host. */
export type Sdk = Partial<Functions>;

const REQUIRED: (keyof Functions)[] = [
  "readSessionTranscriptVisibleMessageDelta",
  "readSessionTranscriptRawDelta",
  "buildMemorySystemPromptAddition",
  "isIncognitoSessionKey",
  "resolveSandboxRuntimeStatus",
  "SessionManager",
];

export async function loadSdk(): Promise<Sdk> {
  const modules = await Promise.allSettled([
    import("openclaw/plugin-sdk/session-transcript-runtime"),
    import("openclaw/plugin-sdk/core"),
    import("openclaw/plugin-sdk/routing"),
    import("openclaw/plugin-sdk/agent-sessions"),
    import("openclaw/plugin-sdk/agent-scope-runtime"),
    import("openclaw/plugin-sdk/sandbox"),
    import("openclaw/plugin-sdk/command-auth-native"),
    import("openclaw/plugin-sdk/session-store-runtime"),
  ]);
  return Object.assign({}, ...modules.map((module) => (module.status === "fulfilled" ? module.value : {})));
}

export function missing(sdk: Sdk): string[] {
  return REQUIRED.filter((name) => !sdk[name]);
}

export function hostOf(api: Api, sdk: Sdk): Host {
  const localZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return {
    readMessages: async (request) => sdk.readSessionTranscriptVisibleMessageDelta?.(request) ?? { kind: "missing" },
    readEvents: async (request) => sdk.readSessionTranscriptRawDelta?.(request) ?? { kind: "missing" },
    async appendCompaction(target, summary, firstKeptEntryId, tokensBefore) {
      const session = await sdk.SessionManager?.openAsync(target);
      await session?.appendCompaction(summary, firstKeptEntryId || session.getLeafId(), tokensBefore);
    },
    memorySection: ({ sessionKey, availableTools = new Set(), citationsMode }) =>
      sdk.buildMemorySystemPromptAddition?.({ availableTools, citationsMode, agentSessionKey: sessionKey }) ?? "",
    isIncognito: (key) => sdk.isIncognitoSessionKey?.(key) ?? key.includes("incognito"),
    notesFolder: (agentId, sessionKey) => notesFolder(api, sdk, agentId, sessionKey),
    now: () => Date.now(),
    timeZone: () => api.runtime.config.current().agents?.defaults?.userTimezone ?? localZone,
    warn: (message) => api.logger.warn(`compressor: ${message}`),
  };
}

/** Follows the host's memory flush: on with a memory plugin, and never where a sandbox may not write. */
function notesFolder(api: Api, sdk: Sdk, agentId: string, sessionKey: string): string | undefined {
  const cfg = api.runtime.config.current();
  const defaults = cfg.agents?.defaults;
  const flushes = defaults?.compaction?.memoryFlush?.enabled !== false && cfg.plugins?.slots?.memory !== "none";
  if (!(api.pluginConfig?.promoteMemoryNotes ?? flushes)) return undefined;
  const status = sdk.resolveSandboxRuntimeStatus?.({ cfg, agentId, sessionKey });
  const access =
    status?.workspaceAccess ??
    sdk.resolveAgentConfig?.(cfg, agentId)?.sandbox?.workspaceAccess ??
    defaults?.sandbox?.workspaceAccess;
  if (!status || (status.sandboxed && access !== "rw")) return undefined;
  return api.runtime.agent.resolveAgentWorkspaceDir(cfg, agentId);
}

/** Lists the sessions in the host's store, of all agents. */
export function storedSessions(api: Api, sdk: Sdk): SessionRef[] {
  return (sdk.listAgentIds?.(api.config) ?? []).flatMap((agentId) =>
    (sdk.listSessionEntries?.({ agentId, readOnly: true }) ?? []).map(({ sessionKey, entry }) => ({
      agentId,
      sessionKey,
      sessionId: entry.sessionId,
    })),
  );
}
