// Assertions on what reached the provider.
import assert from "node:assert/strict";
import type { Request } from "./rig/provider.ts";
import { isHostBlock, type Part, signatureOf } from "./rig/request.ts";

/** The part of a request that holds our checkpoint. The system prompt only explains the format. */
export function checkpointOf({ parts }: Request): string | undefined {
  return parts.find(({ role, text }) => role === "user" && text.includes("[STATE] agent_id="))?.text;
}

export function assertShows(request: Request, text: string): void {
  assert.ok(request.text.includes(text), `the request lacks "${text}"; its checkpoint is:\n${checkpointOf(request)}`);
}

export function assertHides(request: Request, text: string): void {
  assert.ok(!request.text.includes(text), `the request shows "${text}"; its checkpoint is:\n${checkpointOf(request)}`);
}

/** Checks that a request begins with the one before, less the block that the host moves to the end of each. */
export function assertExtends(request: Request, before: Request): void {
  const read = (parts: Part[]): string[] => parts.map(({ role, text }) => `${role}: ${text}`);
  const parts = read(request.parts);
  for (const [i, part] of read(before.parts.filter((part) => !isHostBlock(part))).entries()) {
    assert.equal(parts[i], part, `part ${i} changed from\n${part.slice(0, 500)}\nto\n${parts[i]?.slice(0, 500)}`);
  }
}

/** Checks that each thinking block stands behind the very messages that it was signed for, and counts them. */
export function signedThinking({ parts }: Request): number {
  const blocks = [...parts.entries()].filter(([, { text }]) => text.startsWith('{"type":"thinking"'));
  for (const [i, { text }] of blocks) {
    assert.equal(JSON.parse(text).signature, signatureOf(parts.slice(0, i)), `the history before ${text} has changed`);
  }
  return blocks.length;
}
