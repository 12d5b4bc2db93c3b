// A model that reads one file after another within one turn, directly or under Code Mode.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { assertExtends } from "./expect.ts";
import type { Gateway } from "./rig/gateway.ts";
import type { Block, Request } from "./rig/provider.ts";

export const STUB = "[Cleared to save room";
/** About 2,000 tokens, by the provider's count and by ours. */
const LINES = 160;

export type Mode = "direct" | "Code Mode";

export function nameOf(n: number): string {
  return `part${n}.js`;
}

/** Has nothing that JSON would escape within a line, so that a request can be searched for one. */
export function contentOf(n: number): string {
  return Array.from({ length: LINES }, (_, i) => `export const limit${i} = computeShare(${n}, settings);`).join("\n");
}

export function writeFiles(gateway: Gateway, count: number): void {
  for (let n = 0; n < count; n++) writeFileSync(join(gateway.workspace, nameOf(n)), contentOf(n));
}

export function read(n: number, mode: Mode = "direct"): Block {
  if (mode === "direct") return { tool: "read", args: { path: nameOf(n) } };
  return { tool: "exec", args: { code: `return (await read({ path: "${nameOf(n)}" })).content;` } };
}

export function resultsOf({ parts }: Request): string[] {
  return parts.flatMap(({ text }) => (text.includes('"tool_result"') ? text : []));
}

export function isWhole(result: string | undefined, n: number): boolean {
  return contentOf(n)
    .split("\n")
    .every((line) => result?.includes(line));
}

export function stubsIn(request: Request): number {
  return resultsOf(request).filter((result) => result.includes(STUB)).length;
}

/**
 * Plays a turn that reads files 0 to count − 1, and checks what must hold of any such turn: each result arrives
 * whole, no call is changed, and each request extends the one before unless it has more stubs.
 */
export async function readAll(gateway: Gateway, session: string, count: number, mode: Mode) {
  const calls = Array.from({ length: count }, (_, n) => read(n, mode));
  const { answer, requests } = await gateway.turn(session, "Read every part.", ...calls, "All read.");
  assert.equal(answer, "All read.");
  assert.equal(requests.length, count + 1);
  let clearings = 0;
  requests.reduce((before, request, i) => {
    assert.ok(isWhole(resultsOf(request).at(-1), i - 1), `result ${i} arrived as ${resultsOf(request).at(-1)}`);
    assert.doesNotMatch(request.text, /\[compressor:/);
    if (stubsIn(request) > stubsIn(before)) clearings++;
    else assertExtends(request, before);
    return request;
  });
  const sent = requests.at(-1)?.parts.filter(({ text }) => text.startsWith('{"type":"tool_use"')) ?? [];
  assert.deepEqual(
    sent.map(({ text }) => JSON.parse(text)).map(({ name, input }) => ({ tool: name, args: input })),
    calls,
  );
  return { requests, clearings, largest: Math.max(...requests.map(({ tokens }) => tokens)) };
}
