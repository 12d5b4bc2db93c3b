/**
 * Keeps forgotten text out of answers that are made without the sidecar, which alone knows what that text is.
 * The command `forget` leaves a time in a file for this: anything up to then may hold such text.
 */

import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { isAbsent } from "./files.ts";
import { inFeed, type Message } from "./message.ts";

/** Some file systems round a file's time down by this much. */
const FILE_CLOCK_MS = 2000;

export interface Forgotten {
  /** Messages stamped up to this time may hold forgotten text. */
  until: number;
  /** So may plans that were asked for up to this time. */
  writtenAt: number;
}

/** Gives undefined if nothing was ever forgotten. A file that cannot be read puts everything in doubt. */
export async function readForgotten(pluginDir: string): Promise<Forgotten | undefined> {
  try {
    // The sidecar names its state folder here when it starts.
    const path = join(await readFile(join(pluginDir, "state-dir"), "utf8"), "forgotten");
    const text = (await readFile(path, "utf8")).trim();
    const writtenAt = (await stat(path)).mtimeMs + FILE_CLOCK_MS;
    return { until: /^\d+$/.test(text) ? Number(text) : writtenAt, writtenAt };
  } catch (error) {
    return isAbsent(error) ? undefined : { until: Infinity, writtenAt: Infinity };
  }
}

/** Gives the messages that cannot hold forgotten text. */
export function afterForgetting(messages: readonly Message[], { until }: Forgotten): Message[] {
  const isOld = ({ timestamp }: Message): boolean => !(Number(timestamp) > until);
  const last = messages.findLastIndex((message) => isOld(message) && (inFeed(message) || message.timestamp));
  const kept = messages.slice(last + 1).filter((message) => message.role !== "compactionSummary");
  // The host merges a user's messages under the later one's time, so the first of these may carry an old one.
  if (kept[0]?.role === "user" && Array.isArray(kept[0].content) && kept[0].content.length > 1) kept.shift();
  const summaries = messages.filter((message) => message.role === "compactionSummary" && !isOld(message));
  return [...summaries, ...kept];
}
