// Draws docs/curve.svg: the bill against blindness on the yardstick's agent corpus, as the working set grows.
// Run it after `make build`. It prints the points too.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");
const shared = process.env.SHARED ?? join(root, "..", "shared");

const DEFAULT = 16000;
const WORKING_SETS = [2000, 4000, 8000, 12000, DEFAULT, 24000, 32000];
const PRICES = [
  { read: 0.1, colour: "#0072b2" },
  { read: 0.05, colour: "#d55e00" },
  { read: 0.025, colour: "#009e73" },
];

function measure(engine, env = {}) {
  const args = ["agent", join(shared, "corpus", "agent"), "--engine", engine, "--json"];
  const output = execFileSync(join(shared, "yardstick", "run"), args, { env: { ...process.env, ...env } });
  return JSON.parse(output)[engine];
}

/** The yardstick bills cache reads at 0.1; this prices the same reads otherwise. */
const billAt = (read, { billed, tokens, requests, cached }) => billed - (0.1 - read) * tokens * requests * cached;

const builtin = measure("summarise");
const curves = PRICES.map((price) => ({
  ...price,
  points: WORKING_SETS.map((workingSetTokens) => {
    const run = measure(join(root, "bench", "engine.mjs"), {
      COMPRESSOR_BENCH_SETTINGS: JSON.stringify({ workingSetTokens }),
      COMPRESSOR_BENCH_READ_PRICE: String(price.read),
    });
    const bill = +(billAt(price.read, run) / billAt(price.read, builtin)).toFixed(3);
    return { read: price.read, workingSetTokens, bill, blind: run.blind };
  }),
}));
console.table(curves.flatMap(({ points }) => points));

const x = (blind) => Math.round(70 + (blind / 0.1) * 600);
const y = (bill) => Math.round(370 - bill * 330);
const text = (left, top, words, more = "") => `<text x="${left}" y="${top}" ${more}>${words}</text>`;
const dot = ({ blind, bill }, radius, more) => `<circle cx="${x(blind)}" cy="${y(bill)}" r="${radius}" ${more}/>`;
const steps = [0, 1, 2, 3, 4, 5];

const svg = [
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 420" font-family="sans-serif" font-size="13" role="img">',
  "<title>The bill against the share of blind tool calls</title>",
  '<rect width="700" height="420" fill="#fff"/>',
  ...steps.flatMap((i) => [
    `<path d="M${x(0)} ${y(i / 5)}H${x(0.1)}M${x(i / 50)} ${y(0)}V${y(1)}" stroke="#e3e3e3"/>`,
    text(x(0) - 8, y(i / 5) + 4, (i / 5).toFixed(1), 'text-anchor="end"'),
    text(x(i / 50), y(0) + 18, `${2 * i}%`, 'text-anchor="middle"'),
  ]),
  text(370, 410, "Tool calls that use something out of view", 'text-anchor="middle"'),
  text(-205, 24, "Bill, as a share of the built-in engine's", 'text-anchor="middle" transform="rotate(-90)"'),
  dot({ blind: builtin.blind, bill: 1 }, 5, 'fill="#444"'),
  text(x(builtin.blind) + 10, y(1) - 8, "built-in engine"),
  ...curves.flatMap(({ read, colour, points }, i) => [
    `<polyline points="${points.map((p) => `${x(p.blind)},${y(p.bill)}`).join(" ")}" fill="none" stroke="${colour}" stroke-width="2"/>`,
    ...points.map((point) => dot(point, 3, `fill="${colour}"`)),
    dot(points[WORKING_SETS.indexOf(DEFAULT)], 8, `fill="none" stroke="${colour}" stroke-width="2"`),
    text(480, 100 - 20 * i, `cache reads at ${read}`, `fill="${colour}"`),
  ]),
  text(480, 125, "ring: the default setting"),
  "</svg>",
];
writeFileSync(join(root, "docs", "curve.svg"), `${svg.join("\n")}\n`);
