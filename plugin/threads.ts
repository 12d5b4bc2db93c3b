/**
 * What we know of the threads that other runtimes keep, such as Codex and Claude Code. A thread outlasts the Gateway,
 * so each record is a file in the plugin's folder. It holds none of the session's words.
 */

import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { RunEvent } from "./calls.ts";
import { replaceFile } from "./files.ts";
import type { Host } from "./host.ts";
import { Queue } from "./wait.ts";

const CODEX_STREAM = "codex_app_server.lifecycle";
/** The streams of the host's events that tell what becomes of a thread. */
export const THREAD_STREAMS = ["lifecycle", "compaction", CODEX_STREAM];

const RECORDS_KEPT = 512;

export interface Thread {
  /** When the runtime last compacted it or began a new one. */
  compactedAt?: number;
  /** The host's count of compactions, and the CLI backend's name for the thread, when we last looked. */
  compactions?: number;
  cliSession?: string;

  /** The sidecar's record of the reminders that the thread has. */
  given?: string;
  /** What `given` becomes if a run ends well. */
  offered?: { runId: string; given: string };

  /** Codex's name for the thread. */
  codexId?: string;
  /** The tools and limits that it runs with. If they change, the host begins a new thread. */
  setup?: string;
  /** A thread was begun that we did not foresee, so it got no history. */
  lacksHistory?: boolean;
  /** What `assemble` did for the turn that is starting. */
  assembled?: { setup: string; gaveHistory: boolean };
}

export class Threads {
  readonly #folder: string;
  readonly #host: Host;
  /** By session key, which is all that the host's events name. */
  readonly #records = new Map<string, Thread>();
  readonly #writes = new Queue();

  constructor(pluginDir: string, host: Host) {
    this.#folder = join(pluginDir, "threads");
    this.#host = host;
  }

  /** Gives a session's record, for the caller to change. The next event that bears on it saves it. */
  of(sessionKey: string): Thread {
    const thread = this.#records.get(sessionKey) ?? this.#read(sessionKey);
    this.#records.delete(sessionKey);
    this.#records.set(sessionKey, thread);
    const [oldest = ""] = this.#records.keys();
    if (this.#records.size > RECORDS_KEPT) this.#records.delete(oldest);
    return thread;
  }

  /** Follows an event. It does so at once, as the host may build a prompt right after. */
  observe({ stream, data, ts, runId, sessionKey }: RunEvent): void {
    if (!sessionKey) return;
    if (stream === CODEX_STREAM && data.phase === "thread_ready") {
      const thread = this.of(sessionKey);
      const { assembled } = thread;
      if (data.action === "started") {
        thread.compactedAt = ts;
        thread.lacksHistory ||= assembled?.gaveHistory === false;
      } else {
        thread.lacksHistory = false;
      }
      Object.assign(thread, { codexId: data.threadId, setup: assembled?.setup, assembled: undefined });
    } else if (stream === "compaction" && data.phase === "end" && data.backend && data.completed !== false) {
      this.of(sessionKey).compactedAt = ts;
    } else if (stream === "lifecycle" && data.phase === "end") {
      const thread = this.#records.get(sessionKey);
      if (thread?.offered?.runId !== runId) return;
      Object.assign(thread, { given: thread.offered.given, offered: undefined });
    } else {
      return;
    }
    this.#save(sessionKey);
  }

  remove(sessionKey: string): Promise<void> {
    this.#records.delete(sessionKey);
    return this.#writes.run(() => rm(this.#path(sessionKey), { force: true }));
  }

  /** Waits until every record is written. */
  flush(): Promise<void> {
    return this.#writes.run(async () => {});
  }

  #read(sessionKey: string): Thread {
    try {
      return Object(JSON.parse(readFileSync(this.#path(sessionKey), "utf8")));
    } catch {
      return {}; // A thread of which nothing is known is given everything again.
    }
  }

  #save(sessionKey: string): void {
    if (this.#host.isIncognito(sessionKey)) return;
    const path = this.#path(sessionKey);
    const json = JSON.stringify(this.of(sessionKey));
    this.#writes.run(() => replaceFile(path, json)).catch((error) => this.#host.warn(`cannot write ${path}: ${error}`));
  }

  #path(sessionKey: string): string {
    return join(this.#folder, `${hash("sha256", sessionKey).slice(0, 32)}.json`);
  }
}
