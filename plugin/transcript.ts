/**
 * Reads a session's current conversation from the host, as feeds.
 *
 * The host's message feed runs straight across a reset (/new), which shows only among the raw events. So a read
 * first scans the new events, and then pages the messages, leaving out those from before the last reset. The
 * position in both is the cursor that the sidecar stores.
 */

import { setImmediate as breathe } from "node:timers/promises";
import type { Host, Page, PageRequest, SessionRef } from "./host.ts";
import { encode, type Message } from "./message.ts";

/** Small enough that reading and encoding a page holds the event loop for milliseconds. */
const PAGE_BYTES = 512 * 1024;
/** The host refuses to read a larger page, and so an entry of that size. */
const MAX_PAGE_BYTES = 64 * 1024 * 1024;
/** How many events that are no messages may come before an entry that is stepped over. */
const MAX_STEP = 1000;

export interface Feed {
  from: string;
  cursor: string;
  restart: boolean;
  more: boolean;
  conversation: string;
  entries: { id: string; json: string }[];
}

interface Position {
  events?: string;
  messages?: string;
  /** The last reset: its id, its time and the id of the first message after it. */
  reset?: { id: string; time: string; first?: string };
  /** The message cursor is past that reset. */
  begun?: boolean;
}

/** The host has no transcript of the session. */
export class NoTranscript extends Error {}

/** The transcript cannot be read just now, and what the sidecar holds must do. */
export class Unreadable extends Error {}

/** Yields what follows the cursor `start`: at least one feed, and `more` on all but the last. */
export async function* feeds(host: Host, session: SessionRef, start: string): AsyncGenerator<Feed> {
  const at: Position = start ? JSON.parse(start) : {};
  const known = at.reset?.id;
  await scanResets(host, session, at);
  let restart = !start || at.reset?.id !== known;
  if (restart) Object.assign(at, { messages: undefined, begun: false });

  for (let from = start, more = true; more; ) {
    const page = await read(host.readMessages, session, at.messages);
    if (!page) {
      Object.assign(at, { messages: undefined, begun: false });
      restart = true;
      continue;
    }
    const entries: Feed["entries"] = [];
    for (const { entryId, createdAt = "", message } of page.entries) {
      at.begun ||= !at.reset || entryId === at.reset.first || createdAt > at.reset.time;
      if (at.begun) entries.push({ id: entryId, json: encode(message) });
    }
    at.messages = page.cursor;
    more = page.hasMore;
    const cursor = JSON.stringify(at);
    yield { from, cursor, restart, more, conversation: at.reset?.id ?? "", entries };
    from = cursor;
    restart = false;
  }
}

/** Makes a whole conversation of messages that have no entry ids. */
export function feedOf(messages: readonly Message[]): Feed {
  const entries = messages.map((message, i) => ({ id: String(i), json: encode(message) }));
  return { from: "", cursor: "end", restart: true, more: false, conversation: "", entries };
}

async function scanResets(host: Host, session: SessionRef, at: Position): Promise<void> {
  for (;;) {
    const page = await read(host.readEvents, session, at.events);
    at.events = page?.cursor;
    if (!page) {
      at.reset = undefined;
      continue;
    }
    for (const { event } of page.events) {
      if (event.type === "reset") at.reset = { id: event.id ?? "", time: event.timestamp ?? "" };
      else if (event.type === "message" && at.reset) at.reset.first ??= event.id;
    }
    if (!page.hasMore) return;
    await breathe();
  }
}

/** Reads one page, however large its first item. It gives undefined if the cursor no longer holds. */
async function read<Items>(
  source: (request: PageRequest) => Promise<Page<Items>>,
  session: SessionRef,
  cursor: string | undefined,
  maxBytes = PAGE_BYTES,
): Promise<Extract<Page<Items>, { kind: "page" }> | undefined> {
  const page = await source({ ...session, cursor, maxBytes }).catch((error: unknown) => {
    // On a retry, the host hides the turn that our cursor has already entered.
    throw error instanceof Error && error.name === "SessionTranscriptReadFenceError"
      ? new Unreadable(error.message)
      : error;
  });
  if (page.kind === "missing") throw new NoTranscript("the host has no transcript of this session");
  if (page.kind === "reset" && cursor) return undefined;
  if (page.kind !== "page") throw new Unreadable("the host is rebuilding this transcript");
  const { requiredBytes = 0 } = page;
  if (requiredBytes > MAX_PAGE_BYTES) return stepOver(source, session, page.cursor);
  if (requiredBytes > maxBytes) return read(source, session, cursor, requiredBytes);
  return page as Extract<Page<Items>, { kind: "page" }>;
}

/**
 * Reads on after an entry that is too large to read. The host has no call for that, so this counts its cursor up.
 * The host checks each cursor against the transcript, and takes only the one that names the entry.
 */
async function stepOver<Items>(
  source: (request: PageRequest) => Promise<Page<Items>>,
  session: SessionRef,
  cursor: string,
): Promise<Extract<Page<Items>, { kind: "page" }>> {
  const at = JSON.parse(Buffer.from(cursor, "base64url").toString());
  for (let step = 1; step <= MAX_STEP; step++) {
    const next =
      "lastSeq" in at
        ? { lastSeq: at.lastSeq + step }
        : { lastEventSeq: at.lastEventSeq + step, lastMessagePosition: at.lastMessagePosition + 1 };
    const page = await read(source, session, Buffer.from(JSON.stringify({ ...at, ...next })).toString("base64url"));
    if (page) return page;
  }
  throw new Unreadable("the transcript has an entry that is too large to read");
}
