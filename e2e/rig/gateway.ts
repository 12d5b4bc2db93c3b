// A real OpenClaw Gateway with throwaway state, wired to a scripted provider. Any number can run at once.
//
// OPENCLAW_DIR names the installed openclaw package; the Makefile sets it. E2E_KEEP=1 keeps each Gateway's folder,
// with its logs and the provider's requests.
import { type ChildProcess, execFile, execFileSync, spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { closeSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "./client.ts";
import { hostConfig, hostEnv } from "./config.ts";
import { Provider, type Reply, type Request } from "./provider.ts";
import type { Api } from "./request.ts";

const PACKAGE = resolve(import.meta.dirname, "../../build/compressor.tgz");
const BINARY = resolve(import.meta.dirname, "../../bin/compressor");
const TIMEOUT_MS = 600_000;
/** How long a condition may take to come true in a running Gateway. */
const PATIENCE_MS = 180_000;

export interface Turn {
  answer: string;
  /** What the provider got during the turn. */
  requests: Request[];
}

/** The request that a turn's answer came from. */
export function lastRequest({ requests }: Turn): Request {
  const request = requests.findLast(({ side }) => !side);
  if (!request) throw new Error("the turn made no request");
  return request;
}

export interface Output {
  status: number;
  stdout: string;
  stderr: string;
}

/** One of doctor's findings. */
export interface Finding {
  check: string;
  status: string;
  detail: string;
  remedy?: string;
}

export class Gateway {
  readonly dir: string = mkdtempSync(join(tmpdir(), "e2e-"));
  readonly workspace: string = join(this.dir, "workspace");
  readonly configFile: string = join(this.dir, "state", "openclaw.json");
  /** The plugin's default stateDir. */
  readonly stateDir: string = join(this.dir, "state", "context-graphs");
  /** Where the plugin keeps its report for doctor. */
  readonly reportFile: string = join(this.dir, "state", "compressor", "gateway.json");
  readonly provider: Provider;
  /** The environment of the Gateway and of its commands. */
  readonly env: NodeJS.ProcessEnv = hostEnv(this.dir);
  readonly #log = join(this.dir, "gateway.log");
  readonly #token = randomUUID();
  readonly #port: number;
  #process: ChildProcess | undefined;
  #client: Client | undefined;

  private constructor(window: number, port: number) {
    this.#port = port;
    this.provider = new Provider(window);
  }

  /** Sets up a Gateway on the host's own engine, and does not start it. The caller closes it. */
  static async create(api: Api, window: number): Promise<Gateway> {
    const port = await freePort();
    const gateway = new Gateway(window, port);
    const { dir } = gateway;
    mkdirSync(gateway.workspace);
    mkdirSync(join(dir, "state"));
    const providerUrl = await gateway.provider.listen();
    writeFileSync(
      gateway.configFile,
      JSON.stringify(hostConfig({ api, window, dir, port, providerUrl, token: gateway.#token })),
    );
    return gateway;
  }

  /** Merges a patch into the config file: objects by key, and any other value whole. */
  configure(patch: object): void {
    const isObject = (value: unknown): value is Record<string, unknown> => value?.constructor === Object;
    const merge = (old: unknown, value: unknown): unknown =>
      isObject(old) && isObject(value)
        ? { ...old, ...Object.fromEntries(Object.keys(value).map((key) => [key, merge(old[key], value[key])])) }
        : value;
    writeFileSync(this.configFile, JSON.stringify(merge(JSON.parse(readFileSync(this.configFile, "utf8")), patch)));
  }

  /** Has the running Gateway take a merge patch of its config, and waits until it applies. */
  async reconfigure(patch: object): Promise<void> {
    const { hash: baseHash } = await this.client.call<{ hash: string }>("config.get");
    await this.client.call("config.patch", { baseHash, raw: JSON.stringify(patch), replacePaths: ["tools.allow"] });
  }

  /** Runs the `openclaw` command on this Gateway's state. */
  cli(...args: string[]): Promise<Output> {
    const options = { cwd: this.dir, env: this.env, timeout: TIMEOUT_MS };
    return new Promise((done) => {
      const child = execFile(process.execPath, [entryPoint(), ...args], options, (_, stdout, stderr) =>
        done({ status: child.exitCode ?? -1, stdout, stderr }),
      );
    });
  }

  /** Runs our own command without the host's, which is slow to start, and gives its output whatever its status. */
  binary(...args: string[]): Promise<string> {
    return new Promise((done) =>
      execFile(BINARY, args, { env: this.env }, (_, stdout, stderr) => done(stdout + stderr)),
    );
  }

  /** Runs the `openclaw` command in a finding's remedy. */
  async follow({ remedy = "" }: Finding): Promise<void> {
    const words = /`openclaw ([^`]+)`/.exec(remedy)?.[1]?.match(/'[^']*'|\S+/g) ?? [];
    const { status, stdout, stderr } = await this.cli(...words.map((word) => word.replace(/^'|'$/g, "")));
    if (status !== 0 || words.length === 0) throw new Error(`this remedy failed: ${remedy}\n${stdout}${stderr}`);
  }

  /** Installs a plugin: by default the archive of `make package`, to which the host gives the slot. */
  async install(source = PACKAGE): Promise<void> {
    const { status, stdout, stderr } = await this.cli("plugins", "install", source, "--force", "--accept-capabilities");
    if (status !== 0) throw new Error(`the install failed:\n${stdout}${stderr}`);
  }

  /** On a busy machine the host can miss its own five seconds for a lease, and give up. It then gets another try. */
  async start(tries = 3): Promise<void> {
    await this.#launch().catch((error: unknown) => {
      if (tries === 1 || !/lease heartbeat did not become ready/.test(String(error))) throw error;
      rmSync(this.#log);
      return this.start(tries - 1);
    });
  }

  async #launch(): Promise<void> {
    const log = openSync(this.#log, "a");
    const child = spawn(process.execPath, [entryPoint(), "gateway", "run"], {
      cwd: this.dir,
      env: this.env,
      stdio: ["ignore", log, log],
    });
    closeSync(log);
    this.#process = child;
    const ready = async (): Promise<boolean> => {
      if (!running(child)) throw new Error(`the Gateway ended:\n${this.log}`);
      return (await fetch(`http://127.0.0.1:${this.#port}/readyz`).catch(() => undefined))?.ok === true;
    };
    await until("the Gateway is ready", ready, TIMEOUT_MS);
    this.#client = await Client.connect(this.#port, this.#token);
  }

  /** Signals the Gateway alone, not its children, and waits for it to end. */
  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    const child = this.#process;
    this.#client?.close();
    this.#client = undefined;
    if (!child || !running(child)) return;
    const force = setTimeout(() => child.kill("SIGKILL"), 30_000);
    child.kill(signal);
    await once(child, "exit");
    clearTimeout(force);
  }

  async close(): Promise<void> {
    await this.stop();
    this.provider.close();
    if (!process.env.E2E_KEEP) return rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
    writeFileSync(join(this.dir, "requests.json"), JSON.stringify(this.provider.requests));
    console.log(`kept ${this.dir}`);
  }

  get log(): string {
    return readFileSync(this.#log, "utf8");
  }

  get client(): Client {
    if (!this.#client) throw new Error("the Gateway is not running");
    return this.#client;
  }

  /** Runs one turn, in which the model gives the replies in order. */
  async turn(sessionKey: string, prompt: string, ...replies: Reply[]): Promise<Turn> {
    const seen = this.provider.requests.length;
    this.provider.script = replies;
    const answer = await this.client.send(sessionKey, prompt);
    return { answer, requests: this.provider.requests.slice(seen) };
  }

  /** The process ids of the sidecars that this Gateway started. */
  sidecars(): number[] {
    const ours = processes().filter(({ parent }) => parent === this.#process?.pid);
    return ours.filter(({ command }) => command.endsWith("compressor serve")).map(({ pid }) => pid);
  }
}

/** The live processes; one that has ended but is not yet reaped is left out. */
export function processes(): { pid: number; parent: number; command: string }[] {
  const table = execFileSync("ps", ["-Aww", "-o", "pid=,ppid=,stat=,args="], { encoding: "utf8" });
  return [...table.matchAll(/^ *(\d+) +(\d+) +[^Z ]\S* +(.*)$/gm)].map(([, pid, parent, command = ""]) => ({
    pid: Number(pid),
    parent: Number(parent),
    command,
  }));
}

/** Reports whether any file under a folder has a text among its bytes. */
export function holds(dir: string, text: string): boolean {
  return spawnSync("grep", ["-rqsF", "--", text, dir]).status === 0;
}

/** Waits for a condition, which `what` states for the error. */
export async function until(what: string, isMet: () => boolean | Promise<boolean>, ms = PATIENCE_MS): Promise<void> {
  for (const deadline = Date.now() + ms; !(await isMet()); await sleep(250)) {
    if (Date.now() > deadline) throw new Error(`timed out waiting until ${what}`);
  }
}

function running(child: ChildProcess): boolean {
  return child.exitCode === null && child.signalCode === null;
}

function entryPoint(): string {
  if (!process.env.OPENCLAW_DIR) throw new Error("OPENCLAW_DIR is not set: run `make test-e2e` or `make demo`");
  return resolve(process.env.OPENCLAW_DIR, "openclaw.mjs");
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
