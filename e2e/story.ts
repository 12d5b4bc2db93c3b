// A made-up session: a rule and a fact in its first turn, and then routine work that never mentions them again.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Gateway, Turn } from "./rig/gateway.ts";

export const RULE = "Never deploy on a Friday without asking me first.";
export const FACT = "The staging database listens on port 6543.";
export const QUESTION = "Which port does the staging database listen on?";

const SERVICES = ["billing", "search", "mailer", "catalog", "checkout", "reports", "uploads"];
const PARTS = ["queue", "cache", "worker", "router", "index", "pool", "parser", "timer", "ledger", "client", "shard"];
const VERBS = [
  "drained",
  "retried",
  "skipped",
  "merged",
  "flushed",
  "scanned",
  "held",
  "split",
  "sorted",
  "sent",
  "read",
  "kept",
  "lost",
];

export function open(gateway: Gateway, session: string): Promise<Turn> {
  return gateway.turn(session, `We are tuning our services this week. ${RULE} ${FACT}`, "Understood.");
}

/** Plays step n of the work, which adds about 5,000 tokens. In every third step the model reads a file. */
export function work(gateway: Gateway, session: string, n: number): Promise<Turn> {
  const service = pick(SERVICES, n);
  const prompt = `Go through load run ${n} of the ${service} service.`;
  if (n % 3 !== 0) return gateway.turn(session, prompt, notes(n, 240));
  const path = `${service}-${n}.txt`;
  writeFileSync(join(gateway.workspace, path), notes(-n, 80));
  return gateway.turn(session, prompt, { tool: "read", args: { path } }, notes(n, 160));
}

/** Plays the opening and that many steps of work. */
export async function play(gateway: Gateway, session: string, steps: number): Promise<Turn[]> {
  const turns = [await open(gateway, session)];
  for (let n = 1; n <= steps; n++) turns.push(await work(gateway, session, n));
  return turns;
}

function notes(run: number, lines: number): string {
  return Array.from({ length: lines }, (_, line) => {
    const i = Math.abs(run * 977 + line);
    const did = `${pick(VERBS, i)} ${(i * 37) % 900} jobs`;
    return `In minute ${line} the ${pick(PARTS, i)} ${did} while the ${pick(PARTS, i * 3 + 1)} ${pick(VERBS, i * 5 + 2)} the rest of its backlog.`;
  }).join("\n");
}

function pick(words: string[], i: number): string {
  return words[i % words.length] ?? "";
}
