// The life of one long session, which each API's test file plays on a Gateway of its own. Each test goes on from
// where the one before left the session, because a Gateway is slow to start.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { assertExtends, assertHides, assertShows, checkpointOf } from "./expect.ts";
import { Gateway, lastRequest, processes, type Turn, until } from "./rig/gateway.ts";
import type { Request } from "./rig/provider.ts";
import { type Api, countTokens } from "./rig/request.ts";
import { FACT, play, QUESTION, RULE } from "./story.ts";

const WINDOW = 64_000;
const STEPS = 42;
const SESSION = "agent:main:long";

export function testSession(api: Api): void {
  let gateway: Gateway;
  let turns: Turn[];
  let requests: Request[];

  /** Runs a turn that must be answered, and returns its request. */
  async function say(prompt: string): Promise<Request> {
    const turn = await gateway.turn(SESSION, prompt, "Noted.");
    assert.equal(turn.answer, "Noted.");
    return lastRequest(turn);
  }

  before(async () => {
    gateway = await Gateway.create(api, WINDOW);
    await gateway.install();
    await gateway.start();
    turns = await play(gateway, SESSION, STEPS);
    requests = turns.flatMap((turn) => turn.requests);
  });
  after(() => gateway.close());

  test("a rule and a fact from turn 1 reach the model after three windows of history", async () => {
    const history = countTokens(turns.map(({ answer }) => ({ text: answer })));
    assert.ok(history > 3 * WINDOW, `the answers come to only ${history} tokens`);
    for (const request of requests) assertShows(request, RULE);
    const request = await say(QUESTION);
    assert.ok(checkpointOf(request)?.includes(RULE), "the rule is not in a checkpoint");
    assertShows(request, FACT);
  });

  test("no request is over the window, and none is for a summary", () => {
    for (const { tokens, side } of requests) {
      assert.ok(tokens <= WINDOW, `a request has ${tokens} tokens`);
      assert.ok(!side);
    }
  });

  test("each request extends the one before, but for a few rebuilds and clearings", () => {
    const stubsIn = ({ text }: Request): number => text.split("[Cleared to save room").length;
    let rebuilds = 0;
    requests.reduce((previous, request) => {
      const same = checkpointOf(request) === checkpointOf(previous) && stubsIn(request) === stubsIn(previous);
      if (same) assertExtends(request, previous);
      else rebuilds++;
      return request;
    });
    assert.ok(rebuilds > 0 && rebuilds <= STEPS / 3, `${rebuilds} rebuilds in ${STEPS} turns`);
  });

  test("the host's memory instructions reach the model", () => {
    for (const request of requests) assertShows(request, "## Memory Recall");
  });

  test("the model sees the recall tool, and it finds what the request lacks", async () => {
    const line = turns[2]?.answer.split("\n")[100] ?? assert.fail("the story is too short");
    const turn = await gateway.turn(SESSION, "Look that up.", { tool: "recall", args: { query: line } }, "Found.");
    const [asking, answering] = turn.requests;
    assert.ok(asking && answering);
    assert.ok(asking.parts.some(({ role, text }) => role === "tools" && text.includes('"name":"recall"')));
    assertHides(asking, line);
    const result = answering.parts.findLast(({ role, text }) => role === "tool" || text.includes('"tool_result"'));
    assert.ok(result?.text.includes(line), `recall gave: ${result?.text}`);
  });

  test("/compact writes a checkpoint with no provider call", async () => {
    const old = await say("That is all for the load runs.");
    const { answer, requests } = await gateway.turn(SESSION, "/compact the staging database");
    assert.deepEqual(requests, []);
    assert.match(answer, /compacted/i);
    assert.doesNotMatch(answer, /skipped|failed/i);
    const request = await say("Carry on.");
    assert.notEqual(checkpointOf(request), checkpointOf(old));
    assertShows(request, RULE);
  });

  test("a request that the provider finds too long is retried smaller", async () => {
    await gateway.turn(SESSION, "Repeat your last report.", turns.at(-1)?.answer ?? "");
    await gateway.turn(SESSION, "And the one before.", turns.at(-2)?.answer ?? "");
    const turn = await gateway.turn(SESSION, "Sum it up.", { overflow: true }, "Summed up.");
    assert.equal(turn.answer, "Summed up.");
    const [refused, retry, ...others] = turn.requests;
    assert.ok(refused && retry && others.length === 0, `${turn.requests.length} requests`);
    assert.ok(retry.tokens < refused.tokens, `${refused.tokens} tokens, and then ${retry.tokens}`);
    assertShows(retry, RULE);
    assertShows(retry, "Sum it up.");
  });

  // The rest does not depend on the provider's API.
  if (api !== "anthropic") return;

  test("/context works", async () => {
    const { answer } = await gateway.turn(SESSION, "/context list");
    assert.match(answer, /Context breakdown/);
    assert.doesNotMatch(answer, /error|failed/i);
  });

  test("the sidecar ends with a killed Gateway, and the next request still extends the last", async () => {
    await say("Thanks."); // The host merges a prompt with the command before it, one turn later.
    const last = await say("I will be back in a minute.");
    const sidecars = gateway.sidecars();
    assert.equal(sidecars.length, 1);
    await gateway.stop("SIGKILL");
    await until("the sidecar has ended", () => !processes().some(({ pid }) => sidecars.includes(pid)));
    await gateway.start();
    assertExtends(await say("I am back."), last);
  });

  for (const signal of ["SIGKILL", "SIGSTOP"] as const) {
    test(`after ${signal} to the sidecar the turn is answered, and the next has its pack`, async (t) => {
      const sidecar = gateway.sidecars()[0] ?? assert.fail("no sidecar is running");
      process.kill(sidecar, signal);
      t.after(() => gateway.sidecars().includes(sidecar) && process.kill(sidecar, "SIGKILL"));
      assertShows(await say("Are you there?"), RULE);
      await until("the sidecar is given up", () => !gateway.sidecars().includes(sidecar));
      const request = await say(QUESTION);
      assert.ok(checkpointOf(request)?.includes(RULE));
      assertShows(request, FACT);
      const [replacement, ...others] = gateway.sidecars();
      assert.ok(replacement && replacement !== sidecar && others.length === 0, "want one new sidecar");
    });
  }

  test("nothing from before /new comes back, not through recall either", async () => {
    await gateway.turn(SESSION, "/new");
    const turn = await gateway.turn(
      SESSION,
      QUESTION,
      { tool: "recall", args: { query: "staging database" } },
      "No idea.",
    );
    assert.equal(turn.requests.length, 2);
    for (const text of [RULE, "6543", "load run"]) assertHides(lastRequest(turn), text);
  });
}
