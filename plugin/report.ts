/** Keeps gateway.json, from which doctor learns what happened in the Gateway. */

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { create, fromJsonString, toJsonString } from "@bufbuild/protobuf";
import { replaceFile } from "./files.ts";
import { FallbackSchema, type Report, ReportSchema } from "./gen/compressor/v1/report_pb.ts";
import { Queue } from "./wait.ts";

const WRITE_DELAY_MS = 250;
const RETRY_MS = 5000;
const FALLBACKS_KEPT = 20;
const CAUSE_CHARS = 300;

/** What a process knows of itself and its host. */
export type Identity = Pick<
  Report,
  "hostVersion" | "pluginVersion" | "missing" | "changed" | "timeZone" | "promptHook" | "recallHidden"
>;

export class Reporter {
  readonly #path: string;
  readonly #identity: () => Identity;
  readonly #warn: (message: string) => void;
  readonly #writes = new Queue();
  /** What has happened since the last write that worked. */
  #news: Partial<Report> = {};
  #timer?: NodeJS.Timeout;
  #failing = false;

  constructor(pluginDir: string, identity: () => Identity, warn: (message: string) => void) {
    this.#path = join(pluginDir, "gateway.json");
    this.#identity = identity;
    this.#warn = warn;
  }

  /** Notes a turn's start. A runtime that is not named is taken to be the last one. */
  turnBegan(lastTurn: number, lastRuntime: string): void {
    this.#note(lastRuntime ? { lastTurn, lastRuntime } : { lastTurn });
  }

  assembled(lastAssemble: number): void {
    this.#note({ lastAssemble });
  }

  fellBack(time: number, cause: string): void {
    this.#note({ fallbackCount: 1, fallbacks: [create(FallbackSchema, { time, cause: cause.slice(0, CAUSE_CHARS) })] });
  }

  /** Notes whether a request went through our text transform. */
  transformed(time: number, did: boolean): void {
    this.#note(did ? { lastTransformed: time } : { lastUntransformed: time });
  }

  /** Notes where the sidecar listens, or with "" that none runs. */
  sidecarAt(sidecarAddress: string): void {
    this.#note({ sidecarAddress });
  }

  /** Writes what is pending. It never fails: on a full disk it keeps the news, and tries again until there is room. */
  flush(): Promise<void> {
    return this.#writes.run(async () => {
      const news = this.#news;
      clearTimeout(this.#timer);
      this.#timer = undefined;
      this.#news = {};
      if (Object.keys(news).length === 0) return;
      try {
        await this.#write(news);
        this.#failing = false;
      } catch (error) {
        if (!this.#failing) this.#warn(`cannot write ${this.#path}: ${error}`);
        this.#failing = true;
        this.#news = merge(news, this.#news);
        this.#timer ??= setTimeout(() => this.flush(), RETRY_MS).unref();
      }
    });
  }

  #note(news: Partial<Report>): void {
    this.#news = merge(this.#news, news);
    this.#timer ??= setTimeout(() => this.flush(), WRITE_DELAY_MS).unref();
  }

  async #write(news: Partial<Report>): Promise<void> {
    const old = await readFile(this.#path, "utf8")
      .then((json) => fromJsonString(ReportSchema, json, { ignoreUnknownFields: true }))
      .catch(() => ({}));
    const report = Object.assign(create(ReportSchema), merge(old, news), this.#identity());
    await replaceFile(this.#path, toJsonString(ReportSchema, report));
  }
}

/** Fallbacks add up. Of everything else, the newer value holds. */
function merge(older: Partial<Report>, newer: Partial<Report>): Partial<Report> {
  return {
    ...older,
    ...newer,
    fallbackCount: (older.fallbackCount ?? 0) + (newer.fallbackCount ?? 0),
    fallbacks: [...(older.fallbacks ?? []), ...(newer.fallbacks ?? [])].slice(-FALLBACKS_KEPT),
  };
}
