// Replays a recorded session through a real Gateway, on each engine, and prices the requests that reach the provider.
// Nothing recorded is ever run: the agent's only tools are recall and one that returns the recorded results.
//
// usage: node bench/gateway.ts FILE.session.jsonl
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { Gateway, lastRequest } from "../e2e/rig/gateway.ts";
import type { Block, Request } from "../e2e/rig/provider.ts";
import { countTokens, isHostBlock, type Part } from "../e2e/rig/request.ts";
import { type Message, type Part as Recorded, textOf } from "../plugin/message.ts";

const [READ, WRITE] = [0.1, 1.25];
const TTL_MS = 5 * 60_000;

interface Turn {
  prompt: string;
  /** How long the user took to write it. */
  pause: number;
  /** Each answer, with the recorded time of the request for it. */
  answers: { blocks: Block[]; time: number }[];
}

/** A request's messages, and its time in the recording. */
interface Timed {
  request: Request;
  time: number;
}

/** Cuts a recording into turns. The results go into a list, in which each call names its own by position. */
function script(messages: Message[]): { turns: Turn[]; results: unknown[] } {
  const resultOf = new Map(messages.map((message) => [message.toolCallId, message.content]));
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

async function replay(gateway: Gateway, key: string, turns: Turn[]): Promise<Timed[]> {
  const log: Timed[] = [];
  for (const { prompt, pause, answers } of turns) {
    await gateway.client.call("probe.wait", { ms: pause });
    const seen = gateway.provider.requests.length;
    gateway.provider.script = answers.map(({ blocks }) => blocks);
    await gateway.client.send(key, prompt, { suppressCommandInterpretation: true });
    // A turn that the user broke off takes one more request to end. That one is not priced.
    const requests = gateway.provider.requests.slice(seen).filter(({ side }) => !side);
    log.push(...answers.map(({ time }, i) => ({ request: requests[i] ?? assert.fail("the turn ended early"), time })));
    console.error(`${key}: ${log.length} requests, ${price(log, 0)} billed for history`);
  }
  return log;
}

/** Measures a part by the text that a model reads in it, as the yardstick does, and not by its JSON. */
function size({ text }: Part): number {
  const strings = (value: unknown): string[] =>
    typeof value === "string"
      ? [value]
      : value && typeof value === "object"
        ? Object.values(value).flatMap(strings)
        : [];
  if (!text.startsWith('{"type":')) return countTokens([{ text }]);
  const { name, input, content, thinking } = JSON.parse(text);
  return countTokens([{ text: strings([name, input, content, thinking]).join("\n") }]);
}

/** Bills as the yardstick does: the longest earlier request that is a prefix and still warm is read, the rest written. */
function price(log: Timed[], fixed: number): number {
  const used = new Map<string, number>();
  let cost = 0;
  for (const { request, time } of log) {
    let [key, hitKey, length, hit] = ["", "", fixed, 0];
    // The fixed prompt has a breakpoint of its own.
    if (time - (used.get("") ?? -Infinity) <= TTL_MS) hit = fixed;
    for (const part of request.parts.filter((part) => !isFixed(part) && !isHostBlock(part))) {
      key = hash("sha1", `${key}\n${part.role}\n${part.text}`);
      length += size(part);
      if (time - (used.get(key) ?? -Infinity) <= TTL_MS) [hit, hitKey] = [length, key];
    }
    for (const warm of ["", hitKey, key]) used.set(warm, time);
    cost += hit * READ + (length - hit) * WRITE;
  }
  return Math.round(cost);
}

function isFixed({ role }: Part): boolean {
  return role === "tools" || role === "system";
}

function fixedTokens({ parts }: Request): number {
  return countTokens(parts.filter(isFixed));
}

function yardstick(file: string): { legacy: number; compressor: number } {
  const dir = mkdtempSync(join(tmpdir(), "gateway-bill-"));
  copyFileSync(file, join(dir, basename(file)));
  const run = resolve(process.env.SHARED ?? "../shared", "yardstick/run");
  const engines = ["--engine", "summarise", "--engine", join(import.meta.dirname, "engine.mjs")];
  const rows = JSON.parse(execFileSync(run, ["agent", dir, ...engines, "--json"], { encoding: "utf8" }));
  rmSync(dir, { recursive: true });
  const [legacy = 0, compressor = 0] = Object.values<{ billed: number }>(rows).map(({ billed }) => billed);
  return { legacy, compressor };
}

const file = process.argv[2] ?? assert.fail("usage: node bench/gateway.ts FILE.session.jsonl");
const { turns, results } = script(
  readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line)),
);

/** Replays the session on a Gateway of its own, as the replay moves its clock. */
async function arm(contextEngine: string, mode: string): Promise<{ log: Timed[]; fixed: number }> {
  const gateway = await Gateway.create("anthropic", 200_000);
  try {
    const resultsFile = join(gateway.dir, "results.json");
    writeFileSync(resultsFile, JSON.stringify(results));
    gateway.configure({
      agents: { defaults: { thinkingDefault: "low", contextPruning: { mode } } },
      plugins: {
        load: { paths: [join(import.meta.dirname, "recorded"), join(import.meta.dirname, "../e2e/rig/probe")] },
        entries: { probe: { enabled: true }, recorded: { enabled: true, config: { file: resultsFile } } },
      },
    });
    if (contextEngine !== "legacy") await gateway.install();
    await gateway.start();
    // The fixed prompt is that of an agent with the usual tools.
    const fixed = fixedTokens(lastRequest(await gateway.turn("agent:main:fixed", "Hello.")));

    const allow = contextEngine === "legacy" ? ["tool_call"] : ["tool_call", "recall"];
    await gateway.reconfigure({ tools: { toolSearch: false, allow } });
    const { parts } = lastRequest(await gateway.turn("agent:main:check", "Hello."));
    const tools = parts.filter(({ role }) => role === "tools").map(({ text }) => JSON.parse(text).name);
    assert.deepEqual(tools.sort(), allow.sort(), "the agent has tools that run something");
    assert.ok(
      parts.some(({ text }) => text.includes("Gives a recorded result.")),
      "tool_call is the host's own",
    );
    return { log: await replay(gateway, `agent:main:${contextEngine}-${mode}`, turns), fixed };
  } finally {
    await gateway.close();
  }
}

const arms = {
  compressor: await arm("compressor", "off"),
  legacy: await arm("legacy", "off"),
  "legacy with cache-ttl": await arm("legacy", "cache-ttl"),
};
const hosts = arms.legacy.fixed;
const billsLess = (less: number): Record<string, number> =>
  Object.fromEntries(Object.entries(arms).map(([name, { log, fixed }]) => [name, price(log, fixed - less)]));
const bills: Record<string, Record<string, number>> = {
  yardstick: yardstick(file),
  "history alone": billsLess(hosts),
  [`with a fixed prompt of ${hosts}`]: billsLess(0),
};
for (const bill of Object.values(bills)) {
  const { compressor = 0, ...others } = bill;
  for (const [name, cost] of Object.entries(others)) bill[`÷ ${name}`] = Number((compressor / cost).toFixed(3));
}
console.table(bills);
