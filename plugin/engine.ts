/** The context engine as the host calls it, over the sessions that are in use. */

import {
  type Assembled,
  type AssembleParams,
  type Compacted,
  type CompactParams,
  Conversation,
  type Services,
  type Turn,
} from "./conversation.ts";
import type { SessionRef } from "./host.ts";

export const ID = "compressor";

/** Forgetting a session costs its next turn one more call. */
const SESSIONS_KEPT = 512;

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
      // The transcript is the way in, and the next call reads it.
      ingest: async () => ({ ingested: false }),
      assemble: async (params) => {
        const conversation = this.conversation(params);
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
    await Promise.all([this.#services.sidecar.close(), this.#services.reporter.flush()]);
  }
}
