// Measures clearing: the time that it adds to a request, and turns of 300 reads in a real Gateway.
//
// usage: node bench/clearing.ts [time]
import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { setImmediate as breathe } from "node:timers/promises";
import { create } from "@bufbuild/protobuf";
import { contentOf, nameOf, readAll, writeFiles } from "../e2e/reader.ts";
import { Gateway } from "../e2e/rig/gateway.ts";
import { Clearing } from "../plugin/clearing.ts";
import { ClearResponseSchema } from "../plugin/gen/compressor/v1/compressor_pb.ts";
import { type Message, say, textOf } from "../plugin/message.ts";
import { feedOf } from "../plugin/transcript.ts";
import { TRANSFORM } from "../plugin/transform.ts";

const MESSAGES = 200;
const ROUNDS = 500;
const READS = 300;
const WINDOW = 200_000;

/** Times all that a request gains: marking it, the host's own walk over it with our transform, and the check after. */
async function time(): Promise<void> {
  const [path = ""] = globSync(`${process.env.OPENCLAW_DIR}/dist/plugin-text-transforms-*.mjs`);
  const wrap = Object.values<(options: object) => (model: object, request: object) => Message[]>(await import(path));
  const send =
    wrap.find(({ name }) => name === "wrapStreamFnTextTransforms")?.({
      streamFn: (_: object, { messages }: { messages: Message[] }) => messages,
      input: [TRANSFORM],
    }) ?? assert.fail("the host's transforms have moved");

  const history = [say(contentOf(-1).repeat(6))];
  const turn = Array.from({ length: MESSAGES }, (_, i): Message => {
    const call = [...(say(`Now part ${i}.`).content as []), { type: "toolCall", arguments: { path: nameOf(i) } }];
    return i % 2 ? { ...say(contentOf(i)), role: "toolResult" } : { role: "assistant", content: call };
  });
  const stubs = turn.slice(0, -6).flatMap((_, i) => (i % 2 ? { entryId: String(i), text: "stub" } : []));
  const clearing = new Clearing(history, () => {});
  clearing.works = true;
  clearing.take(feedOf(turn));
  clearing.adopt(create(ClearResponseSchema, { stubs }));

  const times: number[] = [];
  for (let round = 0; round < ROUNDS; round++, await breathe()) {
    const start = performance.now();
    const sent = send({}, { messages: [...clearing.mark(history), ...turn] });
    clearing.settle(true);
    times.push(performance.now() - start);
    assert.equal(sent.filter((message) => textOf(message) === "stub").length, stubs.length);
  }
  const at = (share: number): string => `${times.toSorted((a, b) => a - b)[share * ROUNDS]?.toFixed(2)} ms`;
  console.log(`A request of ${MESSAGES} messages: median ${at(0.5)}, 90th percentile ${at(0.9)}`);
}

async function longTurns(): Promise<void> {
  const gateway = await Gateway.create("anthropic", WINDOW);
  try {
    gateway.configure({ skills: { workshop: { autonomous: { mode: "off" } } } });
    await gateway.install();
    await gateway.start();
    writeFiles(gateway, READS);
    for (const mode of ["direct", "Code Mode"] as const) {
      if (mode === "Code Mode") await gateway.reconfigure({ tools: { codeMode: true } });
      const { clearings, largest } = await readAll(gateway, `agent:main:${mode[0]}`, READS, mode);
      console.log(`${READS} reads, ${mode}: all arrived whole; ${clearings} clearings, at most ${largest} tokens`);
    }
  } finally {
    await gateway.close();
  }
}

await time();
if (process.argv[2] !== "time") await longTurns();
