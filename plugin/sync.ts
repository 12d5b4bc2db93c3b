/** Keeps the sidecar's copy of one session level with the host's transcript. */

import { setImmediate as breathe } from "node:timers/promises";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Host, SessionRef } from "./host.ts";
import type { Caller } from "./sidecar.ts";
import { type Feed, feeds, Unreadable } from "./transcript.ts";

/** An Ingest may have to open a long session first, and no turn waits for it. */
const INGEST_DEADLINE_MS = 60_000;

/** A session as the sidecar names it. */
export interface Session {
  agentId: string;
  id: string;
  key: string;
  ephemeral: boolean;
}

/** Runs jobs one at a time, in order. */
export class Queue {
  #last: Promise<unknown> = Promise.resolve();

  run<T>(job: () => Promise<T>): Promise<T> {
    const result = this.#last.then(job);
    this.#last = result.catch(() => {});
    return result;
  }
}

export class Sync {
  readonly #host: Host;
  readonly #sidecar: Caller;
  readonly #session: Session;
  readonly #ref: SessionRef;
  readonly #queue = new Queue();
  #cursor?: string;

  constructor(host: Host, sidecar: Caller, session: Session) {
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
    const send = (): Promise<unknown> =>
      this.#sidecar.call((service, options) => service.delete({ session: this.#session }, options));
    return this.hold(async () => {
      this.#cursor = undefined;
      await send().catch(send); // The host asks only once, and the first call may find the sidecar dead.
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
    const request = { session: this.#session, feed };
    const answer = await this.#sidecar.call((service, options) => service.ingest(request, options), INGEST_DEADLINE_MS);
    return answer.cursor;
  }
}
