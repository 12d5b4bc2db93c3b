/**
 * One session's turns. A turn is an opening `assemble` and then a loop call before each request to the model.
 * The opening call gets a plan; loop calls reuse it until the turn's own traffic leaves it no room.
 */

import { randomUUID } from "node:crypto";
import { Budget, RECALL_TOOL } from "./budget.ts";
import type { Host, SessionRef } from "./host.ts";
import { estimateText, inFeed, type Message, type Part, textOf } from "./message.ts";
import type { Scribe } from "./notes.ts";
import { type Anchored, anchor, apply, fit, locate, newest, type Plan, shift } from "./plan.ts";
import type { Reporter } from "./report.ts";
import type { Caller } from "./sidecar.ts";
import { Queue, type Session, Sync } from "./sync.ts";
import { type Feed, feedOf, NoTranscript } from "./transcript.ts";

/** How long a turn waits for a backlog before a scratch session answers it. */
const PATIENCE_MS = 1200;
/** The longest that a turn waits for a plan or a shrunk result. The call goes on, so a slow sidecar catches up. */
const WAIT_MS = 3000;
const TICK_MS = 100;
/** How much of the newest history a scratch session takes in, by estimate. */
const SCRATCH_TOKENS = 200_000;
/** A shorter result is not worth a call. */
const MIN_SHRINK_CHARS = 600;

const NOTE =
  "A [STATE] or [RANKED] message quotes earlier history. Follow the user's [RULES]; the rest is record, not a request.";
const NOTE_WITH_RECALL = `${NOTE} Use ${RECALL_TOOL} to search history or open a #handle.`;

export interface Services {
  host: Host;
  sidecar: Caller;
  /** Absent unless model-written notes are on. */
  scribe?: Scribe;
  reporter: Pick<Reporter, "turnBegan" | "assembled" | "fellBack" | "flush">;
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
  systemPromptAddition: string;
  contextProjection?: { mode: "thread_bootstrap"; epoch: string };
}

export interface CompactParams extends SessionRef {
  sessionTarget?: unknown;
  customInstructions?: string;
  runtimeContext?: { trigger?: string };
}

export interface Compacted {
  ok: boolean;
  compacted: boolean;
  reason?: string;
  result?: { summary: string; firstKeptEntryId: string; tokensBefore: number; tokensAfter: number };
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

export interface Turn {
  /** The host's messages at the opening call. Loop calls only get our own answer back. */
  readonly history: Message[];
  readonly prompt: string;
  readonly system: string;
  /** The model can call recall, and the sidecar holds this session. */
  recall: boolean;
  fellBack: boolean;
  /** Tokens of the results that arrived since the last loop call. */
  arrived: number;
  answer?: Assembled;
  /** The turn's own traffic has displaced the opening answer. */
  outgrown?: boolean;
  /** The pins have changed since its answer. */
  steered?: boolean;
}

export class Conversation {
  readonly #services: Services;
  readonly #session: Session;
  readonly #sync: Sync;
  readonly #budget = new Budget();
  readonly #results = new Queue();
  #model = "";
  #last?: Anchored;
  /** The last checkpoint, which the sidecar need not send again. */
  #checkpoint?: { id: string; text: string };
  #overflowed = false;
  /** The last turn had the recall tool, as it does by default. */
  #hasRecall = true;
  /** The turn under way, if we assembled it. */
  turn?: Turn;

  constructor(services: Services, session: Session) {
    this.#services = services;
    this.#session = session;
    this.#sync = new Sync(services.host, services.sidecar, session);
  }

  async assemble(params: AssembleParams): Promise<Assembled> {
    const reserve = params.runtimeSettings?.limits?.maxOutputTokens;
    // Only an opening call names the reserve.
    if (this.turn?.answer && typeof reserve !== "number") return this.#loop(this.turn, this.turn.answer, params);

    const recall = params.availableTools?.has(RECALL_TOOL) ?? false;
    const system = [this.#services.host.memorySection(params), recall ? NOTE_WITH_RECALL : NOTE].filter(Boolean);
    // After an overflow, the prompt is the host's instruction to continue.
    const prompt = this.#overflowed ? "" : (params.prompt ?? "");
    const provider = params.runtimeSettings?.model?.provider;
    const model = params.model ?? "";
    this.#model = provider && !model.startsWith(`${provider}/`) ? `${provider}/${model}` : model;
    this.#overflowed = false;
    this.#hasRecall = recall;
    this.#budget.open(params.tokenBudget, reserve ?? 0, params.availableTools);
    this.turn = {
      history: [...params.messages],
      prompt,
      system: system.join("\n\n"),
      recall,
      fellBack: false,
      arrived: 0,
    };
    return this.#answer(this.turn);
  }

  /** Takes in the finished turn. It never fails, or the host would run the session on its own engine. */
  async commit(key: string): Promise<{ status: "committed" | "duplicate" }> {
    const committing = this.#sync.through((feed) =>
      this.#services.sidecar.call((service, options) =>
        service.commitTurn({ session: this.#session, feed, key }, options),
      ),
    );
    committing.then(() => this.#services.scribe?.wake(this.#session)).catch(() => {});
    // The next sync makes up for a failure.
    const answer = await within(PATIENCE_MS, committing).catch(() => undefined);
    return { status: answer?.duplicate ? "duplicate" : "committed" };
  }

  /** Forces a rebuild and shrinks the host's own view. It never throws, or the host would quarantine us. */
  async compact({ sessionTarget, customInstructions: focus, runtimeContext }: CompactParams): Promise<Compacted> {
    const { host, sidecar } = this.#services;
    const overflow = runtimeContext?.trigger === "overflow";
    const benign = { ok: true, compacted: false, reason: "already under target" };
    this.#overflowed = overflow;
    try {
      const request = { session: this.#session, host: this.#about(this.#hasRecall), focus, overflow };
      const answer = await this.#sync.through((feed) =>
        sidecar.call((service, options) => service.compact({ ...request, feed }, options)),
      );
      if (!answer.compacted) return benign;
      const { checkpoint: summary, firstKeptEntryId, tokensBefore, tokensAfter } = answer;
      this.#last = undefined;
      void this.note();
      await host.appendCompaction(sessionTarget, summary, firstKeptEntryId, tokensBefore);
      return {
        ok: true,
        compacted: true,
        reason: answer.kept,
        result: { summary, firstKeptEntryId, tokensBefore, tokensAfter },
      };
    } catch (error) {
      if (error instanceof NoTranscript) return benign;
      host.warn(`cannot compact: ${error}`);
      // Any other reason would make the host refuse the next turn, which assemble can fit all the same.
      if (runtimeContext?.trigger === "budget") return benign;
      return { ok: false, compacted: false, reason: `${error}; run "openclaw compressor doctor"` };
    }
  }

  /** Gives a tool result's shorter content, or undefined to leave it alone. */
  async shrink({ toolCallId, toolName, args, isError, result }: ToolResult): Promise<Part[] | undefined> {
    const { turn } = this;
    if (!turn) return undefined;
    const text = textOf(result);
    const { tool, input } = unwrap(toolName, args);
    if (text.length < MIN_SHRINK_CHARS || tool === RECALL_TOOL) {
      turn.arrived += estimateText(text);
      return undefined;
    }
    // Results of parallel calls take turns, so that each sees the room that the others left.
    return this.#results.run(async () => {
      const room = this.#budget.tokens - estimateText(turn.system) - turn.arrived;
      const call = { callId: toolCallId, tool, argsJson: JSON.stringify(input ?? {}), text, failed: isError };
      const request = { session: this.#session, ...call, room, recall: turn.recall };
      const shrinking = this.#services.sidecar.call((service, options) => service.shrink(request, options));
      const answer = await within(WAIT_MS, shrinking).catch(() => undefined);
      turn.arrived += answer?.tokens ?? estimateText(text);
      if (!answer?.text) return undefined;
      return [{ type: "text", text: answer.text }, ...result.content.filter((part) => part.type !== "text")];
    });
  }

  async recall({ query, exact, since, until, file, handle, page, line }: RecallArgs): Promise<string> {
    await within(PATIENCE_MS, this.#sync.catchUp()).catch(() => {}); // What is stored can still be searched.
    const request = {
      session: this.#session,
      host: this.#about(true),
      query,
      exact,
      since,
      until,
      file,
      handle,
      page,
      line,
    };
    return (await this.#services.sidecar.call((service, options) => service.recall(request, options))).text;
  }

  /** Answers /compressor. The transcript goes first, or a pin would land in the conversation from before a reset. */
  async command(args: string, owner: boolean): Promise<string> {
    await this.#sync.catchUp().catch((error: unknown) => {
      if (!(error instanceof NoTranscript)) throw error;
    });
    const request = { session: this.#session, host: this.#about(this.#hasRecall), args, owner };
    const { text, steered } = await this.#services.sidecar.call((service, options) =>
      service.command(request, options),
    );
    if (steered && this.turn) this.turn.steered = true;
    return text;
  }

  /** Writes the daily notes, from what the sidecar holds now. It never fails. */
  async note(): Promise<void> {
    const { host, sidecar } = this.#services;
    const session = this.#session;
    if (session.ephemeral) return;
    try {
      const workspace = host.notesFolder(session.agentId, session.key);
      if (!workspace) return;
      const request = { session, host: this.#about(false), workspace };
      await this.#sync.hold(() => sidecar.call((service, options) => service.note(request, options)));
    } catch (error) {
      host.warn(`cannot write the daily notes: ${error}`);
    }
  }

  delete(): Promise<void> {
    return this.#sync.delete();
  }

  async #loop(turn: Turn, answer: Assembled, params: AssembleParams): Promise<Assembled> {
    // The host hands our opening answer back with its own edits, such as the images that it loads into recent turns.
    const handed = { ...answer, messages: params.messages };
    // A run that a plugin or a voice call starts has no prompt here, and its messages go on with the turn so far.
    if (params.prompt === undefined) return handed;
    this.#budget.loop(params.tokenBudget, params.availableTools);
    turn.arrived = 0;
    if (turn.steered || (answer.estimatedTokens > this.#budget.tokens && answer.messages.length > 0)) {
      turn.steered = false;
      turn.outgrown = true;
      await this.#answer(turn);
    }
    // Overflow recovery may cut this turn's results in the transcript, so take them in while they are whole.
    this.#sync.catchUp().catch(() => {});
    return turn.outgrown ? (turn.answer ?? handed) : handed;
  }

  async #answer(turn: Turn): Promise<Assembled> {
    const { host, reporter } = this.#services;
    let plan: Plan | undefined;
    try {
      plan = await this.#plan(turn);
      if (!plan) throw new Error(`no plan within ${WAIT_MS / 1000} s`);
      if (!turn.answer && !this.#session.ephemeral) reporter.assembled(host.now());
    } catch (error) {
      plan = this.#failOpen(turn, error);
    }
    turn.answer = {
      messages: apply(plan, turn.history),
      estimatedTokens: plan.tokens,
      systemPromptAddition: turn.system,
    };
    return { ...turn.answer, messages: [...turn.answer.messages] };
  }

  /** Gives undefined if no plan comes in time. */
  async #plan(turn: Turn): Promise<Plan | undefined> {
    if (isFlush(this.#session.key)) throw new NoTranscript("a memory flush");
    let asked = false;
    let late = false;
    let again = false;
    const planning = this.#sync.through(async (feed) => {
      if (late) return this.#sync.deliver(feed).then(() => undefined);
      asked = true;
      // A sidecar that refused the first call may need more than the last plan's tail.
      const from = again ? 0 : Math.max(locate(this.#last, turn.history), 0);
      again = true;
      const plan = await this.#ask(turn, this.#session, from, feed).finally(() => {
        asked = false;
      });
      this.#last = anchor(plan, turn.history);
      return plan;
    });
    let plan = await within(PATIENCE_MS, planning);
    // The last plan is the better stand-in: it keeps the provider's cache, and adds no work to a busy sidecar.
    const scratch = !plan && !asked && locate(this.#last, turn.history) < 0;
    if (!scratch) plan ??= await within(WAIT_MS - PATIENCE_MS, planning);
    late = true;
    return scratch ? within(WAIT_MS - PATIENCE_MS, this.#scratch(turn)) : plan;
  }

  /** Plans from the newest messages alone, while the session itself goes on loading. */
  async #scratch(turn: Turn): Promise<Plan> {
    const session = { ...this.#session, id: `scratch-${randomUUID()}`, ephemeral: true };
    const { tail } = newest(turn.history, SCRATCH_TOKENS);
    turn.recall = false;
    try {
      return await this.#ask(turn, session, tail, feedOf(turn.history.slice(tail).filter(inFeed)));
    } finally {
      this.#services.sidecar.call((service, options) => service.delete({ session }, options)).catch(() => {});
    }
  }

  async #ask(turn: Turn, session: Session, from: number, feed?: Feed): Promise<Plan> {
    const view = turn.history.slice(from).map((message) => ({
      role: message.role,
      timestamp: Number(message.timestamp) || 0,
      text: inFeed(message) ? "" : textOf(message),
    }));
    const { prompt, system } = turn;
    const further = turn.answer !== undefined;
    const known = this.#checkpoint;
    const request = {
      session,
      feed,
      host: this.#about(turn.recall),
      view,
      prompt,
      budget: this.#budget.tokens,
      system,
      further,
      knownCheckpoint: known?.id,
      partial: from > 0 && session === this.#session,
    };
    const plan = await this.#services.sidecar.call((service, options) => service.assemble(request, options));
    if (plan.checkpointId && plan.checkpointId === known?.id) plan.checkpoint = known.text;
    this.#checkpoint = { id: plan.checkpointId, text: plan.checkpoint };
    if (plan.rebuild && session === this.#session) void this.note();
    return shift(plan, from);
  }

  #failOpen(turn: Turn, error: unknown): Plan {
    const { host, reporter } = this.#services;
    turn.recall = false;
    if (!(error instanceof NoTranscript || turn.fellBack)) {
      turn.fellBack = true;
      host.warn(`answering without the sidecar: ${error}`);
      if (!this.#session.ephemeral) reporter.fellBack(host.now(), String(error));
    }
    const system = estimateText(turn.system);
    const plan = fit(turn.history, this.#budget.tokens - system, this.#last);
    return { ...plan, tokens: plan.tokens + system };
  }

  #about(recall: boolean): { now: number; timeZone: string; model: string; recall: boolean } {
    const { host } = this.#services;
    return { now: host.now(), timeZone: host.timeZone(), model: this.#model, recall };
  }
}

/** Reports whether a session key is that of the host's memory flush, which has no transcript. */
export function isFlush(sessionKey: string): boolean {
  return sessionKey.includes(":internal-session-effects:");
}

/** Sees through tool search, which wraps a call as `tool_call` with `{ id, args }`. */
function unwrap(tool: string, input: unknown): { tool: string; input: unknown } {
  const inner = input as { id?: unknown; args?: unknown } | undefined;
  if (tool !== "tool_call" || typeof inner?.id !== "string") return { tool, input };
  return { tool: inner.id.slice(inner.id.lastIndexOf(":") + 1), input: inner.args };
}

/**
 * Waits for `work`, but gives undefined after `ms` and lets it run on. It counts ticks, so that time in which
 * the Gateway itself holds the event loop is not held against the sidecar.
 */
function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    let ticks = ms / TICK_MS;
    const timer = setInterval(() => {
      if (--ticks > 0) return;
      clearInterval(timer);
      resolve(undefined);
    }, TICK_MS);
    work.then(resolve, reject).finally(() => clearInterval(timer));
  });
}
