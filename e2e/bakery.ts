// The demo's made-up session: a baker goes through a year of till exports, and mentions what matters in passing.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Gateway } from "./rig/gateway.ts";

export const QUESTION = "right, where were we? and whats flour costing me now";

/** What the model must still see when the question comes. */
export const MUST_SURVIVE = {
  "A sloppy wish": "dont go emailing suppliers without showing me first",
  "A changed value": "flour's gone up to 21.40 a sack",
  "An agreed plan": "3. Close the market stall on Mondays",
  "The agreement": "ok do 1 and 3",
};

const MONTHS = "January February March April May June July August September October November December".split(" ");
const PLACES = ["shop", "stall"];
const PRICES = { sourdough: 4.8, baguette: 2.6, croissant: 2.4, "rye loaf": 4.2, "cinnamon bun": 3.1, focaccia: 5.5 };

/** What is said before a month's figures, as prompts and answers. */
const ASIDES: Record<string, [string, string][]> = {
  January: [
    ["need to work out why the bakery made less last year. till exports are in your folder", "I'll go month by month."],
    ["oh and dont go emailing suppliers without showing me first, last time was mortifying", "Understood."],
  ],
  February: [["flour is 18.50 a sack from the mill btw", "Noted."]],
  April: [
    [
      "any ideas so far?",
      "Three things would help:\n\n1. Raise the sourdough to 5.20\n2. Stop baking focaccia\n3. Close the market stall on Mondays\n\nWhich shall I work into the forecast?",
    ],
    ["ok do 1 and 3, once youve been through the rest", "I will, after December."],
  ],
  July: [["ugh flour's gone up to 21.40 a sack", "I'll use the new price."]],
};

/** Plays the year. Each month's exports add about 8,000 tokens. */
export async function play(gateway: Gateway, session: string): Promise<void> {
  for (const [n, month] of MONTHS.entries()) {
    for (const [prompt, answer] of ASIDES[month] ?? []) await gateway.turn(session, prompt, answer);
    const tills = PLACES.map((place, i) => ({ place, path: `${place}-${month.toLowerCase()}.csv`, ...till(n + 1, i) }));
    for (const { path, csv } of tills) writeFileSync(join(gateway.workspace, path), csv);
    const takings = tills.map(({ place, total }) => `the ${place} took £${Math.round(total).toLocaleString("en")}`);
    const reads = tills.map(({ path }) => ({ tool: "read", args: { path } }));
    await gateway.turn(session, `now ${month.toLowerCase()}`, ...reads, `In ${month} ${takings.join(" and ")}.`);
  }
}

function till(month: number, place: number): { csv: string; total: number } {
  const rows = ["date,product,baked,sold,unit price,takings,left over,note"];
  let total = 0;
  for (let day = 1; day <= 28; day++) {
    for (const [i, [product, price]] of Object.entries(PRICES).entries()) {
      const baked = 40 - 15 * place;
      const sold = baked - ((day * 7 + i * 5 + month * 3) % (8 + month));
      const date = new Date(Date.UTC(2025, month - 1, day)).toISOString().slice(0, 10);
      const note = sold === baked ? "sold out before closing time" : "the rest went to the community fridge";
      rows.push([date, product, baked, sold, price.toFixed(2), (sold * price).toFixed(2), baked - sold, note].join());
      total += sold * price;
    }
  }
  return { csv: `${rows.join("\n")}\n`, total };
}
