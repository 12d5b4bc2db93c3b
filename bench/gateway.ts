// Replays recorded sessions through a real Gateway, on each engine and at four providers' prices, and bills the input
// of every request that reaches the provider, the host's own included.
// Nothing recorded is ever run: the only tool that the script calls returns the recorded results.
//
// usage: node bench/gateway.ts FILE.session.jsonl...
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { bill, PromptCache } from "../e2e/rig/cache.ts";
import { Gateway, lastRequest, until } from "../e2e/rig/gateway.ts";
import type { Block, Request } from "../e2e/rig/provider.ts";
import { type Message, type Part as Recorded, textOf } from "../plugin/message.ts";

const WINDOW = 200_000;
const MINUTE = 60_000;
/** The host begins a skill review after this long without a turn. */
const QUIET_MS = 30_000;

/** Prices are multiples of an uncached token. The plugin is told none of this, but learns it as it would in use. */
const PRICES = [
  { name: "Claude", model: "claude-sonnet-4-6", read: 0.1, write: 1.25, lifetimeMs: 5 * MINUTE },
  { name: "Claude, one hour", model: "claude-opus-4-6", read: 0.1, write: 2, lifetimeMs: 60 * MINUTE, long: true },
  { name: "GPT-6", model: "gpt-6", read: 0.1, write: 1.25, lifetimeMs: 30 * MINUTE },
  { name: "DeepSeek", model: "deepseek-v4", read: 0.02, write: 1, lifetimeMs: 180 * MINUTE },
] as const;

type Prices = (typeof PRICES)[number];

interface Turn {
  prompt: string;
  /** How long the user took to write it. */
  pause: number;
  /** Each answer, with the recorded time of the request for it. */
  answers: { blocks: Block[]; time: number }[];
}

/** A request, and its time in the recording. */
interface Timed {
  request: Request;
  time: number;
  /** The host made it for its own ends: a skill review, a memory flush or a summary. */
  internal: boolean;
}

/** Claude Code numbers the lines of a file and echoes what it has written, which OpenClaw's tools do not. */
function asOpenClawWouldGive({ content }: Message): Message["content"] {
  if (!Array.isArray(content)) return content;
  const extras = /^ *\d+→| Here's the result of running `cat -n`[\s\S]*/gm;
  return content.map((part) => ({ ...part, text: part.text?.replace(extras, "") }));
}

/** Cuts a recording into turns. The results go into a list, in which each call names its own by position. */
function script(messages: Message[]): { turns: Turn[]; results: unknown[] } {
  const resultOf = new Map(messages.map((message) => [message.toolCallId, asOpenClawWouldGive(message)]));
  const results: unknown[] = [];
  const block = (part: Recorded): Block => {
    if (part.type === "thinking") return { thinking: String(part.thinking) };
    if (part.type !== "toolCall") return part.text ?? "";
    const n = results.push(resultOf.get(part.id) ?? []) - 1;
    return { tool: "tool_call", args: { id: part.name, args: part.arguments, n } };
  };
  const turns: Turn[] = [];
  let time = messages[0]?.timestamp ?? 0;
  for (const message of messages) {
    const now = Math.max(time, message.timestamp ?? time);
    if (message.role === "user") turns.push({ prompt: textOf(message), pause: now - time, answers: [] });
    if (message.role === "assistant")
      turns.at(-1)?.answers.push({ blocks: (message.content as Recorded[]).map(block), time });
    time = now;
  }
  return { turns: turns.filter(({ answers }) => answers.length > 0), results };
}

async function replay(gateway: Gateway, turns: Turn[], prices: Prices): Promise<Timed[]> {
  const { client, provider } = gateway;
  const key = `agent:main:${prices.model}`;
  await client.call("sessions.patch", { key, model: `anthropic/${prices.model}` });
  const cache = new PromptCache(prices.lifetimeMs);
  const log: Timed[] = [];
  let answers: Turn["answers"] = [];
  let reviewing = false;
  provider.cache = cache;
  provider.intercept = (request) => {
    const flushing = request.parts.slice(-2).some(({ text }) => text.includes("Pre-compaction memory flush"));
    const internal = request.side || reviewing || flushing;
    const answer = internal ? undefined : answers.shift();
    cache.now = answer?.time ?? cache.now;
    // A turn that the user broke off takes one more request to end. That one is not priced.
    if (internal || answer) log.push({ request, time: cache.now, internal });
    return answer?.blocks;
  };
  for (const [i, turn] of turns.entries()) {
    answers = [...turn.answers];
    await client.call("probe.wait", { ms: turn.pause });
    await client.send(key, turn.prompt, { suppressCommandInterpretation: true });
    assert.equal(answers.length, 0, "the turn ended early");
    if ((turns[i + 1]?.pause ?? Infinity) < QUIET_MS) continue;
    const seen = log.length;
    reviewing = true;
    const { started } = await client.call<{ started: boolean }>("probe.review");
    if (started) await until("the skill review has begun", () => log.length > seen);
    reviewing = false;
  }
  provider.requests.length = 0;
  return log;
}

/** Bills some of a log's requests. */
function price(log: Timed[], prices: Prices, counts: (request: Timed) => boolean = () => true): number {
  const cache = new PromptCache(prices.lifetimeMs);
  let cost = 0;
  for (const timed of log) {
    cache.now = timed.time;
    const usage = cache.use("anthropic", timed.request.parts);
    if (counts(timed)) cost += bill(usage, prices);
  }
  return Math.round(cost);
}

/** Replays a session at some prices, on a Gateway of its own, as the replay moves its clock. */
async function run(file: string, withPlugin: boolean, all: readonly Prices[]): Promise<Timed[][]> {
  const lines = readFileSync(file, "utf8").trim().split("\n");
  const { turns, results } = script(lines.map((line) => JSON.parse(line)));
  const gateway = await Gateway.create("anthropic", WINDOW);
  try {
    const resultsFile = join(gateway.dir, "results.json");
    const allow = ["skill_workshop", "tool_call", ...(withPlugin ? ["recall"] : [])];
    writeFileSync(resultsFile, JSON.stringify(results));
    gateway.configure({
      ...modelSettings(),
      skills: { workshop: { autonomous: { mode: "propose" } } },
      tools: { toolSearch: false, codeMode: false, allow },
      plugins: {
        load: { paths: [join(import.meta.dirname, "recorded"), join(import.meta.dirname, "../e2e/rig/probe")] },
        entries: { probe: { enabled: true }, recorded: { enabled: true, config: { file: resultsFile } } },
      },
    });
    if (withPlugin) await gateway.install();
    await gateway.start();

    const { parts } = lastRequest(await gateway.turn("agent:main:check", "Hello."));
    const tools = parts.filter(({ role }) => role === "tools").map(({ text }) => JSON.parse(text));
    assert.deepEqual(tools.map(({ name }) => name).sort(), allow.sort(), "the agent has tools that run something");
    const isOurs = tools.some(({ description }) => description === "Gives a recorded result.");
    assert.ok(isOurs, "tool_call is the host's own");

    const logs: Timed[][] = [];
    for (const prices of all) {
      const log = await replay(gateway, turns, prices);
      console.error(basename(file), withPlugin ? "compressor" : "built-in", prices.name, price(log, prices));
      logs.push(log);
    }
    return logs;
  } finally {
    await gateway.close();
  }
}

function modelSettings(): object {
  const models = PRICES.map(({ model: id, read: cacheRead, write: cacheWrite }) => {
    const cost = { input: 1, output: 5, cacheRead, cacheWrite };
    return { id, name: id, input: ["text"], contextWindow: WINDOW, maxTokens: 8192, reasoning: true, cost };
  });
  const retentions = PRICES.map((prices) => [
    `anthropic/${prices.model}`,
    { params: { cacheRetention: "long" in prices ? "long" : "short" } },
  ]);
  const defaults = { thinkingDefault: "low", contextPruning: { mode: "off" }, models: Object.fromEntries(retentions) };
  return { models: { providers: { anthropic: { models } } }, agents: { defaults } };
}

const files = process.argv.slice(2);
assert.ok(files.length > 0, "usage: node bench/gateway.ts FILE.session.jsonl...");
const rows = [];
for (const file of files) {
  // The built-in engine sends the same requests at any price.
  const [theirs = []] = await run(file, false, PRICES.slice(0, 1));
  const logs = await run(file, true, PRICES);
  for (const [i, prices] of PRICES.entries()) {
    const ours = logs[i] ?? [];
    const [compressor, builtIn] = [price(ours, prices), price(theirs, prices)];
    rows.push({
      session: basename(file, ".session.jsonl"),
      prices: prices.name,
      compressor,
      "built-in": builtIn,
      ratio: Number((compressor / builtIn).toFixed(2)),
      "of which internal": [ours, theirs].map((log) => price(log, prices, ({ internal }) => internal)).join(" / "),
    });
  }
}
console.table(rows);
process.exitCode = rows.some((row) => row.compressor > row["built-in"]) ? 1 : 0;
