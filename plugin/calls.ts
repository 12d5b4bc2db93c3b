/** The calls that the host makes to a context engine, to its tool and to its hooks, as far as we read them. */

import type { Message, Part } from "./message.ts";

/** The plugin's id, which is also that of its engine and of its commands. */
export const ID = "compressor";
export const RECALL_TOOL = "recall";

/** A session as the host names it. */
export interface SessionRef {
  sessionId: string;
  sessionKey?: string;
  agentId?: string;
}

export interface TurnParams extends SessionRef {
  runtimeSettings?: {
    executionHost?: { id?: string | null };
    model?: { provider?: string | null };
    limits?: { maxOutputTokens?: number | null };
  };
}

export interface AssembleParams extends TurnParams {
  messages: Message[];
  prompt?: string;
  model?: string;
  tokenBudget?: number;
  availableTools?: Set<string>;
  citationsMode?: string;
}

export interface Assembled {
  messages: Message[];
  estimatedTokens: number;
  systemPromptAddition?: string;
}

export interface CompactParams extends SessionRef {
  sessionTarget?: unknown;
  customInstructions?: string;
  runtimeContext?: { trigger?: string; agentHarnessId?: string };
}

export interface Compacted {
  ok: boolean;
  compacted: boolean;
  reason?: string;
  result?: { summary: string; firstKeptEntryId: string; tokensBefore: number; tokensAfter: number };
}

/** What the host makes anew for each turn. It has no subagent hooks, as a child is a session like any other. */
export interface ContextEngine {
  info: object;
  bootstrap(params: TurnParams): Promise<{ bootstrapped: boolean }>;
  ingest(params: SessionRef): Promise<{ ingested: boolean }>;
  assemble(params: AssembleParams): Promise<Assembled>;
  commitTurn(params: SessionRef & { advancementKey: string }): Promise<{ status: "committed" | "duplicate" }>;
  compact(params: CompactParams): Promise<Compacted>;
  dispose(): Promise<void>;
}

export interface ToolResult {
  toolCallId: string;
  toolName: string;
  args?: unknown;
  isError?: boolean;
  result: { content: Part[] };
}

export interface RecallArgs {
  query?: string;
  exact?: string;
  since?: string;
  until?: string;
  file?: string;
  handle?: string;
  page?: number;
  line?: number;
}

/** A prompt on its way to a runtime. Only Codex names the user's own words apart from what the host has added. */
export interface Prompt {
  prompt: string;
  currentUserMessage?: string;
}

/** Something that happened in a run. Only those of the stream "lifecycle" name the session by its id. */
export interface RunEvent extends Partial<SessionRef> {
  runId: string;
  stream: string;
  ts: number;
  data: { phase?: string; completed?: boolean; backend?: string; threadId?: string; action?: string };
}
