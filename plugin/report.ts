/** Keeps gateway.json, from which doctor learns what happened in the Gateway. */

import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { create, fromJsonString, toJsonString } from "@bufbuild/protobuf";
import { FallbackSchema, type Report, ReportSchema } from "./gen/compressor/v1/report_pb.ts";
import { Queue } from "./sync.ts";

const WRITE_DELAY_MS = 250;
const FALLBACKS_KEPT = 20;
const CAUSE_CHARS = 300;

/** What a process knows of itself. */
export type Identity = Pick<Report, "hostVersion" | "pluginVersion" | "missing">;

export class Reporter {
  readonly #path: string;
  readonly #identity: () => Identity;
  readonly #warn: (message: string) => void;
  readonly #writes = new Queue();
  #changes: ((report: Report) => void)[] = [];

  constructor(stateDir: string, identity: () => Identity, warn: (message: string) => void) {
    this.#path = join(stateDir, "gateway.json");
    this.#identity = identity;
    this.#warn = warn;
  }

  /** Notes a turn's start. A runtime that is not named is taken to be the last one. */
  turnBegan(lastTurn: number, lastRuntime: string): void {
    this.#note((report) => Object.assign(report, { lastTurn, lastRuntime: lastRuntime || report.lastRuntime }));
  }

  assembled(lastAssemble: number): void {
    this.#note((report) => Object.assign(report, { lastAssemble }));
  }

  fellBack(time: number, cause: string): void {
    const fallback = create(FallbackSchema, { time, cause: cause.slice(0, CAUSE_CHARS) });
    this.#note((report) => {
      report.fallbackCount++;
      report.fallbacks = [...report.fallbacks, fallback].slice(-FALLBACKS_KEPT);
    });
  }

  /** Writes what is pending. It never fails. */
  flush(): Promise<void> {
    return this.#writes.run(() => this.#write()).catch((error) => this.#warn(`cannot write ${this.#path}: ${error}`));
  }

  #note(change: (report: Report) => void): void {
    if (this.#changes.push(change) === 1) setTimeout(() => this.flush(), WRITE_DELAY_MS).unref();
  }

  async #write(): Promise<void> {
    const changes = this.#changes.splice(0);
    if (changes.length === 0) return;
    const report = await readFile(this.#path, "utf8")
      .then((json) => fromJsonString(ReportSchema, json, { ignoreUnknownFields: true }))
      .catch(() => create(ReportSchema));
    Object.assign(report, this.#identity());
    for (const change of changes) change(report);
    const draft = `${this.#path}.${process.pid}`;
    await mkdir(dirname(this.#path), { recursive: true, mode: 0o700 });
    await writeFile(draft, toJsonString(ReportSchema, report), { mode: 0o600 });
    await rename(draft, this.#path);
  }
}
