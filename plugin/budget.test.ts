import assert from "node:assert/strict";
import { test } from "node:test";
import { Budget } from "./budget.ts";

const tools = (count: number): Set<string> => new Set(["recall", ...Array.from({ length: count }, (_, i) => `t${i}`)]);

test("the opening budget loses a margin and the tools' schemas", () => {
  const budget = new Budget();
  budget.open(100_000, 20_000, tools(10));
  assert.equal(budget.tokens, 92_000);
});

test("a loop call takes off what the turn has grown by, until the next turn", () => {
  const budget = new Budget();
  budget.open(100_000, 0);
  budget.loop(199_000);
  assert.equal(budget.tokens, 100_000);
  budget.loop(169_000);
  assert.equal(budget.tokens, 70_000);
  budget.open(100_000, 0);
  assert.equal(budget.tokens, 100_000);
});

test("tools behind tool search stop counting once a loop call has shown the rest", () => {
  const budget = new Budget();
  budget.open(100_000, 0, tools(50));
  budget.loop(199_000, tools(10));
  budget.open(100_000, 0, tools(50));
  assert.equal(budget.tokens, 98_000);
});

test("a turn without a budget has the last one, and none is too large for the wire", () => {
  const budget = new Budget();
  budget.open(16_000, 0);
  budget.open(undefined, 0);
  assert.equal(budget.tokens, 16_000);
  budget.open(Number.POSITIVE_INFINITY, 0);
  assert.equal(budget.tokens, 2 ** 31 - 1);
});
