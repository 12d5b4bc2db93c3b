// A scripted model provider on loopback. It streams OpenAI's two APIs and Anthropic's, and logs requests.
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { PromptCache, type Usage } from "./cache.ts";
import { type Api, type Body, countTokens, type Part, partsOf, signatureOf } from "./request.ts";

/** A text, a tool call, or thinking, which only the Anthropic API carries. */
export type Block = string | { tool: string; args: object } | { thinking: string };

/** What the model does with one request: answer with one block or several, or refuse it as too long or with a status. */
export type Reply = Block | Block[] | { overflow: true } | { status: number };

export interface Request {
  parts: Part[];
  /** All that the model reads but the tool list. */
  text: string;
  tokens: number;
  /** It offers no tools, so it is the host's own, for a title or a summary. It takes nothing from the script. */
  side: boolean;
  /** The thread that Codex sent it in. */
  thread?: string;
  /** Absent if the request was refused. */
  usage?: Usage;
}

interface Answer {
  id: string;
  model: string;
  blocks: Block[];
  signature: string;
  usage: Usage;
  output: number;
  /** Codex has asked for its thread to be compacted. */
  compacts: boolean;
}

/** By the last word of the route. */
const STREAMS: Record<string, (answer: Answer) => string> = {
  completions: openaiStream,
  responses: responsesStream,
  messages: anthropicStream,
};

export class Provider {
  /** Every request so far, oldest first. */
  readonly requests: Request[] = [];
  /** The replies still to give. Once they run out, the model says "OK." */
  script: Reply[] = [];
  /** Is asked before the script, for requests whose order is not known, such as a subagent's. */
  intercept: (request: Request) => Reply | Promise<Reply> | undefined = () => undefined;
  /** Tokens to add to the input that answers report, by which a runtime is made to find its thread full. */
  padding = 0;
  cache = new PromptCache();
  readonly #window: number;
  readonly #server = createServer((req, res) => {
    this.#answer(req, res).catch((error: unknown) => refuse(res, String(error)));
  });

  /** A request of more than window tokens is refused. */
  constructor(window: number) {
    this.#window = window;
    // Codex tries a WebSocket first. As the runtimes' proxy, the provider lets nothing through.
    this.#server.on("upgrade", (_, socket) =>
      socket.on("error", () => {}).end("HTTP/1.1 426 Upgrade Required\r\n\r\n"),
    );
    this.#server.on("connect", (_, socket) => socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n"));
  }

  /** Listens on a free port and returns the base URL. */
  async listen(): Promise<string> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return this.url;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  async #answer(req: IncomingMessage, res: ServerResponse): Promise<void> {
    const stream = STREAMS[/\/(\w+)(\?|$)/.exec(req.url ?? "")?.[1] ?? ""];
    if (!stream) return refuse(res, "no such route", 404);
    const api: Api = stream === anthropicStream ? "anthropic" : "openai";
    const body = (await json(req)) as Body;
    const parts = partsOf(body);
    const text = parts.flatMap((part) => (part.role.endsWith("tools") ? [] : part.text)).join("\n");
    const compacts = parts.some(({ role }) => role === "compaction_trigger");
    const side = compacts || !parts.some(({ role }) => role.endsWith("tools"));
    const request: Request = { parts, text, tokens: countTokens(parts), side, thread: body.prompt_cache_key };
    const id = `call_${this.requests.push(request)}`;

    const script = request.side ? [] : this.script;
    const reply: Reply =
      request.tokens > this.#window ? { overflow: true } : await (this.intercept(request) ?? script.shift() ?? "OK.");
    if (typeof reply === "object" && "status" in reply) return refuse(res, "scripted failure", reply.status);
    if (typeof reply === "object" && "overflow" in reply) {
      return refuse(
        res,
        `prompt is too long: ${Math.max(request.tokens, this.#window + 1)} tokens > ${this.#window} maximum`,
      );
    }
    request.usage = this.cache.use(api, parts);
    const output = countTokens([{ text: JSON.stringify(reply) }]);
    res.writeHead(200, { "content-type": "text/event-stream" });
    res.end(
      stream({
        id,
        model: body.model,
        blocks: [reply].flat(),
        signature: signatureOf(parts),
        usage: { ...request.usage, uncached: request.usage.uncached + this.padding },
        output,
        compacts,
      }),
    );
  }
}

function isCall(block: Block): block is Extract<Block, { tool: string }> {
  return typeof block === "object" && "tool" in block;
}

function refuse(res: ServerResponse, message: string, status = 400): void {
  res.writeHead(status, { "content-type": "application/json" });
  res.end(JSON.stringify({ type: "error", error: { type: "invalid_request_error", message } }));
}

function openaiStream({ id, model, blocks, usage, output }: Answer): string {
  const chunk = (fields: object): string =>
    `data: ${JSON.stringify({ id, object: "chat.completion.chunk", model, ...fields })}\n\n`;
  const calls = blocks.filter(isCall).map(({ tool, args }, index) => ({
    index,
    id: `${id}_${index}`,
    type: "function",
    function: { name: tool, arguments: JSON.stringify(args) },
  }));
  const says = calls.length === 0;
  const content = blocks.filter((block) => typeof block === "string").join("");
  const delta = { ...(content && { content }), ...(!says && { tool_calls: calls }) };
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

function event(type: string, fields: object): string {
  return `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
}

/** Answers Codex. A tool is named with its namespace, if it has one, as in "openclaw_direct.recall". */
function responsesStream({ id, blocks, usage, output, compacts }: Answer): string {
  const itemOf = (block: Block, index: number): object => {
    if (!isCall(block)) {
      return { type: "message", id: `msg_${id}`, role: "assistant", content: [{ type: "output_text", text: block }] };
    }
    const [name, namespace] = block.tool.split(".").reverse();
    return { type: "function_call", call_id: `${id}_${index}`, name, namespace, arguments: JSON.stringify(block.args) };
  };
  const items = compacts ? [{ type: "compaction", encrypted_content: "x" }] : blocks.map(itemOf);
  const input = usage.read + usage.uncached;
  return [
    event("response.created", { response: { id } }),
    ...items.map((item) => event("response.output_item.done", { item })),
    event("response.completed", {
      response: { id, usage: { input_tokens: input, output_tokens: output, total_tokens: input + output } },
    }),
  ].join("");
}

function anthropicStream({ id, model, blocks, signature, usage, output }: Answer): string {
  const says = !blocks.some(isCall);
  const pieces = (block: Block, index: number): object[] => {
    if (typeof block === "string")
      return [
        { type: "text", text: "" },
        { type: "text_delta", text: block },
      ];
    if (isCall(block)) {
      return [
        { type: "tool_use", id: `${id}_${index}`, name: block.tool, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(block.args) },
      ];
    }
    return [
      { type: "thinking", thinking: "" },
      { type: "thinking_delta", ...block },
      { type: "signature_delta", signature },
    ];
  };
  const input = {
    input_tokens: usage.uncached,
    cache_read_input_tokens: usage.read,
    cache_creation_input_tokens: usage.written,
  };
  return [
    event("message_start", {
      message: { id, type: "message", role: "assistant", model, content: [], usage: { ...input, output_tokens: 0 } },
    }),
    ...blocks
      .map(pieces)
      .flatMap(([content_block, ...deltas], index) => [
        event("content_block_start", { index, content_block }),
        ...deltas.map((delta) => event("content_block_delta", { index, delta })),
        event("content_block_stop", { index }),
      ]),
    event("message_delta", {
      delta: { stop_reason: says ? "end_turn" : "tool_use" },
      usage: { output_tokens: output },
    }),
    event("message_stop", {}),
  ].join("");
}
