/**
 * Deletes the sessions that the host no longer has. It names a deleted session only once, when the sidecar may be
 * down or busy, and it prunes old sessions without a word. So the two lists are also compared from time to time.
 */

import type { Host } from "./host.ts";
import type { Caller } from "./sidecar.ts";
import type { Session } from "./sync.ts";

const CHECK_EVERY_MS = 5000;
/** The wait after the Gateway's start, and after a failure. */
const SOON_MS = 60_000;
const COMPARE_EVERY_MS = 3_600_000;

export class Pruner {
  readonly #host: Host;
  readonly #sidecar: Caller;
  readonly #erase: (session: Session) => Promise<void>;
  /** The sessions that are still to be deleted, by id. */
  readonly #doomed = new Map<string, Session>();
  #timer?: NodeJS.Timeout;
  #due = Infinity;

  /** `erase` removes all that is held of one session. */
  constructor(host: Host, sidecar: Caller, erase: (session: Session) => Promise<void>) {
    this.#host = host;
    this.#sidecar = sidecar;
    this.#erase = erase;
  }

  /** Prunes in the background until `stop`. It goes by the clock, as timers stand still while the machine sleeps. */
  start(): void {
    this.#due = this.#host.now() + SOON_MS;
    this.#timer ??= setInterval(() => this.#host.now() >= this.#due && this.prune(), CHECK_EVERY_MS).unref();
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  /** Deletes a session now, or else as soon as that works. It never fails. */
  async delete(session: Session): Promise<void> {
    this.#doomed.set(session.id, session);
    try {
      await this.#erase(session);
      this.#doomed.delete(session.id);
    } catch (error) {
      this.#retrySoon(`cannot delete a session yet: ${error}`);
    }
  }

  /** Deletes all that is due. It never fails. */
  async prune(): Promise<void> {
    this.#due = this.#host.now() + COMPARE_EVERY_MS;
    for (const session of [...this.#doomed.values()]) await this.delete(session);
    try {
      const { sessions } = await this.#sidecar.call("sessions", {});
      for (const [agentId, ours] of Map.groupBy(sessions, ({ agentId }) => agentId)) {
        for (const session of await this.#gone(agentId, ours)) await this.delete(session);
      }
    } catch (error) {
      this.#retrySoon(`cannot compare the stored sessions with the host's: ${error}`);
    }
  }

  /** Gives those of an agent's sessions of which the host has neither an entry nor a transcript. */
  async #gone(agentId: string, ours: Session[]): Promise<Session[]> {
    const listed = new Set(this.#host.listSessions(agentId).map(({ sessionId }) => sessionId));
    // A host that knows none of them may have lost its own store, or be another than the one that they came from.
    if (!ours.some(({ id }) => listed.has(id))) return [];
    const gone: Session[] = [];
    for (const session of ours.filter(({ id }) => !listed.has(id))) {
      const request = { agentId, sessionId: session.id, sessionKey: session.key || undefined, maxBytes: 1 };
      const page = await this.#host.readEvents(request).catch(() => undefined);
      if (page?.kind === "missing") gone.push(session);
    }
    return gone;
  }

  #retrySoon(problem: string): void {
    this.#host.warn(problem);
    this.#due = Math.min(this.#due, this.#host.now() + SOON_MS);
  }
}
