/** The object through which a plugin registers with OpenClaw, as far as we use it. */

import type { IncomingMessage, ServerResponse } from "node:http";
import type { ContextEngine, Prompt, RecallArgs, RunEvent, SessionRef, ToolResult } from "../calls.ts";

export interface CliCommand {
  command(name: string): CliCommand;
  description(text: string): CliCommand;
  argument(name: string): CliCommand;
  helpOption(enabled: false): CliCommand;
  allowUnknownOption(): CliCommand;
  action(run: (args: string[]) => Promise<void>): CliCommand;
}

export interface SlashContext extends Partial<SessionRef> {
  args?: string;
  channel: string;
  accountId?: string;
  senderId?: string;
  gatewayClientScopes?: string[];
  config: unknown;
}

export interface Tool {
  name: string;
  label: string;
  description: string;
  catalogMode: "direct-only";
  parameters: object;
  execute(callId: string, args: RecallArgs): Promise<ToolResult["result"] & { details: object }>;
}

export interface AgentConfig {
  sandbox?: { workspaceAccess?: string };
  /** What goes to the provider with each request, for all models and for each "provider/model". */
  params?: object;
  models?: Record<string, { params?: object }>;
}

/** The host's config. It holds secrets: never log or forward it. */
export interface Config {
  agents?: {
    defaults?: AgentConfig & {
      userTimezone?: string;
      contextPruning?: { mode?: string };
      compaction?: { memoryFlush?: { enabled?: boolean } };
    };
  };
  plugins?: {
    slots?: { memory?: string; contextEngine?: string };
    entries?: Record<string, { hooks?: { allowConversationAccess?: boolean; allowPromptInjection?: boolean } }>;
  };
  tools?: { profile?: string; allow?: string[]; alsoAllow?: string[]; web?: unknown };
  mcp?: unknown;
  auth?: { profiles?: Record<string, { provider?: string; mode?: string }> };
  models?: { providers?: Record<string, { baseUrl?: string }> };
}

type Usage = Partial<Record<`${"input" | "output" | "cacheRead" | "cacheWrite"}Tokens` | "costUsd", number>>;

/** The host's own model call. */
export interface Llm {
  complete(request: {
    messages: [{ role: "user"; content: string }];
    systemPrompt: string;
    maxTokens: number;
    purpose: string;
    execution: { mode: "isolated-agent-runtime"; timeoutMs: number };
    model?: string;
    agentId?: string;
    signal?: AbortSignal;
  }): Promise<{ text: string; usage: Usage }>;
}

export interface Api {
  registrationMode: string;
  rootDir: string;
  pluginConfig?: { promoteMemoryNotes?: boolean; notes?: boolean };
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
      registerAgentEventSubscription(to: { id: string; streams: string[]; handle(event: RunEvent): void }): void;
    };
  };
  session: { controls: { registerControlUiDescriptor(tab: object): void } };
  on(hook: "session_end", handle: (event: SessionRef & { reason?: string }) => Promise<void>): void;
  on(
    hook: "before_prompt_build",
    handle: (
      prompt: Prompt,
      context: Partial<SessionRef> & { runId?: string },
    ) => Promise<{ prependContext: string } | undefined>,
  ): void;
  registerCli(register: (context: { program: CliCommand }) => void, options: { descriptors: object[] }): void;
  registerContextEngine(id: string, factory: () => Promise<ContextEngine>): void;
  registerTool(factory: (context: Partial<SessionRef>) => Tool, options: { name: string }): void;
  registerService(service: { id: string; start(): void; stop(): Promise<void> }): void;
  registerAgentToolResultMiddleware(
    handle: (event: ToolResult, context: Partial<SessionRef>) => Promise<Pick<ToolResult, "result"> | undefined>,
    options: { runtimes: string[] },
  ): void;
  registerTextTransforms?(transforms: { input: { from: RegExp; to: string }[] }): void;
  registerCommand(command: {
    name: string;
    description: string;
    acceptsArgs: true;
    requireAuth: true;
    handler(context: SlashContext): Promise<{ text: string }>;
  }): void;
  registerHttpRoute(route: {
    path: string;
    auth: "gateway";
    match: "prefix";
    handler(request: IncomingMessage, response: ServerResponse): Promise<void>;
  }): void;
}
