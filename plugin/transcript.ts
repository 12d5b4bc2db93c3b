/**
 * Reads a session's current conversation from the host, as feeds.
 *
 * The host's message feed runs straight across a reset (/new), which shows only among the raw events. So a read
 * first scans the new events, and then pages the messages, leaving out those from before the last reset. The
 * position in both is the cursor that the sidecar stores.
 */

import { setImmediate as breathe } from "node:timers/promises";
import type { SessionRef } from "./calls.ts";
import type { Host, Page, PageRequest, Pages } from "./host.ts";
import { encode, fingerprint, type Message } from "./message.ts";

/** Small enough that reading and encoding a page holds the event loop for milliseconds. */
const PAGE_BYTES = 512 * 1024;
/** The host refuses to read a larger page, and so an entry of that size. */
const MAX_PAGE_BYTES = 64 * 1024 * 1024;
/** How many messages make a page of a transcript that was read whole. */
const PAGE_MESSAGES = 50;

export interface Feed {
  from: string;
  cursor: string;
  restart: boolean;
  more: boolean;
  conversation: string;
  entries: { id: string; json: string }[];
  /** The fingerprint of the model's last answer among the entries, if they have one. */
  newestAnswer?: string;
}

interface Position {
  events?: string;
  messages?: string;
  /** The last reset: its id, its time and the id of the first message after it. */
  reset?: { id: string; time: string; first?: string };
  /** The message cursor is past that reset. */
  begun?: boolean;
  /** The transcript has an entry that fits no page, so it is read whole, and the cursors are our own. */
  whole?: boolean;
}

/** The host has no transcript of the session. */
export class NoTranscript extends Error {}

/** The transcript cannot be read just now, and what the sidecar holds must do. */
export class Unreadable extends Error {}

/** The next entry is larger than any page that the host will read. */
class Oversized extends Error {}

/** Yields what follows the cursor `start`: at least one feed, and `more` on all but the last. */
export async function* feeds(host: Host, session: SessionRef, start: string): AsyncGenerator<Feed> {
  const at: Position = start ? JSON.parse(start) : {};
  try {
    if (!at.whole) return yield* feedsFrom(host, session, start, at);
  } catch (error) {
    if (!(error instanceof Oversized)) throw error;
  }
  const pages = await pagesOfWhole(host, session);
  yield* at.whole ? feedsFrom(pages, session, start, at) : feedsFrom(pages, session, "", { whole: true });
}

async function* feedsFrom(pages: Pages, session: SessionRef, start: string, at: Position): AsyncGenerator<Feed> {
  const known = at.reset?.id;
  await scanResets(pages, session, at);
  let restart = !start || at.reset?.id !== known;
  if (restart) Object.assign(at, { messages: undefined, begun: false });

  for (let from = start, more = true; more; ) {
    const page = await read(pages.readMessages, session, at.messages);
    if (!page) {
      Object.assign(at, { messages: undefined, begun: false });
      restart = true;
      continue;
    }
    const entries: Feed["entries"] = [];
    let answer: Message | undefined;
    for (const { entryId, createdAt = "", message } of page.entries) {
      at.begun ||= !at.reset || entryId === at.reset.first || createdAt > at.reset.time;
      if (!at.begun) continue;
      entries.push({ id: entryId, json: encode(message) });
      // The host's own replies to commands are not in every view of the session.
      if (message.role === "assistant" && message.provider !== "openclaw") answer = message;
    }
    at.messages = page.cursor;
    more = page.hasMore;
    const cursor = JSON.stringify(at);
    const newestAnswer = answer && fingerprint(answer);
    yield { from, cursor, restart, more, conversation: at.reset?.id ?? "", entries, newestAnswer };
    from = cursor;
    restart = false;
  }
}

/** Makes a whole conversation of messages that have no entry ids. */
export function feedOf(messages: readonly Message[]): Feed {
  const entries = messages.map((message, i) => ({ id: String(i), json: encode(message) }));
  return { from: "", cursor: "end", restart: true, more: false, conversation: "", entries };
}

async function scanResets(pages: Pages, session: SessionRef, at: Position): Promise<void> {
  for (;;) {
    const page = await read(pages.readEvents, session, at.events);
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
  if (requiredBytes > MAX_PAGE_BYTES) throw new Oversized();
  if (requiredBytes > maxBytes) return read(source, session, cursor, requiredBytes);
  return page as Extract<Page<Items>, { kind: "page" }>;
}

/** Reads a transcript whole, and serves it in pages. A cursor is the id of the last item that was served. */
async function pagesOfWhole(host: Host, session: SessionRef): Promise<Pages> {
  const { entries, events } = await host.readWhole(session);
  function pageOf<Item>(items: Item[], idOf: (item: Item) => string | undefined, size: number, cursor = "") {
    const from = cursor ? items.findLastIndex((item) => idOf(item) === cursor) + 1 : 0;
    const page = items.slice(from, from + size);
    const last = page.at(-1);
    const kind = cursor && from === 0 ? "reset" : "page";
    return { kind, cursor: (last && idOf(last)) ?? cursor, hasMore: from + size < items.length, page } as const;
  }
  return {
    async readMessages({ cursor }) {
      const { page, ...rest } = pageOf(entries, ({ entryId }) => entryId, PAGE_MESSAGES, cursor);
      return { ...rest, entries: page };
    },
    async readEvents({ cursor }) {
      const { page, ...rest } = pageOf(events, ({ id }) => id, events.length, cursor);
      return { ...rest, events: page.map((event) => ({ event })) };
    },
  };
}
