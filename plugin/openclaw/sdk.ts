/**
 * OpenClaw's SDK, which nothing else imports. Some of its modules are private, so in a later host any function may be
 * gone or answer differently. Each answer is therefore checked, and a function that fails is named once.
 */

import type { SessionRef } from "../calls.ts";
import { type Entry, type Event, HostChanged, type Pages } from "../host.ts";
import type { AgentConfig, Config } from "./api.ts";

export interface SessionEntry {
  sessionId: string;
  compactionCount?: number;
  cliSessionIds?: Record<string, string>;
  totalTokens?: number;
  totalTokensFresh?: boolean;
}

export interface Functions {
  readSessionTranscriptVisibleMessageDelta: Pages["readMessages"];
  readSessionTranscriptRawDelta: Pages["readEvents"];
  readVisibleSessionTranscriptMessageEntries(session: SessionRef): Promise<Entry[]>;
  readSessionTranscriptEvents(session: SessionRef): Promise<Event[]>;
  buildMemorySystemPromptAddition(params: object): string | undefined;
  bindsClaudeThinkingPrefix(model: { id: string }): boolean;
  isIncognitoSessionKey(key: string): boolean;
  resolveCommandAuthorization(params: object): { senderIsOwner: boolean };
  resolveAgentConfig(config: Config, agentId: string): AgentConfig | undefined;
  resolveSandboxRuntimeStatus(params: { cfg: Config; agentId: string; sessionKey: string }): {
    sandboxed: boolean;
    workspaceAccess?: string;
  };
  listAgentIds(config: Config): string[];
  listSessionEntries(params: { agentId: string; readOnly: true }): { sessionKey: string; entry: SessionEntry }[];
  getSessionEntry(params: Omit<SessionRef, "sessionId">): SessionEntry | undefined;
  "SessionManager.openAsync"(target: unknown): Promise<{
    getLeafId(): string;
    appendCompaction(summary: string, firstKeptEntryId: string, tokensBefore: number): unknown;
  }>;
}

type Name = keyof Functions;
type Shape = (value: unknown) => boolean;

function is(...types: string[]): Shape {
  return (value) => types.includes(typeof value);
}

function having(fields: Record<string, Shape>): Shape {
  return (value) => value !== null && Object.entries(fields).every(([name, fits]) => fits(Object(value)[name]));
}

function listOf(fits: Shape): Shape {
  return (value) => Array.isArray(value) && value.every(fits);
}

function pageOf(items: Record<string, Shape>): Shape {
  const page = having({ cursor: is("string"), hasMore: is("boolean"), ...items });
  const noPage = having({ kind: (kind) => kind === "reset" || kind === "missing" || kind === "unavailable" });
  return (value) => page(value) || noPage(value);
}

const ENTRY = having({ entryId: is("string"), message: having({ role: is("string") }) });
const EVENT = having({ type: is("string") });
const SESSION_ENTRY = having({ sessionId: is("string") });

/** What each function's answer must look like. */
const SHAPES: Record<Name, Shape> = {
  readSessionTranscriptVisibleMessageDelta: pageOf({ entries: listOf(ENTRY) }),
  readSessionTranscriptRawDelta: pageOf({ events: listOf(having({ event: EVENT })) }),
  readVisibleSessionTranscriptMessageEntries: listOf(ENTRY),
  readSessionTranscriptEvents: listOf(EVENT),
  buildMemorySystemPromptAddition: is("string", "undefined"),
  bindsClaudeThinkingPrefix: is("boolean"),
  isIncognitoSessionKey: is("boolean"),
  resolveCommandAuthorization: having({ senderIsOwner: is("boolean") }),
  resolveAgentConfig: is("object", "undefined"),
  resolveSandboxRuntimeStatus: having({ sandboxed: is("boolean") }),
  listAgentIds: listOf(is("string")),
  listSessionEntries: listOf(having({ sessionKey: is("string"), entry: SESSION_ENTRY })),
  getSessionEntry: (value) => value === undefined || SESSION_ENTRY(value),
  "SessionManager.openAsync": having({ getLeafId: is("function"), appendCompaction: is("function") }),
};

export class Sdk {
  /** The functions that this host lacks. */
  readonly missing: string[];
  /** The functions that have not answered as they should. */
  readonly changed = new Set<string>();
  readonly #functions: Partial<Functions>;
  readonly #warn: (message: string) => void;
  readonly #named = new Set<string>();

  constructor(functions: Partial<Functions>, warn: (message: string) => void) {
    this.#functions = functions;
    this.#warn = warn;
    this.missing = Object.keys(SHAPES).filter((name) => typeof functions[name as Name] !== "function");
  }

  static async load(warn: (message: string) => void): Promise<Sdk> {
    const modules = await Promise.allSettled([
      import("openclaw/plugin-sdk/session-transcript-runtime"),
      import("openclaw/plugin-sdk/core"),
      import("openclaw/plugin-sdk/routing"),
      import("openclaw/plugin-sdk/provider-model-shared"),
      import("openclaw/plugin-sdk/agent-sessions"),
      import("openclaw/plugin-sdk/agent-scope-runtime"),
      import("openclaw/plugin-sdk/sandbox"),
      import("openclaw/plugin-sdk/command-auth-native"),
      import("openclaw/plugin-sdk/session-store-runtime"),
    ]);
    const all = Object.assign({}, ...modules.map((module) => (module.status === "fulfilled" ? module.value : {})));
    return new Sdk(
      { ...all, "SessionManager.openAsync": all.SessionManager?.openAsync?.bind(all.SessionManager) },
      warn,
    );
  }

  /** Calls a function that answers at once. It gives undefined if the function fails in any way. */
  ask<N extends Name>(name: N, ...args: Parameters<Functions[N]>): ReturnType<Functions[N]> | undefined {
    try {
      return this.#checked(name, this.#call(name, args)) as ReturnType<Functions[N]>;
    } catch (error) {
      this.#explained(name, error);
      return undefined;
    }
  }

  /** Calls a function that answers later. It rejects with a HostChanged, or with the host's own error. */
  async request<N extends Name>(
    name: N,
    ...args: Parameters<Functions[N]>
  ): Promise<Awaited<ReturnType<Functions[N]>>> {
    try {
      return this.#checked(name, await this.#call(name, args)) as Awaited<ReturnType<Functions[N]>>;
    } catch (error) {
      throw this.#explained(name, error);
    }
  }

  #call(name: Name, args: unknown[]): unknown {
    const callee = this.#functions[name];
    if (typeof callee !== "function") throw new TypeError("it is gone");
    return Reflect.apply(callee, undefined, args);
  }

  #checked(name: Name, answer: unknown): unknown {
    if (!SHAPES[name](answer)) throw new TypeError("its answer has an unknown shape");
    return answer;
  }

  /** A TypeError means that the host and we no longer agree on the call. Other errors are the host's to raise. */
  #explained(name: Name, error: unknown): unknown {
    if (!(error instanceof TypeError)) return error;
    const message = `this OpenClaw's ${name} is of no use, as ${error.message}`;
    if (!this.missing.includes(name)) this.changed.add(name);
    if (!this.#named.has(name)) this.#warn(`${message}; turns go on without it. Run "openclaw compressor doctor".`);
    this.#named.add(name);
    return new HostChanged(message);
  }
}
