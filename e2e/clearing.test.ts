// Long turns, in which the results that the model has seen give way to stubs.
import assert from "node:assert/strict";
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, describe, test } from "node:test";
import { assertExtends, assertHides, assertShows } from "./expect.ts";
import { contentOf, isWhole, type Mode, read, readAll, resultsOf, STUB, stubsIn, writeFiles } from "./reader.ts";
import { Gateway, lastRequest, until } from "./rig/gateway.ts";
import type { Reply, Request } from "./rig/provider.ts";

const READS = 60;
const FAILURE = "pool_test.go:9: got 2, want 3";

describe("clearing", () => {
  let gateway: Gateway;

  before(async () => {
    gateway = await Gateway.create("anthropic", 200_000);
    // A skill review would take its answers from the next test's script.
    gateway.configure({ skills: { workshop: { autonomous: { mode: "off" } } } });
    await gateway.install();
    await gateway.start();
    writeFiles(gateway, READS);
  });
  afterEach(() => {
    gateway.provider.intercept = () => undefined;
  });
  after(() => gateway.close());

  async function readsStaySmall(mode: Mode, log: (line: string) => void): Promise<void> {
    const { clearings, largest } = await readAll(gateway, `agent:main:${mode[0]}`, READS, mode);
    log(`${clearings} clearings; the largest request has ${largest} tokens`);
    assert.ok(largest <= 60_000, `a request has ${largest} tokens`);
    assert.ok(clearings <= READS / 8, `${clearings} clearings`);
  }

  /** Runs a turn that reads until it has a stub, and then takes its replies from `next`. */
  function readUntilCleared(session: string, next: (request: Request) => Reply | Promise<Reply>) {
    gateway.provider.intercept = (request) =>
      stubsIn(request) > 0 ? next(request) : read(resultsOf(request).length % READS);
    return gateway.turn(session, "Read every part.");
  }

  test("a turn of 60 reads sends no request over 60,000 tokens", (t) =>
    readsStaySmall("direct", (line) => t.diagnostic(line)));

  test("doctor has the proof", async () => {
    const stdout = await gateway.binary("doctor");
    assert.match(stdout, /ok +clearing +the request of .* went through/);
  });

  test("a stub's handle opens the result, and a call with the same text keeps it", async () => {
    let replies: Reply[] | undefined;
    const { requests } = await readUntilCleared("agent:main:copy", (request) => {
      const handle = /recall (#\d+)/.exec(resultsOf(request)[0] ?? "")?.[1];
      replies ??= [
        { tool: "recall", args: { handle } },
        { tool: "write", args: { content: contentOf(0), path: "copy.js" } },
      ];
      return replies.shift() ?? "Copied.";
    });
    const [recalled, written] = requests.slice(-2);
    assert.ok(recalled && written);
    assert.ok(resultsOf(recalled)[0]?.includes(STUB) && isWhole(resultsOf(recalled).at(-1), 0));
    const call = written.parts.findLast(({ text }) => text.startsWith('{"type":"tool_use"'));
    assert.equal(JSON.parse(call?.text ?? "{}").input.content, contentOf(0));
  });

  test("nothing reaches a session that has the very same texts meanwhile", async () => {
    let twin: Request[] = [];
    await readUntilCleared("agent:main:first", async (request) => {
      const reads = [read(0), read(1), read(2)];
      gateway.provider.intercept = () => undefined;
      twin = (await gateway.turn("agent:main:twin", "Read every part.", ...reads, "Read.")).requests;
      assert.ok(stubsIn(request) > reads.length);
      twin.push(lastRequest(await gateway.turn("agent:main:twin", contentOf(0), "Seen.")));
      return "Done.";
    });
    assert.equal(twin.length, 5);
    for (const request of twin) {
      assertHides(request, STUB);
      assert.ok(resultsOf(request).every(isWhole));
    }
    assertShows(twin[4] as Request, contentOf(0));
  });

  async function transcriptOf(sessionKey: string): Promise<string> {
    return JSON.stringify(await gateway.client.call("chat.history", { sessionKey, limit: 200 }));
  }

  /** Has `make test` print a log that ends in a failure, and gives what the model gets. */
  async function runTests(session: string, passes: number): Promise<string> {
    const lines = Array.from({ length: passes }, (_, i) => `=== RUN   TestStep${i}\n--- PASS: TestStep${i} (0.00s)\n`);
    writeFileSync(join(gateway.workspace, "test.log"), `${lines.join("")}--- FAIL: TestDrain (0.00s)\n${FAILURE}\n`);
    writeFileSync(join(gateway.workspace, "Makefile"), "test:\n\t@cat test.log; false\n");
    const call = { tool: "exec", args: { command: "make test" } };
    return resultsOf(lastRequest(await gateway.turn(session, "Test it.", call, "Tested.")))[0] ?? "";
  }

  test("the host's transcript keeps a result that was cleared", async () => {
    const transcript = await transcriptOf("agent:main:first");
    assert.ok(transcript.includes("limit50 = computeShare(0,") && !transcript.includes(STUB));
  });

  test("it keeps all of a test log too, of which the model gets the failure, in the next turn as well", async () => {
    const session = "agent:main:tests";
    const result = await runTests(session, 100);
    assert.ok(result.includes(FAILURE) && !result.includes("TestStep50"), result);
    assert.match(await transcriptOf(session), /TestStep50/);
    const last = gateway.provider.requests.at(-1) ?? assert.fail();
    assertExtends(lastRequest(await gateway.turn(session, "Thanks.", "Welcome.")), last);
  });

  test("a test log of 138 KB, whose failure the host cuts off, does not pass for a success", async () => {
    const result = await runTests("agent:main:log", 2600);
    assert.equal(Math.round(statSync(join(gateway.workspace, "test.log")).size / 1000), 138);
    assert.match(result, /Its end is missing and may report a failure/);
    assert.doesNotMatch(result, /intact|TestStep900/);
  });

  test("requests go on extending each other across a restart of the sidecar, and of the Gateway", async () => {
    const session = "agent:main:restart";
    let killed = false;
    const { requests } = await readUntilCleared(session, async () => {
      if (killed) return "Done.";
      const sidecar = gateway.sidecars()[0] ?? assert.fail("no sidecar is running");
      killed = process.kill(sidecar, "SIGKILL");
      await until("the sidecar has ended", () => !gateway.sidecars().includes(sidecar));
      return read(0);
    });
    const [cleared, last] = requests.slice(-2);
    assert.ok(cleared && last);
    assertExtends(last, cleared);
    assert.ok(isWhole(resultsOf(last).at(-1), 0), "a result was cleared for being like an earlier one");

    await gateway.stop("SIGKILL");
    await gateway.start();
    assertExtends(lastRequest(await gateway.turn(session, "Thanks.", "Welcome.")), last);
  });

  test("under Code Mode too, a turn of 60 reads sends no request over 60,000 tokens", async (t) => {
    await gateway.reconfigure({ tools: { codeMode: true } });
    await readsStaySmall("Code Mode", (line) => t.diagnostic(line));
  });
});
