/**
 * Replaces texts of the current turn, which `assemble` never sees, by way of the host's text transforms.
 *
 * The host passes every text of every session's requests through a transform, one text at a time, in order and
 * without a pause. It does not say whose they are. So a request that needs replacements carries a random mark in
 * its first message. The transform takes the mark out, and from there follows that request's own list of texts.
 * No model, user or tool ever sees a mark, and it is good for one request, so no text can stand in for one.
 */

import { randomUUID } from "node:crypto";

const MARK = /\[compressor:[\da-f-]{36}\]$/;
const MARK_CHARS = 49;
/** A text is known by its start, which the host leaves as it is when it trims a result. */
const HEAD_CHARS = 1000;

/** One text of a request. */
export interface Slot {
  head: string;
  /** What is to be sent in its place, if anything. */
  to?: string;
  /** That has happened. */
  replaced?: boolean;
}

interface Shared {
  /** The requests that are about to be sent, by their marks. */
  rewrites: Map<string, Rewrite>;
  /** The one whose texts are going by. */
  current?: Rewrite;
  /** How many texts the host has passed through. */
  heard: number;
}

/** One Gateway evaluates this module several times, and may take the transform from any copy. */
const SHARED = Symbol.for("compressor.transform");
const globals = globalThis as { [SHARED]?: Shared };
globals[SHARED] ??= { rewrites: new Map(), heard: 0 };
const shared = globals[SHARED];

export function headOf(text: string): string {
  return text.slice(0, HEAD_CHARS);
}

/** Counts the texts that the host has passed through the transform, in all sessions. */
export function textsHeard(): number {
  return shared.heard;
}

/** The replacements for one request. Whoever makes one closes it. */
export class Rewrite {
  /** To be appended to a text that comes before all the slots. */
  readonly mark = `[compressor:${randomUUID()}]`;
  /** The transform has met the mark. */
  ran = false;
  readonly #slots: Slot[];
  #next = 0;

  /** Takes all texts after the mark, in order. Only the order tells a result from a later one with the same text. */
  constructor(slots: Slot[]) {
    this.#slots = slots.slice(0, slots.findLastIndex(({ to }) => to !== undefined) + 1);
    shared.rewrites.set(this.mark, this);
  }

  close(): void {
    shared.rewrites.delete(this.mark);
  }

  /** Starts at the first slot. The host may send a request more than once. */
  begin(): void {
    this.ran = true;
    this.#next = 0;
  }

  /** Gives what is sent for the next text. The host may have added texts of its own, and left some of ours out. */
  replace(text: string): string {
    for (let i = this.#next; i < this.#slots.length; i++) {
      const slot = this.#slots[i] as Slot;
      if (slot.head !== (slot.head.length < HEAD_CHARS ? text : headOf(text))) continue;
      this.#next = i + 1;
      slot.replaced = slot.to !== undefined;
      return slot.to ?? text;
    }
    return text;
  }
}

/**
 * The host calls `text.replace(from, to)`, which hands the text to this pattern's own method. A function for `to`
 * would do too, but the host wraps each call of a plugin's function, at many times the cost of all else here.
 */
class Transform extends RegExp {
  override [Symbol.replace](text: string): string {
    shared.heard++;
    const rewrite = text.endsWith("]") ? shared.rewrites.get(text.slice(-MARK_CHARS)) : undefined;
    if (!rewrite) return shared.current?.replace(text) ?? text;
    rewrite.begin();
    shared.current = rewrite;
    queueMicrotask(() => {
      shared.current = undefined;
    });
    return text.slice(0, -MARK_CHARS);
  }
}

/** What to register with the host. Taken as a plain pattern, it still removes the mark. */
export const TRANSFORM = { from: new Transform(MARK), to: "" };
