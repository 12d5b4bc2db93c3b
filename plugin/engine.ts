/** The context engine as the host calls it. It keeps the sessions that are in use, and hands each call to its job. */

import { assemble } from "./assemble.ts";
import {
  type Assembled,
  type AssembleParams,
  type ContextEngine,
  ID,
  type Prompt,
  type RunEvent,
  type SessionRef,
  type ToolResult,
  type TurnParams,
} from "./calls.ts";
import { assembleForCodex } from "./codex.ts";
import { compact } from "./compact.ts";
import { Conversation, type Services, type Turn } from "./conversation.ts";
import { countRun, findParent, internalRunOf, keepForReview } from "./internal.ts";
import { estimateAll, type Part } from "./message.ts";
import { Pruner } from "./prune.ts";
import { remind } from "./remind.ts";
import { shrink } from "./shrink.ts";
import { Threads } from "./threads.ts";
import { VERSION } from "./version.ts";
import { SHORT_WAIT_MS, within } from "./wait.ts";

/** Dropping a session from memory costs its next turn one more call. */
const SESSIONS_KEPT = 512;

const OWN_RUNTIME = "openclaw";
const CODEX = "codex";
/** The names that users know the host's runtimes by. */
const RUNTIMES: Record<string, string> = { "openclaw-embedded": OWN_RUNTIME, "codex-app-server": CODEX };

const INFO = {
  id: ID,
  name: "Compressor",
  version: VERSION,
  ownsCompaction: true,
  // Without these the host runs every turn on its own engine.
  transcriptSemantics: {
    currentTurnFence: "before-current-turn-entry-v1",
    turnAdvancementIdempotency: "atomic-idempotent-v1",
  },
};

export class Engine {
  readonly pruner: Pruner;
  readonly #services: Services;
  readonly #threads: Threads;
  /** By session id, the least recently used first. */
  readonly #conversations = new Map<string, Conversation>();

  constructor(services: Services) {
    this.#services = services;
    this.#threads = new Threads(services.pluginDir, services.host);
    this.pruner = new Pruner(services.host, services.sidecar, ({ id: sessionId, key: sessionKey, agentId }) =>
      this.#erase({ sessionId, sessionKey, agentId }),
    );
  }

  /** Makes the engine of one turn. */
  instance(): ContextEngine {
    const turns = new Map<Conversation, Turn | undefined>();
    return {
      info: INFO,
      // This is all that a CLI backend calls before its turn.
      bootstrap: async (params) => {
        if (runtimeOf(params) !== OWN_RUNTIME) this.#began(params, runtimeOf(params));
        return { bootstrapped: false };
      },
      // The transcript is the way in, and the next call reads it.
      ingest: async () => ({ ingested: false }),
      assemble: async (params) => {
        const conversation = this.conversation(params);
        const answer = await this.#assemble(conversation, params, turns.has(conversation));
        turns.set(conversation, conversation.turn);
        return answer;
      },
      commitTurn: (params) => this.conversation(params).commit(params.advancementKey),
      compact: (params) => compact(this.conversation(params), params),
      dispose: async () => {
        for (const [conversation, turn] of turns) if (turn && conversation.turn === turn) this.#end(conversation, turn);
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
        ephemeral: this.#leavesNoTrace(key),
      });
    this.#conversations.delete(id);
    this.#conversations.set(id, conversation);
    for (const [oldest, { turn }] of this.#conversations) {
      if (this.#conversations.size <= SESSIONS_KEPT) break;
      if (!turn) this.#conversations.delete(oldest);
    }
    return conversation;
  }

  /** Gives a tool result's shorter content, or undefined to leave it alone. It never fails. */
  async shrink(sessionId: string | undefined, result: ToolResult): Promise<Part[] | undefined> {
    const conversation = this.#conversations.get(sessionId ?? "");
    return conversation && shrink(conversation, result).catch(() => undefined);
  }

  /** Gives the text to put before a prompt. That is "" in a turn that we assemble, as its plan holds all of it. */
  async remind(ref: SessionRef, runId: string, prompt: Prompt): Promise<string> {
    if (!ref.sessionKey || internalRunOf(ref.sessionKey) || this.#assembles(ref.sessionId)) return "";
    return remind(this.conversation(ref), this.#threads.of(ref.sessionKey), runId, prompt);
  }

  /** Follows the host's runs, also those that never call the engine. */
  observe(event: RunEvent): void {
    const { stream, data, ts, sessionId, sessionKey = "" } = event;
    if (internalRunOf(sessionKey)) return;
    this.#threads.observe(event);
    if (data.phase === "thread_ready") this.#began(event, CODEX, ts);
    if (stream === "lifecycle" && data.phase === "start" && sessionId && !this.#assembles(sessionId)) {
      this.#began(event, "", ts);
    }
  }

  /** Deletes a session that the host has deleted. If that takes long, it goes on in the background. */
  async delete(ref: SessionRef): Promise<void> {
    await within(SHORT_WAIT_MS, this.pruner.delete(this.conversation(ref).session));
  }

  async close(): Promise<void> {
    const { scribe, sidecar, reporter } = this.#services;
    this.pruner.stop();
    scribe?.close();
    await sidecar.close();
    await Promise.all([reporter.flush(), this.#threads.flush()]);
  }

  async #assemble(conversation: Conversation, params: AssembleParams, again: boolean): Promise<Assembled> {
    const { messages } = params;
    const { key } = conversation.session;
    const runtime = runtimeOf(params);
    if (!again) this.#began(params, runtime);
    if (runtime === CODEX) return assembleForCodex(this.#services.host, this.#threads.of(key), params, again);
    if (runtime !== OWN_RUNTIME) return { messages, estimatedTokens: estimateAll(messages) };
    if (!again && internalRunOf(key)) {
      conversation.parent = findParent(conversation, messages, [...this.#conversations.values()]);
    }
    return assemble(conversation, params);
  }

  #end(conversation: Conversation, turn: Turn): void {
    const { session } = conversation;
    conversation.turn = undefined;
    turn.clearing.settle(false);
    if (internalRunOf(session.key)) {
      countRun(conversation, turn);
      this.#conversations.delete(session.id);
    } else {
      keepForReview(conversation, turn);
      // The host does not commit every turn, and the bill and the reports are to have the last answer all the same.
      conversation.sync.catchUp().catch(() => {});
    }
  }

  async #erase(ref: SessionRef): Promise<void> {
    const { sync, session } = this.conversation(ref);
    await sync.delete();
    this.#conversations.delete(session.id);
    // A newer session may have taken over the key, and with it the record.
    const listed = this.#services.host.listSessions(session.agentId);
    if (!listed.some(({ sessionKey }) => sessionKey === session.key)) await this.#threads.remove(session.key);
  }

  #assembles(sessionId: string): boolean {
    return this.#conversations.get(sessionId)?.turn !== undefined;
  }

  /** Notes for doctor that a turn began, on a runtime if that is known. */
  #began({ sessionKey = "" }: Partial<SessionRef>, runtime: string, time = this.#services.host.now()): void {
    if (!this.#leavesNoTrace(sessionKey)) this.#services.reporter.turnBegan(time, runtime);
  }

  #leavesNoTrace(sessionKey: string): boolean {
    return internalRunOf(sessionKey) !== undefined || this.#services.host.isIncognito(sessionKey);
  }
}

function runtimeOf({ runtimeSettings }: TurnParams): string {
  const id = runtimeSettings?.executionHost?.id;
  return id ? (RUNTIMES[id] ?? id.replace(/^cli:/, "")) : OWN_RUNTIME;
}
