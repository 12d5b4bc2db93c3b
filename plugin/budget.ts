/** Works out how many tokens history may take. Neither of the host's budgets says so by itself. */

import { RECALL_TOOL } from "./calls.ts";

/** Twelve of the host's tools take 2,300 tokens. */
const TOKENS_PER_TOOL = 200;
/** The share of the reserve kept free, so that neither the host's usage trigger nor its memory flush fires. */
const MARGIN = 0.3;
/** Stands in until the host has named a budget. */
const DEFAULT_TOKENS = 32_000;

export class Budget {
  #opening = DEFAULT_TOKENS;
  #firstLoop?: number;
  #lost = 0;
  #schemas = 0;
  #sawLoop = false;

  get tokens(): number {
    return this.whole - Math.ceil(this.#lost);
  }

  /** The tokens for history and the turn's own traffic together. */
  get whole(): number {
    return Math.floor(Math.min(this.#opening - this.#schemas, 2 ** 31 - 1));
  }

  /** Begins a turn. Its `tools` include those behind tool search, so a loop call's count is preferred. */
  open(budget: number | undefined, reserve: number, tools?: Set<string>): void {
    if (budget !== undefined) this.#opening = budget - MARGIN * reserve;
    if (!this.#sawLoop) this.#schemas = schemas(tools);
    this.#firstLoop = undefined;
    this.#lost = 0;
  }

  /** Notes a loop call, whose budget is of use only for how far it has fallen. */
  loop(budget: number | undefined, tools?: Set<string>): void {
    if (tools) {
      this.#schemas = schemas(tools);
      this.#sawLoop = true;
    }
    if (budget === undefined) return;
    this.#firstLoop ??= budget;
    this.#lost = Math.max(this.#firstLoop - budget, 0);
  }

  /** Puts the size of the turn's traffic, if it is known, in place of the host's figure. */
  correct(traffic: number | undefined): void {
    this.#lost = traffic ?? this.#lost;
  }
}

/** The margin covers our own small tool. */
function schemas(tools = new Set<string>()): number {
  return TOKENS_PER_TOOL * (tools.size - Number(tools.has(RECALL_TOOL)));
}
