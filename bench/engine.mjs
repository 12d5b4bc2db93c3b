// The yardstick's adapter. It plays the host, and nothing else, to the real plugin code and the real sidecar.
// COMPRESSOR_BENCH_SETTINGS may hold settings as JSON.

import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { build, stop } from "esbuild";

const root = join(import.meta.dirname, "..");

// The host's caps on `messages`, at a window of 200,000 tokens, and on a page of the feed.
const MAX_BYTES = 1_600_000;
const MAX_MESSAGES = 10_000;
const PAGE_MESSAGES = 1000;

const MODEL = "claude-sonnet-4-6";

// A real session grows slowly enough for the model to keep up. `recall` hands one over whole, and so waits for it.
const WAITS_FOR_MODEL = process.argv[2] === "recall";

/** Bundles the plugin's source, as Node 22 does not run TypeScript. */
async function loadPlugin() {
  const modules = ["plugin/engine", "plugin/report", "plugin/sidecar", "plugin/transform", "bench/transform"];
  const contents = modules.map((name) => `export * from "./${name}.ts";`).join("");
  const options = { stdin: { contents, resolveDir: root }, bundle: true, platform: "node", format: "esm" };
  const [{ text }] = (await build({ ...options, write: false })).outputFiles;
  await stop(); // or its process would count as the sidecar's memory
  return import(`data:text/javascript,${encodeURIComponent(`${text}\n//# sourceURL=plugin.js`)}`);
}

/** A session as the host holds it. Its history only grows. */
class Transcript {
  history = [];
  /** The turn under way, which only loop calls can read. */
  turn = [];
  #sizes = [];

  #at(i) {
    return this.history[i] ?? this.turn[i - this.history.length];
  }

  #size(i) {
    if (i >= this.history.length) return Buffer.byteLength(JSON.stringify(this.#at(i)));
    this.#sizes[i] ??= Buffer.byteLength(JSON.stringify(this.history[i]));
    return this.#sizes[i];
  }

  #start = 0;
  #end = 0;
  #bytes = 0;

  /** The capped tail that the host passes as `messages`. */
  messages() {
    const { length } = this.history;
    if (length - this.#end > MAX_MESSAGES) {
      this.#start = length - MAX_MESSAGES;
      this.#end = this.#start;
      this.#bytes = 0;
    }
    while (this.#end < length) this.#bytes += this.#size(this.#end++);
    while (
      this.#bytes > MAX_BYTES ||
      length - this.#start > MAX_MESSAGES ||
      this.history[this.#start]?.role === "toolResult"
    ) {
      this.#bytes -= this.#size(this.#start++);
    }
    return this.history.slice(this.#start);
  }

  page({ cursor = "0", maxBytes }) {
    const entries = [];
    const length = this.history.length + this.turn.length;
    let at = Number(cursor);
    if (at > length) return { kind: "reset" }; // The turn was abandoned.
    for (let bytes = 0; at < length && entries.length < PAGE_MESSAGES; at++) {
      bytes += this.#size(at);
      if (bytes > maxBytes) break;
      entries.push({ entryId: `e${at}`, message: this.#at(at) });
    }
    const hasMore = at < length;
    const requiredBytes = hasMore && entries.length === 0 ? this.#size(at) : undefined;
    return { kind: "page", cursor: String(at), hasMore, requiredBytes, entries };
  }
}

export default async function open({ stateDir }) {
  const { Engine, Reporter, Sidecar, TRANSFORM, transformed } = await loadPlugin();
  const sessions = new Map();
  const warn = (line) => console.error(`compressor: ${line}`);
  let clock = 0;

  const host = {
    readMessages: async (request) => sessions.get(request.sessionId).transcript.page(request),
    readEvents: async () => ({ kind: "page", cursor: "0", hasMore: false, events: [] }),
    cacheRetention: () => "short",
    memorySection: () => "",
    notesFolder: () => undefined,
    editsAreCostly: () => false,
    isIncognito: () => false,
    now: () => clock,
    timeZone: () => "UTC",
    warn,
  };
  const settings = JSON.stringify({ ...JSON.parse(process.env.COMPRESSOR_BENCH_SETTINGS ?? "{}"), stateDir });
  const { HOME, XDG_CACHE_HOME } = process.env; // where the model is
  const dirs = { HOME, XDG_CACHE_HOME, OPENCLAW_STATE_DIR: stateDir, COMPRESSOR_PLUGIN_DIR: stateDir };
  const env = { COMPRESSOR_SETTINGS: settings, ...dirs };
  const sidecar = new Sidecar(join(root, "bin", "compressor"), env, warn);
  const reporter = new Reporter(stateDir, () => ({}), warn);
  const engine = new Engine({ host, sidecar, reporter, pluginDir: stateDir });
  const availableTools = new Set(["recall"]);

  return {
    async assemble({ sessionId, history, turn = [], prompt, budget, now }) {
      if (!sessions.has(sessionId)) sessions.set(sessionId, { transcript: new Transcript() });
      const session = sessions.get(sessionId);
      const ref = { sessionId, sessionKey: `agent:main:${sessionId}` };
      const call = (messages, maxOutputTokens) =>
        session.instance.assemble({
          ...ref,
          messages,
          prompt,
          model: MODEL,
          tokenBudget: budget,
          availableTools,
          runtimeSettings: { model: { provider: "anthropic" }, limits: { maxOutputTokens } },
        });

      clock = now;
      // A further call passes the very same list.
      if (history !== session.transcript.history || prompt !== session.prompt) {
        await session.instance?.dispose();
        const grew = history.length > session.transcript.history.length;
        session.transcript.history = history;
        session.transcript.turn = [];
        if (grew && WAITS_FOR_MODEL) {
          await engine.conversation(ref).sync.catchUp();
          while ((await sidecar.call("ping", {})).encoding > 0) await sleep(50);
        }
        session.prompt = prompt;
        session.instance = engine.instance();
        session.opening = await call(session.transcript.messages(), 0);
      }
      session.transcript.turn = turn;
      const { messages } = await call(session.opening.messages, null);
      const [sent, sentOfTurn] = transformed([messages, turn], TRANSFORM);
      return { messages: sent, turn: sentOfTurn, system: session.opening.systemPromptAddition };
    },

    async toolResult({ sessionId, message, pending }) {
      const { toolCallId, toolName, isError } = message;
      const parts = pending.flatMap(({ content }) => (Array.isArray(content) ? content : []));
      const args = parts.findLast((part) => part.type === "toolCall" && part.id === toolCallId)?.arguments;
      const content = await engine.shrink(sessionId, { toolCallId, toolName, args, isError, result: message });
      return content && { ...message, content };
    },

    close: () => engine.close(),
  };
}
