// Times what the yardstick does not, through the real plugin and sidecar. Run it after `make build`.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import open from "./engine.mjs";

const MESSAGES = 100_000;
const binary = join(import.meta.dirname, "..", "bin", "compressor");

let seed = 1;
function random() {
  seed = (seed * 48271) % 2147483647;
  return seed / 2147483647;
}

/** Words of a vocabulary of 50,000, the common ones far more often, as in real text. */
const words = (n) => Array.from({ length: n }, () => (1000 + Math.floor(50_000 ** random())).toString(36)).join(" ");
const lines = (n) => [{ type: "text", text: Array.from({ length: n }, () => `${words(12)}.`).join("\n") }];

function turn(n) {
  const id = `call${n}`;
  return [
    { role: "user", content: n === 0 ? "The quarry permit is number 51730." : words(20) },
    { role: "assistant", content: [{ type: "toolCall", id, name: "read", arguments: { path: `src/f${n}.ts` } }] },
    { role: "toolResult", toolCallId: id, toolName: "read", content: lines(30) },
    { role: "assistant", content: lines(6) },
  ].map((message, i) => ({ ...message, timestamp: Date.UTC(2026, 0, 1) + n * 60_000 + i * 1000 }));
}

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function median(runs, work) {
  const times = [];
  for (let i = 0; i < runs; i++) times.push(await timed(work));
  return times.sort((a, b) => a - b)[runs >> 1];
}

function sidecarMB() {
  const rows = execFileSync("ps", ["-A", "-o", "ppid=,rss=,comm="], { encoding: "utf8" }).split("\n");
  const row = rows
    .map((r) => r.trim().split(/\s+/))
    .find(([ppid, , name]) => +ppid === process.pid && /compressor$/.test(name));
  return row[1] / 1024;
}

const history = Array.from({ length: MESSAGES / 4 }, (_, n) => turn(n)).flat();
const now = history.at(-1).timestamp + 60_000;
const stateDir = mkdtempSync(join(tmpdir(), "compressor-latency-"));
const ask = (engine, prompt) => engine.assemble({ sessionId: "long", history, prompt, budget: 170_000, now });
const recalls = async (engine, prompt) => JSON.stringify(await ask(engine, prompt)).includes("51730");
const figures = {};

let engine = await open({ stateDir });
try {
  await engine.assemble({ sessionId: "short", history: history.slice(0, 8), prompt: "Go on.", budget: 170_000, now });
  figures["sidecar with one short session, MB"] = sidecarMB();
  const deadline = performance.now() + 120_000;
  for (let i = 0; !(await recalls(engine, `Which number has the quarry permit? (${i})`)); i++) {
    if (performance.now() > deadline) throw new Error("the history did not load");
  }
  await ask(engine, "Go on.");
  figures["further assemble in a turn, ms"] = await median(101, () => ask(engine, "Go on."));

  await engine.close();
  engine = await open({ stateDir });
  figures["first turn after a restart, ms"] = await timed(async () => {
    if (!(await recalls(engine, "Which number has the quarry permit?")))
      console.log("It was answered from the newest history.");
  });
  figures["compressor --help, ms"] = await median(21, () => execFileSync(binary, ["--help"]));
} finally {
  await engine.close();
  rmSync(stateDir, { recursive: true });
}
console.table(Object.fromEntries(Object.entries(figures).map(([name, value]) => [name, +value.toFixed(2)])));
