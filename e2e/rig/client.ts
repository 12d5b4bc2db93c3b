// A client of the Gateway's WebSocket protocol.
import { randomUUID } from "node:crypto";
import { EventEmitter, on } from "node:events";

const TIMEOUT_MS = 300_000;

interface Frame {
  id?: string;
  event?: string;
  ok?: boolean;
  error?: unknown;
  payload?: { runId?: string; state?: string; errorMessage?: string; message?: { content?: { text?: string }[] } };
}

export class Client {
  readonly #socket: WebSocket;
  readonly #frames = new EventEmitter();

  private constructor(port: number) {
    this.#socket = new WebSocket(`ws://127.0.0.1:${port}`);
    this.#socket.onmessage = ({ data }) => this.#frames.emit("frame", JSON.parse(data));
    this.#socket.onclose = () => this.#frames.emit("close");
  }

  static async connect(port: number, token: string): Promise<Client> {
    const client = new Client(port);
    await client.#next("challenge", ({ event }) => event === "connect.challenge");
    await client.call("connect", {
      minProtocol: 4,
      maxProtocol: 4,
      client: { id: "cli", mode: "cli", version: "0", platform: process.platform },
      role: "operator",
      scopes: ["operator.admin"],
      auth: { token },
    });
    return client;
  }

  async call<Result>(method: string, params: object = {}): Promise<Result> {
    const id = randomUUID();
    this.#socket.send(JSON.stringify({ type: "req", id, method, params }));
    const response = await this.#next(`answer to ${method}`, (frame) => frame.id === id);
    if (!response.ok) throw new Error(`${method}: ${JSON.stringify(response.error)}`);
    return response.payload as Result;
  }

  /** Runs a chat turn and returns its answer. It throws if the turn fails. */
  async send(sessionKey: string, message: string, more: object = {}): Promise<string> {
    const runId = randomUUID();
    const ends = ({ event, payload }: Frame): boolean =>
      event === "chat" && payload?.runId === runId && ["final", "error", "aborted"].includes(payload.state ?? "");
    const [{ payload }] = await Promise.all([
      this.#next("end of the turn", ends),
      this.call("chat.send", { sessionKey, message, idempotencyKey: runId, ...more }),
    ]);
    if (payload?.state !== "final") throw new Error(`the turn ended as ${payload?.state}: ${payload?.errorMessage}`);
    return payload.message?.content?.map(({ text }) => text ?? "").join("") ?? "";
  }

  close(): void {
    this.#socket.close();
  }

  async #next(what: string, matches: (frame: Frame) => boolean): Promise<Frame> {
    for await (const [frame] of on(this.#frames, "frame", {
      close: ["close"],
      signal: AbortSignal.timeout(TIMEOUT_MS),
    })) {
      if (matches(frame)) return frame;
    }
    throw new Error(`the Gateway hung up before the ${what}`);
  }
}
