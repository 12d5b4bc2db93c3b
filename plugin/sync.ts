/** Keeps the sidecar's copy of one session level with the host's transcript. */

import { setImmediate as breathe } from "node:timers/promises";
import { Code, ConnectError } from "@connectrpc/connect";
import type { SessionRef } from "./calls.ts";
import type { Host } from "./host.ts";
import type { Caller } from "./sidecar.ts";
import { type Feed, feeds, Unreadable } from "./transcript.ts";
import { Queue } from "./wait.ts";

/** An Ingest may have to open a long session first, and no turn waits for it. */
const INGEST_DEADLINE_MS = 60_000;
/** A Delete may have to wait for a lock, and then scrubs files. */
const DELETE_DEADLINE_MS = 600_000;

/** Enough to outlast the short turns that can come between a long one and its skill review. */
const ANSWERS_KEPT = 64;

/** A session as the sidecar names it. */
export interface Session {
  agentId: string;
  id: string;
  key: string;
  ephemeral: boolean;
}

export class Sync {
  /** The fingerprints of some of the model's recent answers: the last on each page that was read. */
  recentAnswers: string[] = [];
  readonly #host: Host;
  readonly #sidecar: Caller;
  readonly #session: Session;
  readonly #ref: SessionRef;
  readonly #watch: (feed: Feed) => void;
  readonly #queue = new Queue();
  #cursor?: string;

  /** `watch` is shown each page that is read. */
  constructor(host: Host, sidecar: Caller, session: Session, watch: (feed: Feed) => void) {
    this.#watch = watch;
    this.#host = host;
    this.#sidecar = sidecar;
    this.#session = session;
    this.#ref = { sessionId: session.id, sessionKey: session.key || undefined, agentId: session.agentId };
  }

  /**
   * Sends what is new. The last page goes to `finish`, which must deliver it, so that a warm turn is one call.
   * `finish` gets no page while the transcript is unreadable, and runs again if the sidecar was elsewhere.
   */
  through<T>(finish: (feed?: Feed) => Promise<T>): Promise<T> {
    const send = (): Promise<T> =>
      this.#send(finish).catch((error: unknown) => {
        // The next call is then an Ingest, which has the time to open a long session.
        this.#cursor = undefined;
        throw error;
      });
    return this.hold(() =>
      send().catch((error: unknown) => {
        if (ConnectError.from(error).code !== Code.FailedPrecondition) throw error;
        return send();
      }),
    );
  }

  /** Runs a job after the pages that are on their way, and before any other. */
  hold<T>(job: () => Promise<T>): Promise<T> {
    return this.#queue.run(job);
  }

  /** Sends what is new, if anything is. */
  catchUp(): Promise<void> {
    return this.through((feed) => this.deliver(feed));
  }

  /** Hands a page to the sidecar, unless it says nothing. */
  async deliver(feed?: Feed): Promise<void> {
    if (feed && (feed.restart || feed.cursor !== feed.from)) await this.#ingest(feed);
  }

  /** Removes the session from the sidecar, after any page that is on its way. */
  delete(): Promise<void> {
    return this.hold(async () => {
      this.#cursor = undefined;
      await this.#sidecar.call("delete", { session: this.#session }, DELETE_DEADLINE_MS);
    });
  }

  async #send<T>(finish: (feed?: Feed) => Promise<T>): Promise<T> {
    this.#cursor ??= await this.#ingest();
    let last: Feed | undefined;
    let sending: Promise<void> | undefined;
    try {
      // Each page is read while the sidecar works on the one before.
      for await (const feed of feeds(this.#host, this.#ref, this.#cursor)) {
        await sending;
        if (feed.restart) this.recentAnswers = [];
        if (feed.newestAnswer) this.recentAnswers = [...this.recentAnswers.slice(1 - ANSWERS_KEPT), feed.newestAnswer];
        this.#watch(feed);
        if (!feed.more) {
          last = feed;
          break;
        }
        sending = this.#ingest(feed).then(() => {
          this.#cursor = feed.cursor;
        });
        sending.catch(() => {}); // Awaited after the next read.
        await breathe();
      }
    } catch (error) {
      await sending;
      if (!(error instanceof Unreadable)) throw error;
    }
    const answer = await finish(last);
    if (last) this.#cursor = last.cursor;
    return answer;
  }

  async #ingest(feed?: Feed): Promise<string> {
    return (await this.#sidecar.call("ingest", { session: this.#session, feed }, INGEST_DEADLINE_MS)).cursor;
  }
}
