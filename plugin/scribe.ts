/** Makes the model calls that model-written notes need. The binary decides on each, and reads its answer. */

import { AsyncLocalStorage } from "node:async_hooks";
import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { create, fromJsonString, toJsonString } from "@bufbuild/protobuf";
import { type Job, type JobResult, JobResultSchema, JobSchema } from "./gen/compressor/v1/notes_pb.ts";
import type { Host } from "./host.ts";
import type { Llm } from "./openclaw/api.ts";
import type { Caller } from "./sidecar.ts";
import type { Session } from "./sync.ts";

/** A step may wait behind a long backlog. */
const STEP_DEADLINE_MS = 600_000;
/** Opens a line of a command's output that is a job. */
const JOB_MARK = "\x1e";

/** Runs a job. It never throws: a failure is a result. */
export type Model = (job: Job, signal?: AbortSignal) => Promise<JobResult>;

export function modelOf(llm: Llm): Model {
  return async ({ ticket, agentId, model, system, prompt, maxTokens, timeoutMs }, signal) => {
    try {
      const { text, usage } = await llm.complete({
        messages: [{ role: "user", content: prompt }],
        systemPrompt: system,
        maxTokens,
        purpose: "compressor notes",
        // The direct mode turns a provider's error into an empty answer, without its status.
        execution: { mode: "isolated-agent-runtime", timeoutMs },
        model: model || undefined,
        agentId,
        signal,
      });
      const inputTokens = (usage.inputTokens ?? 0) + (usage.cacheReadTokens ?? 0) + (usage.cacheWriteTokens ?? 0);
      const { outputTokens, costUsd: dollars } = usage;
      return create(JobResultSchema, { ticket, text: text.toWellFormed(), inputTokens, outputTokens, dollars });
    } catch (error) {
      const { message, status, retryAfterMs } = rootCause(error);
      return create(JobResultSchema, { ticket, error: message || String(error), status, retryAfterMs });
    }
  };
}

interface Failure {
  message?: string;
  status?: number;
  retryAfterMs?: number;
  cause?: unknown;
}

/** The host wraps the provider's failure in two errors of its own. */
function rootCause(error: unknown): Failure {
  const failure: Failure = Object(error);
  return failure.cause && !failure.status ? rootCause(failure.cause) : failure;
}

/** Runs a command, answers each job that it prints, passes its other lines on, and gives its exit status. */
export async function runWithModel(
  model: Model,
  binary: string,
  args: string[],
  env: NodeJS.ProcessEnv,
): Promise<number> {
  const child = spawn(binary, args, { env, stdio: ["pipe", "pipe", "inherit"] });
  const [[status]] = await Promise.all([once(child, "close"), lend(model, child.stdout, child.stdin)]);
  return status ?? 1;
}

async function lend(model: Model, output: Readable, input: Writable): Promise<void> {
  input.on("error", () => {}); // A command that stops reading says why itself.
  let rest = "";
  for await (const chunk of output.setEncoding("utf8")) {
    const lines = `${rest}${chunk}`.split("\n"); // Readline would also split at a U+2028 within a job.
    rest = lines.pop() ?? "";
    for (const line of lines) {
      if (!line.startsWith(JOB_MARK)) process.stdout.write(`${line}\n`);
      else input.write(`${toJsonString(JobResultSchema, await model(fromJsonString(JobSchema, line.slice(1))))}\n`);
    }
  }
}

/** Works off each session's jobs in the background. */
export class Scribe {
  readonly #host: Host;
  readonly #sidecar: Caller;
  readonly #model: Model;
  readonly #working = new Set<string>();
  readonly #stop = new AbortController();
  /** The host ties a model call to the turn in whose context it starts, and refuses it once that is over. */
  readonly #outsideTurn = AsyncLocalStorage.snapshot();

  constructor(host: Host, sidecar: Caller, model: Model) {
    this.#host = host;
    this.#sidecar = sidecar;
    this.#model = model;
  }

  /** Looks for work after a session's turn. It returns at once, and never fails. */
  wake(session: Session): void {
    if (session.ephemeral || this.#working.has(session.id)) return;
    this.#working.add(session.id);
    this.#outsideTurn(() => this.#work(session))
      .catch((error) => this.#stop.signal.aborted || this.#host.warn(`cannot write notes: ${error}`))
      .finally(() => this.#working.delete(session.id));
  }

  /** Abandons the calls under way. Their work is still due at each session's next turn. */
  close(): void {
    this.#stop.abort();
  }

  async #work(session: Session): Promise<void> {
    const { signal } = this.#stop;
    for (let result: JobResult | undefined; !signal.aborted; ) {
      const request = { session, result, host: { now: this.#host.now(), timeZone: this.#host.timeZone() } };
      const { job, waitMs } = await this.#sidecar.call("step", request, STEP_DEADLINE_MS);
      if (!job && !waitMs) return;
      result = await (job ? this.#model(job, signal) : sleep(waitMs, undefined, { signal, ref: false }));
    }
  }
}
