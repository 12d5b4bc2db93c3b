// Plays many sessions at once to the real plugin code and the real sidecar, and kills the sidecar at random moments.
//
// usage: node bench/soak.ts [TURNS [KILLS]]
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate as breathe, setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { Engine } from "../plugin/engine.ts";
import type { Host } from "../plugin/host.ts";
import { type Message, textOf } from "../plugin/message.ts";
import { Sidecar } from "../plugin/sidecar.ts";

const [TURNS = 20_000, KILLS = 200] = process.argv.slice(2).map(Number);
const BINARY = join(import.meta.dirname, "../bin/compressor");
const SESSIONS = 20;
const BUDGET = 100_000;
const MAX_HOLD_MS = 50;
const RULE = "Never deploy on a Friday without asking me first.";
const WORDS = "queue cache worker router index pool parser timer ledger client shard drained retried merged".split(" ");

const stateDir = mkdtempSync(join(tmpdir(), "soak-"));
const transcripts = new Map<string, Message[]>();
const count = { turns: 0, kills: 0, fallbacks: 0, shrunk: 0 };
const memory: { turns: number; sidecarMB: number; heapMB: number }[] = [];
let clock = Date.UTC(2026, 2, 2);

const host: Host = {
  async readMessages({ sessionId, cursor = "0" }) {
    const all = transcripts.get(sessionId) ?? [];
    const from = Number(cursor);
    const entries = all.slice(from, from + 1000).map((message, i) => ({ entryId: `e${from + i}`, message }));
    const end = from + entries.length;
    return { kind: "page", cursor: String(end), hasMore: end < all.length, entries };
  },
  readEvents: async () => ({ kind: "page", cursor: "0", hasMore: false, events: [] }),
  readWhole: () => assert.fail("no entry is that large"),
  appendCompaction: async () => {},
  listSessions: () => [],
  threadFacts: () => assert.fail("no turn runs on another runtime"),
  toolSetup: () => "",
  cacheRetention: () => "short",
  memorySection: () => "",
  notesFolder: () => undefined,
  editsAreCostly: () => false,
  isIncognito: () => false,
  now: () => clock,
  timeZone: () => "UTC",
  warn: () => {},
};
const env = {
  COMPRESSOR_SETTINGS: JSON.stringify({ stateDir }),
  OPENCLAW_STATE_DIR: stateDir,
  COMPRESSOR_PLUGIN_DIR: stateDir,
};
const sidecar = new Sidecar(BINARY, env, () => {});
const reporter = {
  turnBegan() {},
  assembled() {},
  transformed() {},
  fellBack: () => void count.fallbacks++,
  flush: async () => {},
};
const engine = new Engine({ host, sidecar, reporter, pluginDir: stateDir });

function prose(words: number): string {
  return Array.from({ length: words }, () => WORDS[Math.floor(Math.random() * WORDS.length)]).join(" ");
}

/** Plays one turn. Every tenth runs a command whose output is worth shrinking. */
async function turn(sessionId: string, n: number): Promise<void> {
  const history = transcripts.get(sessionId) ?? [];
  const add = (message: Message): void => {
    clock += 50;
    history.push({ ...message, timestamp: clock });
  };
  const ref = { sessionId, sessionKey: `agent:main:${sessionId}` };
  const prompt = n === 0 ? RULE : `Step ${n}: look at the ${prose(6)}.`;
  const instance = engine.instance();
  const assemble = (messages: Message[], maxOutputTokens: number | null) =>
    instance.assemble({
      ...ref,
      messages,
      prompt,
      tokenBudget: BUDGET,
      availableTools: new Set(["recall"]),
      runtimeSettings: { limits: { maxOutputTokens } },
    });

  const opening = await assemble([...history], 0);
  const newest = history.at(-1);
  add({ role: "user", content: prompt });
  const { messages, estimatedTokens } = await assemble(opening.messages, null);
  assert.ok(estimatedTokens <= BUDGET, `${sessionId} is over its budget in turn ${n}`);
  assert.ok(!newest || messages.includes(newest), `${sessionId} lacks its newest message in turn ${n}`);
  assert.ok(!newest || textOf(messages[0] ?? {}).includes(RULE), `${sessionId} lacks its rule in turn ${n}`);

  if (n % 10 === 5) {
    const call = { toolCallId: `call${n}`, toolName: "exec", args: { command: "make test" } };
    const content = [
      { type: "text", text: Array.from({ length: 80 }, (_, i) => `ok ${i} - case ${n}.${i}`).join("\n") },
    ];
    add({
      role: "assistant",
      content: [{ type: "toolCall", id: call.toolCallId, name: "exec", arguments: call.args }],
    });
    const shorter = await engine.shrink(sessionId, { ...call, result: { content } });
    count.shrunk += Number(shorter !== undefined);
    add({ role: "toolResult", toolCallId: call.toolCallId, toolName: "exec", content: shorter ?? content });
    await assemble(opening.messages, null);
  }
  add({ role: "assistant", content: [{ type: "text", text: n % 7 ? `${prose(50)}.` : "ok" }] });
  await instance.commitTurn({ ...ref, advancementKey: `turn${n}` });
  await instance.dispose();
}

/** Finds the sidecar among this process's own children. */
async function child(): Promise<{ pid: number; rssKB: number } | undefined> {
  const { stdout } = await promisify(execFile)("ps", ["-Aww", "-o", "ppid=,pid=,rss=,args="]);
  const [, pid, rss] = new RegExp(`^ *${process.pid} +(\\d+) +(\\d+) .*compressor serve$`, "m").exec(stdout) ?? [];
  return pid ? { pid: Number(pid), rssKB: Number(rss) } : undefined;
}

/** Kills the sidecar once in each equal stretch of turns, at a random point. */
async function killer(): Promise<void> {
  while (count.kills < KILLS) {
    const due = ((count.kills + Math.random()) * 0.99 * TURNS) / KILLS;
    while (count.turns < due) await sleep(20);
    const victim = await child();
    if (victim) {
      process.kill(victim.pid, "SIGKILL");
      count.kills++;
      memory.push({ turns: count.turns, sidecarMB: victim.rssKB / 1e3, heapMB: process.memoryUsage().heapUsed / 1e6 });
    } else if (count.turns >= TURNS) return;
    await sleep(20);
  }
}

/** Tracks the most CPU time that this thread spends between two ticks. Wall time would count other programs too. */
function watchLoop(): () => number {
  let [last, longest] = [process.threadCpuUsage(), 0];
  const timer = setInterval(() => {
    const { user, system } = process.threadCpuUsage(last);
    [last, longest] = [process.threadCpuUsage(), Math.max(longest, (user + system) / 1000)];
  }, 1);
  return () => {
    clearInterval(timer);
    return longest;
  };
}

async function play(sessionId: string): Promise<void> {
  transcripts.set(sessionId, []);
  for (let n = 0; n < TURNS / SESSIONS; n++) {
    const before = count.fallbacks;
    await turn(sessionId, n);
    if (++count.turns % 1000 === 0) console.error(count);
    // A model takes time to answer. Without that, a dead sidecar's back-off would see out the run.
    await (count.fallbacks > before ? sleep(100) : breathe());
  }
}

/** Checks that the store holds each session's messages once and in order. */
function verify(): number {
  let messages = 0;
  for (const [id, history] of transcripts) {
    const backup = execFileSync(BINARY, ["export", id], { env, encoding: "utf8", maxBuffer: 2 ** 30 });
    const stored = backup
      .trim()
      .split("\n")
      .flatMap((line) => JSON.parse(line).message?.id ?? []);
    assert.deepEqual(
      stored,
      history.map((_, i) => `e${i}`),
      `${id} has lost or doubled a message`,
    );
    messages += history.length;
  }
  return messages;
}

try {
  const started = performance.now();
  const longestHold = watchLoop();
  await Promise.all([killer(), ...Array.from({ length: SESSIONS }, (_, i) => play(`s${i}`))]);
  const holdMs = longestHold();
  await sleep(1000);
  for (const sessionId of transcripts.keys()) await engine.conversation({ sessionId }).recall({ query: "queue" });
  await engine.close();
  console.table({ ...count, messages: verify(), holdMs, seconds: Math.round((performance.now() - started) / 1000) });
  console.table(
    [1, 2, 3, 4].map((quarter) => {
      const samples = memory.filter(({ turns }) => Math.ceil((4 * turns) / TURNS) === quarter);
      return {
        quarter,
        sidecarPeakMB: Math.round(Math.max(...samples.map(({ sidecarMB }) => sidecarMB))),
        // The low mark leaves out garbage. It holds the played host's transcripts too.
        heapLowMB: Math.round(Math.min(...samples.map(({ heapMB }) => heapMB))),
      };
    }),
  );
  assert.ok(holdMs <= MAX_HOLD_MS, `the event loop was held for ${holdMs} ms`);
} finally {
  await engine.close();
  rmSync(stateDir, { recursive: true, force: true });
}
