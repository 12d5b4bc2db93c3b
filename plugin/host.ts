/** All that the engine needs of its host. openclaw/adapter.ts is the real one; benchmarks and tests play their own. */

import type { SessionRef } from "./calls.ts";
import type { Message } from "./message.ts";

export interface PageRequest extends SessionRef {
  cursor?: string;
  maxBytes: number;
}

/** A page of a transcript. `requiredBytes` comes with an empty page whose next item is above `maxBytes`. */
export type Page<Items> =
  | ({ kind: "page"; cursor: string; hasMore: boolean; requiredBytes?: number } & Items)
  | { kind: "reset" }
  | { kind: "missing" }
  | { kind: "unavailable" };

export interface Entry {
  entryId: string;
  createdAt?: string;
  message: Message;
}

export interface Event {
  type?: string;
  id?: string;
  timestamp?: string;
}

/** A way to read transcripts page by page. */
export interface Pages {
  /** Reads the messages on the session's active path, those from before a reset included. */
  readMessages(request: PageRequest): Promise<Page<{ entries: Entry[] }>>;
  /** Reads the session's raw events, which alone show resets. */
  readEvents(request: PageRequest): Promise<Page<{ events: { event: Event }[] }>>;
}

/** What the host knows of the thread that another runtime keeps for a session. */
export interface ThreadFacts {
  /** How often the host has had it compacted. */
  compactions: number;
  /** The name that a CLI backend has given it, or "". */
  cliSession: string;
  /** Its size at the last answer, or 0 if that is not known. */
  tokens: number;
}

/** A part of the host's SDK is gone, or no longer answers as it did. */
export class HostChanged extends Error {}

export interface Host extends Pages {
  /** Reads all of a transcript at once, which is slow, but has no limit on an entry's size. */
  readWhole(session: SessionRef): Promise<{ entries: Entry[]; events: Event[] }>;
  /** Shrinks the host's own view to a summary and the entries from `firstKeptEntryId` on. */
  appendCompaction(target: unknown, summary: string, firstKeptEntryId: string, tokensBefore: number): Promise<void>;
  /** Lists an agent's sessions, or without an agent those of all. */
  listSessions(agentId?: string): SessionRef[];
  threadFacts(session: SessionRef): ThreadFacts;
  /** Gives a value that changes with the host's version, and with the settings from which it makes a runtime's tools. */
  toolSetup(): string;
  /** Gives how long the user has asked the provider to cache prompts: "none", "short" or "long". */
  cacheRetention(agentId: string, model: string): string;
  /** Gives the memory instructions, which the host leaves out for any engine but its own. */
  memorySection(params: { sessionKey?: string; availableTools?: Set<string>; citationsMode?: string }): string;
  /** Gives the workspace in which a session's daily notes are wanted, if any. */
  notesFolder(agentId: string, sessionKey: string): string | undefined;
  /** Reports whether an edit within a turn voids a model's later thinking, or its provider clears results anyway. */
  editsAreCostly(model: string): boolean;
  isIncognito(sessionKey: string): boolean;
  now(): number;
  timeZone(): string;
  warn(message: string): void;
}
