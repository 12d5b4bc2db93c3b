import assert from "node:assert/strict";
import { test } from "node:test";
import type { Host, PageRequest } from "./host.ts";
import { Pruner } from "./prune.ts";
import type { Caller } from "./sidecar.ts";

const session = (id: string) => ({ agentId: "main", id, key: `agent:main:${id}`, ephemeral: false });

/** The host lists some sessions, and has a transcript of those too whose id says so. */
function setUp(listed: string[], stored: string[]) {
  const world = { stored: new Set(stored), locked: false };
  const host = {
    now: () => 0,
    warn: () => {},
    listSessions: () => listed.map((sessionId) => ({ sessionId })),
    readEvents: async ({ sessionId }: PageRequest) => {
      if (sessionId === "unreadable") throw new Error("busy");
      return { kind: sessionId === "transcribed" ? "page" : "missing" };
    },
  } as unknown as Host;
  const sidecar = { call: async () => ({ sessions: [...world.stored].map(session) }) } as unknown as Caller;
  const pruner = new Pruner(host, sidecar, async ({ id }) => {
    if (world.locked) throw new Error("database is locked");
    world.stored.delete(id);
  });
  return { world, pruner };
}

test("only a session of which the host certainly has nothing is pruned", async () => {
  const { world, pruner } = setUp(["listed"], ["listed", "pruned", "transcribed", "unreadable"]);
  await pruner.prune();
  assert.deepEqual([...world.stored], ["listed", "transcribed", "unreadable"]);
});

test("a host that knows none of our sessions costs us none", async () => {
  const { world, pruner } = setUp(["other"], ["a", "b"]);
  await pruner.prune();
  assert.deepEqual([...world.stored], ["a", "b"]);
});

test("a delete that fails is made up for", async () => {
  const { world, pruner } = setUp([], ["a"]);
  world.locked = true;
  await pruner.delete(session("a"));
  await pruner.prune();
  world.locked = false;
  await pruner.prune();
  assert.deepEqual([...world.stored], []);
});
