/** Keeps the stubs of one turn, hands them to the transform for each request, and learns whether they were sent. */

import type { ClearResponse, Stub } from "./gen/compressor/v1/compressor_pb.ts";
import { inFeed, type Message, textsOf } from "./message.ts";
import type { Feed } from "./transcript.ts";
import { headOf, Rewrite, type Slot, textsHeard } from "./transform.ts";

/** Stands for the further text blocks of a cleared result, as a provider refuses an empty one. */
const REST = "…";

/** A request that is on its way to the provider. */
interface Request {
  /** The transform's count of texts before it. */
  heard: number;
  rewrite?: Rewrite;
  /** Where each stub is to go, by entry id. */
  slots?: Map<string, Slot | undefined>;
}

/** For each timestamp, the stub of each result that has it, in order. The host's messages have no better name. */
export type SentStubs = Map<number | undefined, (string | undefined)[]>;

export class Clearing {
  /** The turn's requests go through the transform. That is unknown until it has made one. */
  works?: boolean;
  /** The sidecar has yet to answer. */
  asking = false;
  /** The sidecar has changed the history too, so the turn needs a new plan. */
  replan = false;
  readonly #lastOfHistory?: Message;
  readonly #report: (works: boolean) => void;
  /** The turn's own messages so far, by entry id. */
  readonly #messages = new Map<string, { isResult: boolean; heads: string[]; timestamp?: number }>();
  #stubs: Stub[] = [];
  /** The entries whose stubs were not in the last request. */
  #missed = new Set<string>();
  #tokens?: number;
  #clearable = 0;
  #request?: Request;

  /** `report` hears when the transform is found to work, or not to. */
  constructor(history: Message[], report: (works: boolean) => void) {
    this.#lastOfHistory = history.findLast(inFeed);
    this.#report = report;
  }

  /** The size of the turn as it is sent, once the sidecar has counted it. The host's own figure ignores stubs. */
  get tokens(): number | undefined {
    return this.#tokens && this.#tokens - sumOf(this.#stubs) + this.unsaved;
  }

  /** The tokens that the sidecar takes to be saved, and that are sent all the same. */
  get unsaved(): number {
    return sumOf(this.#stubs.filter(({ entryId }) => !this.works || this.#missed.has(entryId)));
  }

  /** The tokens that clearing can free for a new result. */
  get clearable(): number {
    return this.works ? this.#clearable : 0;
  }

  /** Notes the messages on a page of the transcript. */
  take({ entries }: Feed): void {
    for (const { id, json } of entries) {
      const message: Message = JSON.parse(json);
      const { role, timestamp } = message;
      if (role === this.#lastOfHistory?.role && timestamp === this.#lastOfHistory.timestamp) {
        this.#messages.clear(); // The transcript is being read again from its start.
      } else if (inFeed(message)) {
        this.#messages.set(id, { isResult: role === "toolResult", heads: textsOf(message).map(headOf), timestamp });
      }
    }
  }

  /** Counts new traffic by estimate, which stands until the sidecar's next answer. */
  grow(tokens: number): void {
    if (this.#tokens !== undefined) this.#tokens += tokens;
  }

  adopt({ stubs, tokens, clearable, replan }: ClearResponse): void {
    this.#stubs = stubs;
    this.#tokens = tokens;
    this.#clearable = clearable;
    this.replan ||= replan;
  }

  /** Gives the history for the next request, marked for the transform if the turn has stubs. */
  mark(history: Message[]): Message[] {
    this.#request = { heard: textsHeard() };
    if (!this.works || this.#stubs.length === 0) return history;
    const ofTurn = this.#slots();
    this.#request.slots = new Map(this.#stubs.map(({ entryId }) => [entryId, ofTurn.get(entryId)?.[0]]));
    const at = history.findIndex(canCarry);
    const carrier = history[at];
    if (!carrier) return history;
    const ofHistory = history.slice(at + 1).flatMap(textsOf);
    const rewrite = new Rewrite([...ofHistory.map((text) => ({ head: headOf(text) })), ...[...ofTurn.values()].flat()]);
    this.#request.rewrite = rewrite;
    return history.with(at, withSuffix(carrier, rewrite.mark));
  }

  /** Learns from the last request. Unless it was `sent` for certain, the transform's silence proves nothing. */
  settle(sent: boolean): void {
    if (!this.#request) return;
    const { heard, rewrite, slots = [] } = this.#request;
    this.#request = undefined;
    rewrite?.close();
    this.#missed = new Set([...slots].flatMap(([entryId, slot]) => (slot?.replaced ? [] : entryId)));
    const works = rewrite ? rewrite.ran : textsHeard() > heard;
    // A turn does not try again, as each mark that is not taken out reaches the model and breaks the cache.
    if (this.works === false || works === this.works || !(works || sent)) return;
    this.works = works;
    this.#report(works);
  }

  /** Gives the stubs that the last request had in place of the turn's results. */
  sent(): SentStubs {
    const stubs = new Map(this.#stubs.map(({ entryId, text }) => [entryId, text]));
    const sent: SentStubs = new Map();
    for (const [id, { isResult, timestamp }] of this.#messages) {
      const stub = this.works && !this.#missed.has(id) ? stubs.get(id) : undefined;
      if (isResult) sent.set(timestamp, [...(sent.get(timestamp) ?? []), stub]);
    }
    return sent;
  }

  /** Gives the texts of the turn's messages, by entry id. */
  #slots(): Map<string, Slot[]> {
    const stubs = new Map(this.#stubs.map(({ entryId, text }) => [entryId, text]));
    // A result stays whole if the model or the user has written the same, so that no stub can land in a call.
    const written = new Set([...this.#messages.values()].flatMap(({ isResult, heads }) => (isResult ? [] : heads)));
    return new Map(
      [...this.#messages].map(([id, { heads }]) => {
        const stub = heads.some((head) => written.has(head)) ? undefined : stubs.get(id);
        return [id, heads.map((head, i) => ({ head, to: stub && (i === 0 ? stub : REST) }))];
      }),
    );
  }
}

/** Puts a finished turn's stubs into a history that holds that turn. */
export function withStubs(history: Message[], sent: SentStubs): Message[] {
  const left = new Map([...sent].map(([timestamp, stubs]) => [timestamp, [...stubs]]));
  return history.map((message) => {
    return message.role === "toolResult" ? withStub(message, left.get(message.timestamp)?.shift()) : message;
  });
}

/** Gives a result as the transform sends it with a stub, if it has one. */
export function withStub(result: Message, stub?: string): Message {
  if (stub === undefined || result.role !== "toolResult") return result;
  return { ...result, content: textsOf(result).map((_, i) => ({ type: "text", text: i === 0 ? stub : REST })) };
}

/** Reports whether a message can carry the mark. The first that can is the checkpoint, where there is one. */
export function canCarry(message: Message): boolean {
  return message.role === "user" && textsOf(message).length > 0;
}

function sumOf(stubs: Stub[]): number {
  return stubs.reduce((sum, { saved }) => sum + saved, 0);
}

function withSuffix(message: Message, suffix: string): Message {
  const { content = "" } = message;
  if (typeof content === "string") return { ...message, content: content + suffix };
  const last = content.findLastIndex((part) => part.text);
  return { ...message, content: content.map((part, i) => (i === last ? { ...part, text: part.text + suffix } : part)) };
}
