/** Starts the sidecar on first use, and replaces it when it dies or freezes. */

import { type ChildProcess, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { rm, rmdir } from "node:fs/promises";
import { connect, type Socket } from "node:net";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import { type Client, Code, ConnectError, createClient } from "@connectrpc/connect";
import { createGrpcTransport, Http2SessionManager } from "@connectrpc/connect-node";
import { CompressorService } from "./gen/compressor/v1/compressor_pb.ts";
import { ConsoleService } from "./gen/compressor/v1/console_pb.ts";
import { NotesService } from "./gen/compressor/v1/notes_pb.ts";
import { LONG_WAIT_MS, within } from "./wait.ts";

const DEADLINE_MS = 8000;
/** A sidecar that still answers pings is stuck all the same if this many calls in a row miss their deadlines. */
const MAX_MISSED = 5;
const FIRST_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 30_000;
/** Only names the HTTP/2 authority: the connection goes to the socket. */
const BASE_URL = "http://localhost";

type Service = Client<typeof CompressorService> & Client<typeof ConsoleService> & Client<typeof NotesService>;

type Method = keyof Service;
type Request<M extends Method> = Parameters<Service[M]>[0];
type Response<M extends Method> = Awaited<ReturnType<Service[M]>>;

/** The way to the sidecar. */
export interface Caller {
  call<M extends Method>(method: M, request: Request<M>, deadlineMs?: number): Promise<Response<M>>;
  /** Lets the sidecar finish its calls and waits for its end. A later call starts another. */
  close(): Promise<void>;
}

interface Running {
  child: ChildProcess;
  service: Promise<Service>;
  ended: Promise<void>;
  /** The calls that have missed their deadlines since the last answer. */
  missed: number;
}

export class Sidecar implements Caller {
  readonly #binary: () => Promise<string>;
  readonly #env: NodeJS.ProcessEnv;
  readonly #log: (line: string) => void;
  readonly #announce: (address: string) => void;
  #running?: Running;
  /** Sidecars lost since the last answer. The first is replaced at once. */
  #failures = 0;
  #notBefore = 0;
  #cause = "";

  /** `binary` is a path, or finds one before each start. `announce` hears where a sidecar listens, and "" at its end. */
  constructor(
    binary: string | (() => Promise<string>),
    env: NodeJS.ProcessEnv,
    log: (line: string) => void,
    announce: (address: string) => void = () => {},
  ) {
    this.#binary = typeof binary === "string" ? async () => binary : binary;
    this.#env = env;
    this.#log = log;
    this.#announce = announce;
  }

  async call<M extends Method>(method: M, request: Request<M>, deadlineMs = DEADLINE_MS): Promise<Response<M>> {
    if (!this.#running) {
      const binary = await this.#binary();
      this.#running ??= this.#start(binary);
    }
    const running = this.#running;
    const service = await running.service;
    // A call with a long deadline must not hide a frozen sidecar for as long.
    const watch = setInterval(async () => {
      if (!(await answersPing(service))) this.#lose(running.child, "it is frozen");
    }, DEADLINE_MS + 1000).unref();
    try {
      const answer = await Reflect.apply(service[method], service, [request, { timeoutMs: deadlineMs }]);
      running.missed = 0;
      this.#failures = 0;
      return answer;
    } catch (error) {
      const { code, message } = ConnectError.from(error);
      if (code === Code.Unavailable) this.#lose(running.child, message);
      // One slow call is no reason to take the sidecar from every other session.
      if (code === Code.DeadlineExceeded && (++running.missed >= MAX_MISSED || !(await answersPing(service)))) {
        this.#lose(running.child, `it is frozen: ${message}`);
      }
      throw error;
    } finally {
      clearInterval(watch);
    }
  }

  async close(): Promise<void> {
    const running = this.#running;
    if (!running) return;
    this.#running = undefined;
    this.#announce("");
    running.child.stdin?.end();
    const timer = setTimeout(() => running.child.kill("SIGKILL"), DEADLINE_MS);
    await running.ended;
    clearTimeout(timer);
  }

  #start(binary: string): Running {
    if (performance.now() < this.#notBefore) throw new Error(`the sidecar is down: ${this.#cause}`);
    const token = randomBytes(32).toString("hex");
    // Stdin stays open for as long as we live: its end tells the sidecar to go.
    const child = spawn(binary, ["serve"], {
      env: { ...this.#env, COMPRESSOR_PLUGIN: "context-engine", COMPRESSOR_TOKEN: token },
      windowsHide: true,
    });
    child.stdin.on("error", () => {}); // The exit says more than a broken pipe.
    child.unref();
    for (const pipe of [child.stdin, child.stdout, child.stderr]) (pipe as Socket).unref();

    let lastWords = "";
    createInterface(child.stderr).on("line", (line) => {
      lastWords = line;
      this.#log(line);
    });
    const gone = new Promise<string>((resolve) => {
      child.on("error", (error) => resolve(error.message));
      child.on("close", (status, signal) => resolve(signal ?? `exit status ${status} ${lastWords}`.trim()));
    });

    const timer = setTimeout(() => this.#lose(child, "no handshake"), DEADLINE_MS);
    let release = async (): Promise<void> => {};
    const service = new Promise<Service>((resolve, reject) => {
      void gone.then((cause) => reject(new Error(`the sidecar did not start: ${cause}`)));
      createInterface(child.stdout).once("line", (line) => {
        // On Windows, go-plugin listens on a loopback port.
        const [, socket, port] = /^1\|1\|(?:unix\|(.+)|tcp\|127\.0\.0\.1:(\d+))\|grpc\|/.exec(line) ?? [];
        if (!socket && !port) return this.#lose(child, `unknown handshake: ${line}`);
        const createConnection = (): Socket =>
          socket ? connect(socket) : connect({ host: "127.0.0.1", port: Number(port), noDelay: true });
        const sessionManager = new Http2SessionManager(BASE_URL, {}, { createConnection });
        release = async () => {
          sessionManager.abort();
          if (!socket) return;
          // A killed sidecar leaves its socket behind.
          await rm(socket, { force: true });
          await rmdir(dirname(socket));
        };
        this.#announce(socket ? `unix:${socket}` : `127.0.0.1:${port}`);
        resolve(dial(sessionManager, token));
      });
    }).finally(() => clearTimeout(timer));

    const ended = gone.then(async (cause) => {
      this.#lose(child, cause);
      await release().catch(() => {});
    });
    return { child, service, ended, missed: 0 };
  }

  #lose(child: ChildProcess, cause: string): void {
    if (this.#running?.child !== child) return;
    this.#running = undefined;
    this.#announce("");
    child.kill("SIGKILL");
    const backoff = this.#failures && Math.min(FIRST_BACKOFF_MS * 2 ** (this.#failures - 1), MAX_BACKOFF_MS);
    this.#failures++;
    this.#notBefore = performance.now() + backoff;
    this.#cause = cause;
    this.#log(`lost the sidecar: ${cause}`);
  }
}

async function answersPing(service: Service): Promise<boolean> {
  return (await within(LONG_WAIT_MS, service.ping({})).catch(() => undefined)) !== undefined;
}

function dial(sessionManager: Http2SessionManager, token: string): Service {
  const transport = createGrpcTransport({
    baseUrl: BASE_URL,
    sessionManager,
    acceptCompression: [],
    interceptors: [
      (next) => (request) => {
        request.header.set("compressor-token", token);
        return next(request);
      },
    ],
  });
  return {
    ...createClient(CompressorService, transport),
    ...createClient(ConsoleService, transport),
    ...createClient(NotesService, transport),
  };
}
