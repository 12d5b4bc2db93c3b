/** Waiting for work: in order, and no longer than a turn can afford. */

/** How long a turn waits for something that it can do without. */
export const SHORT_WAIT_MS = 1200;
/** The longest that a turn waits for the sidecar. The call goes on, so a slow sidecar catches up. */
export const LONG_WAIT_MS = 3000;
/** The longest that a page or a command may take, as long as the sidecar shows that it is at work. */
export const PERSON_WAIT_MS = 60_000;

const TICK_MS = 100;

/**
 * Waits for `work`, but gives undefined after `ms` and lets it run on. It counts ticks, so that time in which
 * the Gateway itself holds the event loop is not held against the sidecar.
 */
export function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    let ticks = ms / TICK_MS;
    const timer = setInterval(() => {
      if (--ticks > 0) return;
      clearInterval(timer);
      resolve(undefined);
    }, TICK_MS);
    work.then(resolve, reject).finally(() => clearInterval(timer));
  });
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
