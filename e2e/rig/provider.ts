// A scripted model provider on loopback. It streams OpenAI chat completions and Anthropic messages, and logs requests.
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { PromptCache, type Usage } from "./cache.ts";
import { type Api, type Body, countTokens, type Part, partsOf } from "./request.ts";

/** What the model does with one request: say a text, call a tool, or refuse it as too long. */
export type Reply = string | { tool: string; args: object } | { overflow: true };

export interface Request {
  parts: Part[];
  /** All that the model reads but the tool list. */
  text: string;
  tokens: number;
  /** It offers no tools, so it is the host's own, for a title or a summary. It takes nothing from the script. */
  side: boolean;
  /** Absent if the request was refused. */
  usage?: Usage;
}

interface Answer {
  id: string;
  model: string;
  reply: Exclude<Reply, { overflow: true }>;
  usage: Usage;
  output: number;
}

export class Provider {
  /** Every request so far, oldest first. */
  readonly requests: Request[] = [];
  /** The replies still to give. Once they run out, the model says "OK." */
  script: Reply[] = [];
  readonly #window: number;
  readonly #cache = new PromptCache();
  readonly #server = createServer((req, res) => {
    this.#answer(req, res).catch((error: unknown) => refuse(res, String(error)));
  });

  /** A request of more than window tokens is refused. */
  constructor(window: number) {
    this.#window = window;
  }

  /** Listens on a free port and returns the base URL. */
  async listen(): Promise<string> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  async #answer(req: IncomingMessage, res: ServerResponse): Promise<void> {
    const api: Api = req.url?.includes("/messages") ? "anthropic" : "openai";
    const body = (await json(req)) as Body;
    const parts = partsOf(body);
    const text = parts.flatMap((part) => (part.role === "tools" ? [] : part.text)).join("\n");
    const request: Request = { parts, text, tokens: countTokens(parts), side: !body.tools?.length };
    const id = `call_${this.requests.push(request)}`;

    const script = request.side ? [] : this.script;
    const reply: Reply = request.tokens > this.#window ? { overflow: true } : (script.shift() ?? "OK.");
    if (typeof reply === "object" && "overflow" in reply) {
      return refuse(
        res,
        `prompt is too long: ${Math.max(request.tokens, this.#window + 1)} tokens > ${this.#window} maximum`,
      );
    }
    request.usage = this.#cache.use(api, parts);
    const output = countTokens([{ text: JSON.stringify(reply) }]);
    res.writeHead(200, { "content-type": "text/event-stream" });
    res.end(
      (api === "openai" ? openaiStream : anthropicStream)({
        id,
        model: body.model,
        reply,
        usage: request.usage,
        output,
      }),
    );
  }
}

function refuse(res: ServerResponse, message: string): void {
  res.writeHead(400, { "content-type": "application/json" });
  res.end(JSON.stringify({ type: "error", error: { type: "invalid_request_error", message } }));
}

function openaiStream({ id, model, reply, usage, output }: Answer): string {
  const chunk = (fields: object): string =>
    `data: ${JSON.stringify({ id, object: "chat.completion.chunk", model, ...fields })}\n\n`;
  const says = typeof reply === "string";
  const delta = says
    ? { content: reply }
    : {
        tool_calls: [
          { index: 0, id, type: "function", function: { name: reply.tool, arguments: JSON.stringify(reply.args) } },
        ],
      };
  const input = usage.read + usage.uncached;
  return [
    chunk({ choices: [{ index: 0, delta: { role: "assistant", ...delta } }] }),
    chunk({ choices: [{ index: 0, delta: {}, finish_reason: says ? "stop" : "tool_calls" }] }),
    chunk({
      choices: [],
      usage: {
        prompt_tokens: input,
        prompt_tokens_details: { cached_tokens: usage.read },
        completion_tokens: output,
        total_tokens: input + output,
      },
    }),
    "data: [DONE]\n\n",
  ].join("");
}

function anthropicStream({ id, model, reply, usage, output }: Answer): string {
  const event = (type: string, fields: object): string =>
    `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
  const says = typeof reply === "string";
  const input = {
    input_tokens: usage.uncached,
    cache_read_input_tokens: usage.read,
    cache_creation_input_tokens: usage.written,
  };
  return [
    event("message_start", {
      message: { id, type: "message", role: "assistant", model, content: [], usage: { ...input, output_tokens: 0 } },
    }),
    event("content_block_start", {
      index: 0,
      content_block: says ? { type: "text", text: "" } : { type: "tool_use", id, name: reply.tool, input: {} },
    }),
    event("content_block_delta", {
      index: 0,
      delta: says
        ? { type: "text_delta", text: reply }
        : { type: "input_json_delta", partial_json: JSON.stringify(reply.args) },
    }),
    event("content_block_stop", { index: 0 }),
    event("message_delta", {
      delta: { stop_reason: says ? "end_turn" : "tool_use" },
      usage: { output_tokens: output },
    }),
    event("message_stop", {}),
  ].join("");
}
