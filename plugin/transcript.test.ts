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
  return all(host, start);
}

async function all(host: Host, start: string): Promise<Feed[]> {
  const read: Feed[] = [];
  for await (const feed of feeds(host, { sessionId: "s" }, start)) read.push(feed);
  return read;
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

test("a transcript with an entry above the host's page limit is read whole, from then on", async () => {
  const log = ["old", "reset", "a", "huge", "b"];
  const stuck = async () => ({ kind: "page", cursor: "0", hasMore: true, events: [], requiredBytes: 2 ** 27 });
  const readWhole = async () => ({
    events: log.map((id) => ({ id, type: id === "reset" ? "reset" : "message" })),
    entries: log.filter((id) => id !== "reset").map((entryId) => ({ entryId, message: { role: "user" } })),
  });
  const host = { readEvents: stuck, readWhole } as unknown as Host;
  const readOn = async (cursor = "") => (await all(host, cursor)).at(-1);
  const ids = (feed?: Feed) => feed?.entries.map(({ id }) => id);

  const first = await readOn();
  assert.deepEqual([first?.restart, ids(first)], [true, ["a", "huge", "b"]]);
  log.push("c");
  const second = await readOn(first?.cursor);
  assert.deepEqual([second?.restart, second?.from, ids(second)], [false, first?.cursor, ["c"]]);
  log.splice(-2, 2, "rewritten");
  const third = await readOn(second?.cursor);
  assert.deepEqual([third?.restart, ids(third)], [true, ["a", "huge", "rewritten"]]);
});
