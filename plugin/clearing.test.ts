// Clearing and the transform, between a played host and a played sidecar.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as breathe } from "node:timers/promises";
import { transformed } from "../bench/transform.ts";
import { assemble } from "./assemble.ts";
import { Clearing, withStub } from "./clearing.ts";
import { Conversation, type Services } from "./conversation.ts";
import type { PageRequest } from "./host.ts";
import { keepForReview, parentsView } from "./internal.ts";
import { type Message, textOf } from "./message.ts";
import { TRANSFORM } from "./transform.ts";

const WINDOW = 100_000;
const REVIEW_KEY = "agent:main:internal-session-effects:skill-workshop-review";
const FILE = "The same text each time.\n".repeat(100);
const HISTORY: Message[] = [{ role: "user", content: "Good morning.", timestamp: 1 }];

/** One turn of a session, whose sidecar clears the entries that it is told to. */
class Stage {
  readonly turn: Message[] = [{ role: "user", content: "Read it.", timestamp: 2 }];
  readonly reports: boolean[] = [];
  cleared: number[] = [];
  onClear = async (): Promise<void> => {};
  readonly conversation: Conversation;
  #opened = false;

  constructor() {
    const readMessages = async ({ cursor = "0" }: PageRequest) => {
      const all = this.#opened ? this.turn.map((message, i) => ({ entryId: String(i), message })) : [];
      return { kind: "page", cursor: String(all.length), hasMore: false, entries: all.slice(Number(cursor)) };
    };
    const call = async (method: string) => {
      if (method !== "clear") return { cursor: "", tail: 0, thinking: 0, blocks: [], tokens: 1, turnStart: 1 };
      await this.onClear();
      const stubs = this.cleared.map((i) => ({ entryId: String(i), text: `stub ${i}`, saved: 1000 }));
      return { stubs, tokens: 5000, clearable: 2000, replan: false };
    };
    const services = {
      host: {
        readMessages,
        readEvents: async () => ({ kind: "page", cursor: "0", hasMore: false, events: [] }),
        memorySection: () => "",
        cacheRetention: () => "",
        editsAreCostly: () => false,
        now: () => 0,
        timeZone: () => "UTC",
      },
      sidecar: { call },
      reporter: { assembled: () => {}, transformed: (_: number, did: boolean) => this.reports.push(did) },
    } as unknown as Services;
    this.conversation = new Conversation(services, { agentId: "main", id: "s", key: "", ephemeral: false });
  }

  /** Makes the turn's first request, and then one after each of some reads. */
  static async after(reads: number): Promise<Stage> {
    const stage = new Stage();
    const runtimeSettings = { limits: { maxOutputTokens: 0 } };
    await assemble(stage.conversation, { sessionId: "s", messages: HISTORY, tokenBudget: WINDOW, runtimeSettings });
    stage.#opened = true;
    await stage.send();
    for (let i = 0; i < reads; i++) await stage.call({ path: "a.txt" }, FILE).send();
    return stage;
  }

  call(args: object, text: string): this {
    this.turn.push({ role: "assistant", content: [{ type: "toolCall", arguments: args }] });
    this.turn.push({ role: "toolResult", content: [{ type: "text", text }] });
    return this;
  }

  /** Gives the next request, as it is before the transform. */
  async request(): Promise<Message[]> {
    const tokenBudget = WINDOW - 1000 * (this.turn.length - 1);
    const { messages } = await assemble(this.conversation, {
      sessionId: "s",
      messages: HISTORY,
      prompt: "",
      tokenBudget,
    });
    return [...messages, ...this.turn];
  }

  async send(): Promise<Message[]> {
    return transformed(await this.request(), TRANSFORM);
  }
}

const results = (request: Message[]): string[] => request.filter(({ role }) => role === "toolResult").map(textOf);

test("of results with the same text, only those that were named are replaced, and the mark is not sent", async () => {
  const stage = await Stage.after(3);
  stage.cleared = [4];
  const request = await stage.request();
  for (const sent of [transformed(request, TRANSFORM), transformed(request, TRANSFORM)]) {
    assert.deepEqual(results(sent), [FILE, "stub 4", FILE]);
    assert.deepEqual(sent[0], HISTORY[0]);
  }
  assert.deepEqual(stage.reports, [true]);
});

test("a skill review is sent the stubs of the turn that it reviews, though a short turn came between", async () => {
  const stage = await Stage.after(9);
  stage.cleared = [4, 8];
  const sent = await stage.send();
  const parent = stage.conversation;
  const turn = parent.turn ?? assert.fail("no turn is under way");
  keepForReview(parent, turn);
  keepForReview(parent, { ...turn, requests: 1, clearing: new Clearing([], () => {}) });
  const review = new Conversation(parent.services, { ...parent.session, key: REVIEW_KEY });
  review.parent = parent;
  assert.deepEqual(parentsView(review, [...HISTORY, ...stage.turn]), [sent, parent.lastPlan]);
  assert.equal(results(sent)[3], "stub 8");
});

test("a result that the host has trimmed is still found, and one that it has dropped shifts no stub", async () => {
  const stage = await Stage.after(3);
  stage.cleared = [2, 4];
  const request = (await stage.request())
    .with(3, { role: "toolResult", content: "[Old tool result content cleared]" })
    .with(5, { role: "toolResult", content: `${FILE.slice(0, 1500)}...` });
  assert.deepEqual(results(transformed(request, TRANSFORM)), ["[Old tool result content cleared]", "stub 4", FILE]);
});

test("a result of several blocks is sent the same in its own turn and in later ones", async () => {
  const stage = await Stage.after(0);
  const content = [FILE, "Use offset=101 to go on."].map((text) => ({ type: "text", text }));
  stage.turn.push({ role: "toolResult", content });
  stage.cleared = [1];
  const sent = (await stage.send()).at(-1);
  assert.equal(textOf(sent ?? {}), "stub 1\n…");
  assert.deepEqual(sent, withStub({ role: "toolResult", content }, "stub 1"));
});

test("a result stays whole once a call has the same text", async () => {
  const stage = await Stage.after(1);
  stage.cleared = [2];
  const request = (await stage.call({ content: FILE }, "Written.").request()).toSpliced(3, 1);
  assert.deepEqual(transformed(request, TRANSFORM).slice(1), request.slice(1));
});

test("another session's request is left alone, straight after ours and with our last mark in it", async () => {
  const [ours, theirs] = [await Stage.after(2), await Stage.after(2)];
  ours.cleared = [2];
  const [request, other] = [await ours.request(), await theirs.request()];
  assert.deepEqual(results(transformed(request, TRANSFORM)), ["stub 2", FILE]);
  assert.deepEqual(transformed(other, TRANSFORM), other);
  await ours.send();
  await breathe();
  assert.deepEqual(transformed(request, TRANSFORM), request);
});

test("the budget counts a saving only while the transform makes it", async () => {
  const stage = await Stage.after(2);
  const { budget, turn } = stage.conversation;
  stage.cleared = [2];
  await stage.request(); // The host sends this one as it is.
  assert.equal(budget.tokens, WINDOW - 4000);
  assert.deepEqual((await stage.request())[0], HISTORY[0]);
  assert.equal(budget.tokens, WINDOW - 5000);
  assert.equal(turn?.clearing.clearable, 0);
  assert.deepEqual(stage.reports, [true, false]);
});

test("the stubs stay while the sidecar fails", async () => {
  const stage = await Stage.after(2);
  stage.cleared = [2];
  await stage.send();
  stage.onClear = () => Promise.reject(new Error("gone"));
  assert.deepEqual(results(await stage.call({}, "New.").send()), ["stub 2", FILE, "New."]);
});
