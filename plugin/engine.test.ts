// The engine and its sync, between a played host and a played sidecar.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { setImmediate as breathe } from "node:timers/promises";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Assembled, AssembleParams } from "./calls.ts";
import { Engine } from "./engine.ts";
import { type Host, HostChanged, type PageRequest } from "./host.ts";
import { type Message, textOf } from "./message.ts";
import type { Caller } from "./sidecar.ts";
import type { Session } from "./sync.ts";
import type { Feed } from "./transcript.ts";

const REF = { sessionId: "s", sessionKey: "agent:main:main" };
const REVIEW = { sessionId: "r", sessionKey: "agent:main:internal-session-effects:skill-workshop-review_1" };
const PAGE = 2;

const root = mkdtempSync(join(tmpdir(), "engine-"));
after(() => rmSync(root, { recursive: true }));

class Stage {
  readonly history: Message[] = [];
  /** The entries that the sidecar holds, and its cursor. */
  held: string[] = [];
  cursor = "";
  readonly calls: string[] = [];
  readonly reports: string[] = [];
  /** Run before each read of the transcript, and each call on a session that is not a scratch. */
  onRead = async (): Promise<void> => {};
  onCall = async (): Promise<void> => {};
  readonly pluginDir = mkdtempSync(join(root, "plugin-"));
  readonly engine: Engine;

  constructor(messages: number) {
    this.add(messages);
    const host = {
      readEvents: async () => ({ kind: "page", cursor: "0", hasMore: false, events: [] }),
      readMessages: async ({ cursor = "0" }: PageRequest) => {
        await this.onRead();
        const page = this.history.slice(Number(cursor), Number(cursor) + PAGE);
        const end = Number(cursor) + page.length;
        const entries = page.map((message) => ({ entryId: textOf(message), message }));
        return { kind: "page", cursor: String(end), hasMore: end < this.history.length, entries };
      },
      cacheRetention: () => "short",
      memorySection: () => "",
      isIncognito: () => false,
      now: () => 0,
      timeZone: () => "UTC",
      warn: () => {},
    } as unknown as Host;
    const call = async (method: string, { session, feed }: { session: Session; feed?: Feed }) => {
      this.calls.push(session.ephemeral ? `scratch ${method}` : method);
      if (!session.ephemeral) await this.#take(feed);
      const checkpoint = session.ephemeral ? "scratch" : "checkpoint";
      return { cursor: this.cursor, checkpoint, tail: 0, thinking: 0, blocks: [], tokens: 1, steered: true };
    };
    this.engine = new Engine({
      host,
      pluginDir: this.pluginDir,
      sidecar: { call, close: async () => {} } as Caller,
      reporter: {
        turnBegan: (_, runtime) => void this.reports.push(runtime),
        assembled: () => void this.reports.push("assembled"),
        fellBack: (_, cause) => void this.reports.push(cause),
        transformed: () => {},
        flush: async () => {},
      },
    });
  }

  add(messages: number): void {
    for (let i = 0; i < messages; i++) {
      this.history.push({ role: "user", content: `m${this.history.length}`, timestamp: this.history.length });
    }
  }

  open(more: Partial<AssembleParams> = {}): Promise<Assembled> {
    const runtimeSettings = { limits: { maxOutputTokens: 0 } };
    return this.engine.instance().assemble({ ...REF, messages: this.history, prompt: "", runtimeSettings, ...more });
  }

  /** Leaves the file of `forget`, as if written some time ago. */
  forget(until: number | string, secondsAgo = 0): void {
    const stateDir = mkdtempSync(join(root, "state-"));
    const path = join(stateDir, "forgotten");
    writeFileSync(join(this.pluginDir, "state-dir"), stateDir);
    writeFileSync(path, `${until}\n`);
    utimesSync(path, new Date(), Date.now() / 1000 - secondsAgo);
  }

  async #take(feed?: Feed): Promise<void> {
    await this.onCall();
    if (!feed) return;
    if (!feed.restart && feed.from !== this.cursor) throw new ConnectError("elsewhere", Code.FailedPrecondition);
    this.held = [...(feed.restart ? [] : this.held), ...feed.entries.map(({ id }) => id)];
    this.cursor = feed.cursor;
  }
}

const head = ({ messages }: Assembled): string => textOf(messages[0] ?? {});
const fail = (error: Error) => (): Promise<never> => Promise.reject(error);

test("a backlog arrives once and in order, and a warm turn is one call", async () => {
  const stage = new Stage(7);
  await stage.open();
  stage.add(2);
  stage.calls.length = 0;
  await stage.open();
  assert.deepEqual(stage.calls, ["assemble"]);
  assert.deepEqual(stage.held, stage.history.map(textOf));
});

test("a sidecar that has lost its store gets the transcript again, within the turn", async () => {
  const stage = new Stage(5);
  await stage.open();
  Object.assign(stage, { held: [], cursor: "" });
  assert.equal(head(await stage.open()), "checkpoint");
  assert.deepEqual(stage.held, stage.history.map(textOf));
});

test("behind the host's fence, a turn is planned from what is stored", async () => {
  const stage = new Stage(3);
  await stage.open();
  stage.onRead = fail(Object.assign(new Error("fenced"), { name: "SessionTranscriptReadFenceError" }));
  assert.equal(head(await stage.open()), "checkpoint");
  assert.equal(stage.reports.at(-1), "assembled");
});

test("a commit never fails, and the next turn makes up for it", async () => {
  const stage = new Stage(3);
  const { onCall } = stage;
  stage.onCall = fail(new Error("down"));
  assert.deepEqual(await stage.engine.instance().commitTurn({ ...REF, advancementKey: "k" }), { status: "committed" });
  stage.onCall = onCall;
  await stage.open();
  assert.deepEqual(stage.held, stage.history.map(textOf));
});

test("while a backlog loads, a scratch session answers and is then deleted", async (t) => {
  t.mock.timers.enable({ apis: ["setInterval"] });
  const stage = new Stage(7);
  const { promise, resolve } = Promise.withResolvers<void>();
  stage.onCall = () => promise;
  const answer = stage.open();
  await breathe();
  t.mock.timers.tick(1200);
  assert.equal(head(await answer), "scratch");
  assert.deepEqual(stage.calls, ["ingest", "scratch assemble", "scratch delete"]);
  resolve();
  assert.equal(head(await stage.open()), "checkpoint");
  assert.deepEqual(stage.held, stage.history.map(textOf));
});

test("a hung sidecar holds a turn for three seconds, which then has the last checkpoint", async (t) => {
  t.mock.timers.enable({ apis: ["setInterval"] });
  const stage = new Stage(3);
  await stage.open();
  stage.onCall = () => new Promise(() => {});
  const answer = stage.open();
  await breathe();
  t.mock.timers.tick(1200);
  await breathe();
  t.mock.timers.tick(1800);
  assert.deepEqual((await answer).messages.map(textOf), ["checkpoint", "m0", "m1", "m2"]);
  assert.match(stage.reports.at(-1) ?? "", /no plan within 3 s/);
});

test("a loop call keeps the host's edits, until the turn outgrows its plan", async () => {
  const stage = new Stage(3);
  await stage.open({ tokenBudget: 100 });
  const messages = [{ role: "user", content: "with its image" }];
  const loop = (tokenBudget: number) => stage.engine.instance().assemble({ ...REF, messages, prompt: "", tokenBudget });
  assert.equal(head(await loop(1000)), "with its image");
  assert.equal(head(await loop(900)), "checkpoint");
});

test("a loop call that carries the turn itself gets it back", async () => {
  const stage = new Stage(3);
  const messages = [...(await stage.open()).messages, { role: "user", content: "the prompt" }];
  assert.deepEqual((await stage.engine.instance().assemble({ ...REF, messages })).messages, messages);
});

test("doctor learns of a turn on a CLI backend", async () => {
  const stage = new Stage(3);
  await stage.engine.instance().bootstrap({ ...REF, runtimeSettings: { executionHost: { id: "cli:claude-cli" } } });
  assert.deepEqual(stage.reports, ["claude-cli"]);
});

test("on a host that has lost its transcript feed, a scratch session answers", async () => {
  const stage = new Stage(3);
  stage.onRead = fail(new HostChanged("gone"));
  assert.equal(head(await stage.open()), "scratch");
});

for (const [name, until, secondsAgo, sent] of [
  ["a plan from before a forget is dropped, with the messages up to then", 1, 0, ["m2", "m3"]],
  ["a plan from after a forget still holds", 1, 60, ["checkpoint", "m0", "m1", "m2", "m3"]],
  ["a time of forgetting that cannot be read hides all before it was written", "torn", 0, []],
] as const) {
  test(`without the sidecar, ${name}`, async () => {
    const stage = new Stage(4);
    await stage.open();
    stage.forget(until, secondsAgo);
    stage.onCall = fail(new Error("down"));
    assert.deepEqual((await stage.open()).messages.map(textOf), sent);
  });
}

test("without the sidecar, only a summary from after a forget is sent", async () => {
  const stage = new Stage(4);
  stage.forget(2);
  stage.onCall = fail(new Error("down"));
  for (const [timestamp, sent] of [
    [2, ["m3"]],
    [9, ["summary", "m3"]],
  ] as const) {
    const messages = [{ role: "compactionSummary", summary: "summary", timestamp }, ...stage.history];
    assert.deepEqual((await stage.open({ messages })).messages.map(textOf), sent);
  }
});

for (const before of [0, 2]) {
  test(`an internal run gets the plan that its parent had after ${before} messages, and is counted`, async () => {
    const stage = new Stage(before);
    await stage.open();
    stage.add(1);
    stage.history.push({ role: "assistant", content: "done", timestamp: 9 });
    await stage.engine.instance().commitTurn({ ...REF, advancementKey: "k" });
    // The run does not get the turns that came while it waited.
    stage.history.push({ role: "assistant", content: "later", timestamp: 10 });
    await stage.engine.instance().commitTurn({ ...REF, advancementKey: "l" });
    stage.history.pop();
    stage.calls.length = 0;

    const run = stage.engine.instance();
    const { messages } = await run.assemble({ ...REVIEW, messages: stage.history });
    await run.dispose();
    assert.deepEqual(messages.map(textOf), ["checkpoint", ...stage.history.map(textOf)]);
    assert.deepEqual(stage.calls, ["countRun"]);

    const stranger = stage.history.map((message) => ({ ...message, content: "from another session" }));
    assert.equal(head(await stage.open({ ...REVIEW, messages: stranger })), "from another session");
    stage.forget(9);
    assert.deepEqual((await stage.open(REVIEW)).messages, []);
  });
}

test("a session that has a plan waits for a restarted sidecar, and makes no scratch", async (t) => {
  t.mock.timers.enable({ apis: ["setInterval"] });
  const stage = new Stage(3);
  await stage.open();
  stage.onCall = fail(new Error("killed"));
  await stage.open();
  const { promise, resolve } = Promise.withResolvers<void>();
  stage.onCall = () => promise;
  const answer = stage.open();
  await breathe();
  t.mock.timers.tick(1200);
  await breathe();
  resolve();
  assert.equal(head(await answer), "checkpoint");
  assert.equal(stage.reports.at(-1), "assembled");
});

test("a pin from chat gives the turn under way one new plan", async () => {
  const stage = new Stage(2);
  const { messages } = await stage.open({ tokenBudget: 100_000 });
  const loop = () => stage.engine.instance().assemble({ ...REF, messages, prompt: "", tokenBudget: 100_000 });
  const plans = (): number => stage.calls.filter((name) => name === "assemble").length;
  await loop();
  assert.equal(plans(), 1);
  await stage.engine.conversation(REF).command("pin Be brief.", true);
  await loop();
  await loop();
  assert.equal(plans(), 2);
});
