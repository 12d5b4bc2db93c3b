// Plays one long, made-up session on two throwaway Gateways, one with compressor and one without, and compares what
// the model received.
import { MUST_SURVIVE, play, QUESTION } from "./bakery.ts";
import { checkpointOf } from "./expect.ts";
import { bill } from "./rig/cache.ts";
import { Gateway, lastRequest } from "./rig/gateway.ts";
import type { Request } from "./rig/provider.ts";

const WINDOW = 200_000;
const SESSION = "agent:main:demo";
const SHOWN_LINES = 48;

interface Outcome {
  request: Request;
  billed: number;
}

async function run(install: boolean): Promise<Outcome> {
  const gateway = await Gateway.create("anthropic", WINDOW);
  try {
    if (install) await gateway.install();
    await gateway.start();
    console.log(`Playing a year of a bakery's accounts ${install ? "with" : "without"} compressor...`);
    await play(gateway, SESSION);
    const request = lastRequest(await gateway.turn(SESSION, QUESTION));
    return {
      request,
      billed: gateway.provider.requests.reduce((sum, { usage }) => sum + (usage ? bill(usage) : 0), 0),
    };
  } finally {
    await gateway.close();
  }
}

function show(title: string, text: string): void {
  const lines = text.split("\n");
  const rest = lines.length > SHOWN_LINES ? [`(${lines.length - SHOWN_LINES} more lines)`] : [];
  console.log(`\n${title}\n`);
  for (const line of [...lines.slice(0, SHOWN_LINES), ...rest]) console.log(`  ${line}`);
}

function compare(label: string, without: number, withUs: number): string {
  const cells = [without, withUs].map((tokens) => Math.round(tokens).toLocaleString("en"));
  return row(label, ...cells, `${Math.round(100 * (1 - withUs / without))}%`);
}

function row(label: string, ...cells: string[]): string {
  return label.padEnd(32) + cells.map((cell) => cell.padStart(12)).join("");
}

console.log("Starting two OpenClaw Gateways with a scripted model. Nothing leaves this machine.");
const runs = [run(false), run(true)] as const;
await Promise.allSettled(runs); // If one fails, the other still closes its Gateway.
const [builtIn, ours] = await Promise.all(runs);

show("After December, the user asks:", QUESTION);
show("In place of the old turns, the model received:", checkpointOf(ours.request) ?? "(no checkpoint)");
const ranked = ours.request.parts.slice(-3).find(({ text }) => text.includes("[RANKED]"));
if (ranked) show("And for this question:", ranked.text);
show(
  "What that saved, at four characters to a token, with cache reads at 0.1 and writes at 1.25:",
  [
    row("", "built-in", "compressor", "saved"),
    compare("Tokens in the last request", builtIn.request.tokens, ours.request.tokens),
    compare("Whole input bill of the session", builtIn.billed, ours.billed),
  ].join("\n"),
);
console.log("\nStill in the request, word for word:\n");
for (const [what, words] of Object.entries(MUST_SURVIVE)) {
  if (!checkpointOf(ours.request)?.includes(words)) throw new Error(`the checkpoint lacks "${words}"`);
  console.log(`  ${what}: "${words}"`);
}
