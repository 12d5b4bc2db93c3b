/** All that the engine needs of its host. openclaw.ts is the real one; benchmarks and tests play their own. */

import type { Message } from "./message.ts";

export interface SessionRef {
  sessionId: string;
  sessionKey?: string;
  agentId?: string;
}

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

export interface Entries {
  entries: { entryId: string; createdAt?: string; message: Message }[];
}

export interface Events {
  events: { event: { type?: string; id?: string; timestamp?: string } }[];
}

export interface Host {
  /** Reads the messages on the session's active path, those from before a reset included. */
  readMessages(request: PageRequest): Promise<Page<Entries>>;
  /** Reads the session's raw events, which alone show resets. */
  readEvents(request: PageRequest): Promise<Page<Events>>;
  /** Shrinks the host's own view to a summary and the entries from `firstKeptEntryId` on. */
  appendCompaction(target: unknown, summary: string, firstKeptEntryId: string, tokensBefore: number): Promise<void>;
  /** Gives the memory instructions, which the host leaves out for any engine but its own. */
  memorySection(params: { sessionKey?: string; availableTools?: Set<string>; citationsMode?: string }): string;
  /** Gives the workspace in which a session's daily notes are wanted, if any. */
  notesFolder(agentId: string, sessionKey: string): string | undefined;
  isIncognito(sessionKey: string): boolean;
  now(): number;
  timeZone(): string;
  warn(message: string): void;
}
