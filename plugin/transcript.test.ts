import assert from "node:assert/strict";
import { test } from "node:test";
import type { Host, PageRequest } from "./host.ts";
import { type Feed, feeds } from "./transcript.ts";

/** Reads a log of messages and resets, served one item a page, and only once `maxBytes` is raised. */
async function read(log: string[], start = ""): Promise<Feed[]> {
  const timestamp = "2026-03-02T00:00:00.000Z";
  const pager =
    (ids: string[]) =>
    async ({ cursor = "0", maxBytes }: PageRequest) => {
      const at = Number(cursor);
      if (at > ids.length) return { kind: "reset" };
      const page = maxBytes < 1e6 ? [] : ids.slice(at, at + 1);
      return {
        kind: "page",
        cursor: String(at + page.length),
        hasMore: at + page.length < ids.length,
        requiredBytes: page.length ? undefined : 1e6,
        events: page.map((id) => ({ event: { id, timestamp, type: id === "reset" ? "reset" : "message" } })),
        entries: page.map((entryId) => ({
          entryId,
          createdAt: timestamp,
          message: { role: "user", content: entryId },
        })),
      };
    };
  const host = { readEvents: pager(log), readMessages: pager(log.filter((id) => id !== "reset")) } as unknown as Host;
  const all: Feed[] = [];
  for await (const feed of feeds(host, { sessionId: "s" }, start)) all.push(feed);
  return all;
}

for (const [name, log, ids, restart] of [
  ["only what is new is sent", ["a", "b", "c"], ["c"], false],
  ["nothing from before a reset is sent", ["a", "b", "c", "reset", "d"], ["d"], true],
  ["a reset with nothing after it empties the session", ["a", "b", "reset"], [], true],
  ["a lost cursor starts again", ["x"], ["x"], true],
] as const) {
  test(name, async () => {
    const got = await read([...log], (await read(["a", "b"])).at(-1)?.cursor);
    assert.deepEqual(
      got.flatMap(({ entries }) => entries.map(({ id }) => id)),
      ids,
    );
    assert.equal(got[0]?.restart, restart);
  });
}

test("an entry above the host's page limit is stepped over", async () => {
  const events = ["a", "no message", "huge", "b"];
  const seqs = [0, 2, 3];
  const pack = (at: object): string => Buffer.from(JSON.stringify(at)).toString("base64url");
  const unpack = (cursor: string) => JSON.parse(Buffer.from(cursor, "base64url").toString());
  const readMessages = async ({ cursor = pack({ lastEventSeq: -1, lastMessagePosition: -1 }) }: PageRequest) => {
    const { lastEventSeq, lastMessagePosition: last } = unpack(cursor);
    if (lastEventSeq !== (seqs[last] ?? -1)) return { kind: "reset" };
    const entryId = events[seqs[last + 1] ?? -1];
    if (entryId === "huge") return { kind: "page", cursor, hasMore: true, entries: [], requiredBytes: 2 ** 27 };
    const next = pack({ lastEventSeq: seqs[last + 1], lastMessagePosition: last + 1 });
    return { kind: "page", cursor: next, hasMore: entryId !== "b", entries: [{ entryId, message: { role: "user" } }] };
  };
  const readEvents = async () => ({ kind: "page", cursor: "0", hasMore: false, events: [] });
  const all: Feed[] = [];
  for await (const feed of feeds({ readMessages, readEvents } as unknown as Host, { sessionId: "s" }, ""))
    all.push(feed);
  assert.deepEqual(
    all.flatMap(({ entries }) => entries.map(({ id }) => id)),
    ["a", "b"],
  );
});
