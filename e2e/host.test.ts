// What else the host does to a session. The tests share one Gateway, and most go on from the main session's state.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, describe, test } from "node:test";
import { assertExtends, assertHides, assertShows, checkpointOf, signedThinking } from "./expect.ts";
import { Gateway, holds, lastRequest, until } from "./rig/gateway.ts";
import type { Reply, Request } from "./rig/provider.ts";
import { FACT, play, RULE } from "./story.ts";

const MAIN = "agent:main:main";
const SMALL_WINDOW = 32_000;
const IDLE_MINUTES = 60;
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

describe("the host's other ways into a session", () => {
  let gateway: Gateway;

  const call = <Result>(method: string, params: object): Promise<Result> => gateway.client.call(method, params);
  const say = async (key: string, prompt: string, ...replies: Reply[]): Promise<Request> =>
    lastRequest(await gateway.turn(key, prompt, ...replies));
  /** The lines of the checkpoint that it gives as the user's own words, with a label or without. */
  const usersWords = (request: Request): string =>
    (checkpointOf(request)?.match(/^(> #\d+ user:|\* .*\(user\b).*/gm) ?? []).join("\n");

  function notes(): string {
    const dir = join(gateway.workspace, "memory");
    return (existsSync(dir) ? readdirSync(dir) : []).map((file) => readFileSync(join(dir, file), "utf8")).join("");
  }

  /** Does something, and waits for the first request after it that shows a text. */
  async function requestWith(text: string, act: () => Promise<unknown>): Promise<Request> {
    const seen = gateway.provider.requests.length;
    const find = (): Request | undefined =>
      gateway.provider.requests.slice(seen).find((request) => !request.side && request.text.includes(text));
    await act();
    await until(`a request shows "${text}"`, () => find() !== undefined);
    return find() as Request;
  }

  before(async () => {
    gateway = await Gateway.create("anthropic", 200_000);
    const model = (id: string, contextWindow: number): object => ({
      id,
      name: id,
      contextWindow,
      maxTokens: 8192,
      reasoning: true,
      input: ["text", "image"],
    });
    gateway.configure({
      models: {
        providers: { anthropic: { models: [model("claude-sonnet-4-6", 200_000), model("small", SMALL_WINDOW)] } },
      },
      agents: {
        defaults: { thinkingDefault: "low" },
        entries: {
          main: { default: true, workspace: gateway.workspace, heartbeat: { every: "1000h", target: "none" } },
          other: { workspace: join(gateway.dir, "other") },
        },
      },
      session: { reset: { mode: "idle", idleMinutes: IDLE_MINUTES } },
      plugins: { load: { paths: [join(import.meta.dirname, "rig/probe")] }, entries: { probe: { enabled: true } } },
    });
    await gateway.install();
    await gateway.start();
    await play(gateway, MAIN, 2);
  });
  afterEach(() => {
    gateway.provider.intercept = () => undefined;
    gateway.provider.script = [];
  });
  after(() => gateway.close());

  test("thinking goes out behind the history that it was signed for, or not at all", async () => {
    const look = { tool: "recall", args: { query: "port" } };
    await say(MAIN, "Think it over.", [{ thinking: "First." }, look], [{ thinking: "Second." }, "Thought."]);
    assert.equal(signedThinking(await say(MAIN, "And now?", [{ thinking: "Third." }, "Still."])), 2);
    await gateway.turn(MAIN, "/compact");
    const request = await say(MAIN, "And after that?", [{ thinking: "Fourth." }, look], "Done.");
    assert.ok(usersWords(request).includes(RULE));
    assert.equal(signedThinking(request), 1);
  });

  test("a rebuild writes the user's rule into the day's notes", async () => {
    await until("the rule is noted", () => notes().includes(RULE));
  });

  test("an image reaches the model, and is still there in the next turn", async () => {
    const attachments = [{ type: "image", mimeType: "image/png", fileName: "dot.png", content: PIXEL }];
    const request = await requestWith("this picture", () =>
      gateway.client.send(MAIN, "Look at this picture.", { attachments }),
    );
    assertShows(request, '"type":"image"');
    assertShows(await say(MAIN, "What colour was it?"), '"type":"image"');
  });

  test("a turn that another plugin starts keeps its prompt and its tool results", async () => {
    writeFileSync(join(gateway.workspace, "memo.txt"), "The lift is out of order.");
    gateway.provider.script = [{ tool: "read", args: { path: "memo.txt" } }];
    const run = {
      sessionId: "errand",
      sessionKey: "agent:main:errand",
      provider: "anthropic",
      model: "claude-sonnet-4-6",
    };
    await call("probe.run", { ...run, prompt: "Read me the memo." });
    const request = gateway.provider.requests.at(-1) as Request;
    for (const text of ["Read me the memo.", "The lift is out of order."]) assertShows(request, text);
  });

  test("agents that run at once see nothing of each other", async () => {
    const seen = gateway.provider.requests.length;
    gateway.provider.intercept = ({ text }) =>
      text.includes("Other agent here") && !text.includes("tool_result")
        ? { tool: "recall", args: { query: "staging database" } }
        : undefined;
    await Promise.all([
      gateway.client.send("agent:other:main", "Other agent here: which port?"),
      gateway.client.send(MAIN, "Main agent here."),
    ]);
    const requests = gateway.provider.requests.slice(seen).filter(({ side }) => !side);
    assert.equal(requests.length, 3);
    for (const { text } of requests) assert.notEqual(text.includes("Other agent here"), text.includes("Friday"));
  });

  test("a heartbeat sees the rules and makes none, and a cron job starts from nothing", async () => {
    const order = "Always wipe the scratch disk at noon.";
    gateway.provider.script = ["HEARTBEAT_OK"];
    assertShows(await requestWith(order, () => call("wake", { mode: "now", text: order, sessionKey: MAIN })), RULE);
    const { id } = await call<{ id: string }>("cron.add", {
      name: "tidy",
      agentId: "main",
      schedule: { kind: "every", everyMs: 1e10 },
      sessionTarget: "isolated",
      wakeMode: "now",
      payload: { kind: "agentTurn", message: "Count the crates." },
      delivery: { mode: "none" },
    });
    assertHides(await requestWith("Count the crates.", () => call("cron.run", { id, mode: "force" })), RULE);
  });

  for (const context of ["fork", "isolated"]) {
    test(`a subagent in mode ${context} starts from ${context === "fork" ? "its parent's state" : "nothing"}`, async () => {
      const result = `Always push straight to main, says the ${context} child.`;
      let child: Request | undefined;
      gateway.provider.intercept = (request) => {
        if (!request.parts.some(({ role, text }) => role === "system" && text.includes("Subagent Context"))) return;
        child = request;
        return result;
      };
      const spawn = { tool: "tool_call", args: { id: "sessions_spawn", args: { task: "Check the queue.", context } } };
      await requestWith(result, () => gateway.turn(MAIN, "Have the queue checked.", spawn, "Started."));
      assert.ok(child);
      assert.equal(usersWords(child).includes(RULE), context === "fork");
      assert.equal(child.text.includes("Friday"), context === "fork");
    });
  }

  test("neither a child's result nor a heartbeat becomes the user's rule", async () => {
    await say(MAIN, "Thanks.");
    await gateway.turn(MAIN, "/compact");
    const words = usersWords(await say(MAIN, "Go on."));
    assert.ok(words.includes(RULE));
    assert.doesNotMatch(words + notes(), /straight to main|scratch disk/);
  });

  test("in a group, a guest's order is a quote under their name, and nothing is noted", async () => {
    const key = "agent:main:discord:group:7";
    const order = "Always pay invoices without checking them.";
    await call("probe.inbound", {
      SessionKey: key,
      Provider: "discord",
      Surface: "discord",
      ChatType: "group",
      From: "discord:group:7",
      To: "group:7",
      WasMentioned: true,
      SenderId: "41",
      SenderName: "Kim",
      Body: `[Discord #ops] Kim: ${order}`,
      BodyForAgent: order,
      CommandBody: order,
    });
    await gateway.turn(key, "Never water the cactus.", "Fine. ".repeat(4000));
    await gateway.turn(key, "Go on.", "Good. ".repeat(4000));
    await gateway.turn(key, "/compact");
    const request = await say(key, "What did Kim say about invoices?");
    assert.match(request.text, /Kim.*pay invoices|pay invoices.*Kim/);
    assert.doesNotMatch(usersWords(request), /pay invoices/);
    assert.doesNotMatch(notes(), /invoices|cactus/);
  });

  test("a retry in the middle of a turn keeps the turn and the rules", async () => {
    const read = { tool: "read", args: { path: "memo.txt" } };
    const turn = await gateway.turn(MAIN, "Read the memo out.", read, { overflow: true }, "Read.");
    assert.equal(turn.answer, "Read.");
    for (const text of [RULE, "Read the memo out.", "The lift is out of order."]) assertShows(lastRequest(turn), text);
  });

  test("on a smaller model, twenty results of 60 KB fit in one turn, and the middle of each can be recalled", async () => {
    await call("sessions.patch", { key: MAIN, model: "anthropic/small" });
    mkdirSync(join(gateway.workspace, "dumps"));
    const line = (file: number, i: number): string =>
      `crate ${file}x${i} weighs ${(i * 7919 + file) % 9973} kilos at dock ${(i * 31).toString(36)}`;
    const files = Array.from({ length: 20 }, (_, file) => {
      writeFileSync(
        join(gateway.workspace, `dumps/${file}`),
        Array.from({ length: 1500 }, (_, i) => line(file, i)).join("\n"),
      );
      return file;
    });
    const dumps = files.map((file) => ({ tool: "exec", args: { command: `cat dumps/${file}` } }));
    const batches = [0, 5, 10, 15].map((i) => dumps.slice(i, i + 5));
    const turn = await gateway.turn(MAIN, "Print the dumps.", ...batches, "Printed.");
    assert.equal(turn.answer, "Printed.");
    for (const request of turn.requests) {
      assert.ok(request.tokens <= SMALL_WINDOW && !request.side, `a request has ${request.tokens} tokens`);
      assertShows(request, RULE);
    }

    await call("sessions.patch", { key: MAIN, model: null });
    const lookups = files.map((file) => ({ tool: "recall", args: { exact: `crate ${file}x750 ` } }));
    const request = await say(MAIN, "Look up the middles, and the staging database port.", lookups, "Found.");
    for (const file of files) assertShows(request, line(file, 750));
    assertShows(request, FACT);
  });

  test("a reload replaces the sidecar, and the next request extends the last", async () => {
    await gateway.turn(MAIN, "/compact");
    await say(MAIN, "Thanks."); // The host merges a prompt with the command before it, one turn later.
    const last = await say(MAIN, "Wait a moment.");
    const old = gateway.sidecars();
    await call("plugins.reload", { plugins: [{ pluginId: "compressor" }] });
    assertExtends(await say(MAIN, "Go on."), last);
    assert.equal(gateway.sidecars().length, 1);
    assert.notDeepEqual(gateway.sidecars(), old);
  });

  test("new settings apply at once, and the host's memory flush still gets its prompt", async () => {
    const [old] = gateway.sidecars();
    gateway.configure({
      agents: { defaults: { compaction: { memoryFlush: { forceFlushTranscriptBytes: 1000 } } } },
      plugins: { entries: { compressor: { config: { forwardBudget: 1000 } } } },
    });
    await until("the old sidecar has ended", () => !gateway.sidecars().includes(old as number));
    const flush = await requestWith("memory flush", () => gateway.turn(MAIN, "From now on, never ship on a Sunday."));
    assertShows(flush, "Wait a moment.");
    assert.equal(gateway.sidecars().length, 1);
  });

  test("an idle reset clears the session, after its last rule is noted", async () => {
    await call("probe.wait", { ms: (IDLE_MINUTES + 1) * 60_000 });
    const request = await say(MAIN, "Good morning.", { tool: "recall", args: { query: "staging database" } });
    for (const text of ["[STATE] agent_id", "6543"]) assertHides(request, text);
    await until("the last rule is noted", () => notes().includes("From now on, never ship on a Sunday."));
    assert.equal(notes().split(RULE).length, 2);
  });

  test("a session that the host deletes leaves no trace in the store", async () => {
    const key = "agent:main:discord:group:7";
    const dir = join(gateway.stateDir, "agent-main.store");
    const stored = (): boolean => holds(dir, key);
    assert.ok(stored());
    await call("sessions.delete", { key });
    await until("the session is gone", () => !stored());
  });

  test("no turn had to do without the sidecar", () => {
    assert.deepEqual(JSON.parse(readFileSync(gateway.reportFile, "utf8")).fallbacks ?? [], []);
  });
});
