// Prompt caching as the two APIs document it, to the grain of a part.
import { hash } from "node:crypto";
import { type Api, countTokens, type Part } from "./request.ts";

/** Shorter prefixes are not cached. */
const MIN_TOKENS = 1024;
/** Anthropic looks for a hit this many blocks back from each breakpoint. */
const LOOKBACK = 20;

/** A request's input tokens, by how they are billed. */
export interface Usage {
  read: number;
  written: number;
  uncached: number;
}

export class PromptCache {
  /** The cache's clock, in ms. Nothing expires unless the caller moves it. */
  now = 0;
  readonly #lifetimeMs: number;
  /** When each prefix was last used. */
  readonly #used = new Map<string, number>();

  constructor(lifetimeMs = 5 * 60_000) {
    this.#lifetimeMs = lifetimeMs;
  }

  /** Bills a request and remembers its prefixes: all on OpenAI, and those that end at a breakpoint on Anthropic. */
  use(api: Api, parts: Part[]): Usage {
    let key: string = api;
    let tokens = 0;
    let read = 0;
    let stored = 0;
    for (const [i, part] of parts.entries()) {
      key = hash("sha256", `${key}\n${part.role}\n${part.text}`);
      tokens += countTokens([part]);
      if (tokens < MIN_TOKENS) continue;
      const sought = api === "openai" || parts.slice(i, i + LOOKBACK).some(({ breakpoint }) => breakpoint);
      const hit = sought && this.now - (this.#used.get(key) ?? -Infinity) <= this.#lifetimeMs;
      if (hit) read = tokens;
      if (hit || api === "openai" || part.breakpoint) this.#used.set(key, this.now);
      if (part.breakpoint) stored = tokens;
    }
    const written = Math.max(stored - read, 0);
    return { read, written, uncached: tokens - read - written };
  }
}

/** The cost in uncached tokens. Unless told otherwise, a read is billed at a tenth, and a write at a quarter more. */
export function bill({ read, written, uncached }: Usage, prices = { read: 0.1, write: 1.25 }): number {
  return read * prices.read + written * prices.write + uncached;
}
