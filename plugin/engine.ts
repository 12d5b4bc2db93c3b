/** The context engine as the host calls it, over the sessions that are in use. */

import {
  type Assembled,
  type AssembleParams,
  type Compacted,
  type CompactParams,
  Conversation,
  isFlush,
  type Services,
  type Turn,
  type TurnParams,
} from "./conversation.ts";
import type { SessionRef } from "./host.ts";
import { estimate } from "./message.ts";

export const ID = "compressor";

/** Forgetting a session costs its next turn one more call. */
const SESSIONS_KEPT = 512;

const OWN_RUNTIME = "openclaw";
/** Doctor's names for the host's own names of its runtimes. */
const RUNTIMES: Record<string, string> = { "openclaw-embedded": OWN_RUNTIME, "codex-app-server": "codex" };

const INFO = {
  id: ID,
  name: "Compressor",
  ownsCompaction: true,
  // Without these the host runs every turn on its own engine.
  transcriptSemantics: {
    currentTurnFence: "before-current-turn-entry-v1",
    turnAdvancementIdempotency: "atomic-idempotent-v1",
  },
} as const;

/** What the host makes anew for each turn. It has no subagent hooks: a child is a session like any other. */
export interface ContextEngine {
  info: typeof INFO;
  bootstrap(params: TurnParams): Promise<{ bootstrapped: boolean }>;
  ingest(params: SessionRef): Promise<{ ingested: boolean }>;
  assemble(params: AssembleParams): Promise<Assembled>;
  commitTurn(params: SessionRef & { advancementKey: string }): Promise<{ status: string }>;
  compact(params: CompactParams): Promise<Compacted>;
  dispose(): Promise<void>;
}

export class Engine {
  readonly #services: Services;
  /** By session id, the least recently used first. */
  readonly #conversations = new Map<string, Conversation>();

  constructor(services: Services) {
    this.#services = services;
  }

  instance(): ContextEngine {
    const turns = new Map<Conversation, Turn | undefined>();
    return {
      info: INFO,
      // This is all that a CLI backend calls before its turn.
      bootstrap: async (params) => {
        if (runtimeOf(params) !== OWN_RUNTIME) this.began(params, runtimeOf(params));
        return { bootstrapped: false };
      },
      // The transcript is the way in, and the next call reads it.
      ingest: async () => ({ ingested: false }),
      assemble: async (params) => {
        const conversation = this.conversation(params);
        const runtime = runtimeOf(params);
        if (!turns.has(conversation)) this.began(params, runtime);
        if (runtime !== OWN_RUNTIME) return untouched(params, this.#services.host.memorySection(params));
        const answer = await conversation.assemble(params);
        turns.set(conversation, conversation.turn);
        return answer;
      },
      commitTurn: (params) => this.conversation(params).commit(params.advancementKey),
      compact: (params) => this.conversation(params).compact(params),
      dispose: async () => {
        for (const [conversation, turn] of turns) if (conversation.turn === turn) conversation.turn = undefined;
      },
    };
  }

  /** Notes for doctor that a turn began, on a runtime if that is known. */
  began({ sessionKey = "" }: SessionRef, runtime: string, time = this.#services.host.now()): void {
    const { host, reporter } = this.#services;
    if (!isFlush(sessionKey) && !host.isIncognito(sessionKey)) reporter.turnBegan(time, runtime);
  }

  conversation({ sessionId: id, sessionKey: key = "", agentId }: SessionRef): Conversation {
    const conversation =
      this.#conversations.get(id) ??
      new Conversation(this.#services, {
        agentId: /^agent:([^:]+):/.exec(key)?.[1] ?? agentId ?? "main",
        id,
        key,
        ephemeral: this.#services.host.isIncognito(key),
      });
    this.#conversations.delete(id);
    this.#conversations.set(id, conversation);
    for (const [oldest, { turn }] of this.#conversations) {
      if (this.#conversations.size <= SESSIONS_KEPT) break;
      if (!turn) this.#conversations.delete(oldest);
    }
    return conversation;
  }

  /** Gives the session only if we assembled the turn that it is in. */
  active(sessionId = ""): Conversation | undefined {
    const conversation = this.#conversations.get(sessionId);
    return conversation?.turn && conversation;
  }

  async delete(session: SessionRef): Promise<void> {
    await this.conversation(session).delete();
    this.#conversations.delete(session.sessionId);
  }

  async close(): Promise<void> {
    this.#services.scribe?.close();
    await Promise.all([this.#services.sidecar.close(), this.#services.reporter.flush()]);
  }
}

function runtimeOf({ runtimeSettings }: TurnParams): string {
  const id = runtimeSettings?.executionHost?.id;
  return id ? (RUNTIMES[id] ?? id) : OWN_RUNTIME;
}

/**
 * Answers a runtime that keeps a thread of its own, as Codex does. Without an epoch the host would paste our answer
 * into that thread on every turn; with one that never changes, it does so only to start a thread.
 */
function untouched({ messages }: AssembleParams, systemPromptAddition: string): Assembled {
  const estimatedTokens = messages.reduce((sum, message) => sum + estimate(message), 0);
  return {
    messages,
    estimatedTokens,
    systemPromptAddition,
    contextProjection: { mode: "thread_bootstrap", epoch: ID },
  };
}
