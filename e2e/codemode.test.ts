// The long session under Code Mode, where the model has one tool that runs a script, and the script calls the others.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { assertExtends, assertHides, assertShows, checkpointOf } from "./expect.ts";
import { Gateway, lastRequest, type Turn } from "./rig/gateway.ts";
import type { Request } from "./rig/provider.ts";
import { countTokens } from "./rig/request.ts";
import { FACT, open, QUESTION, RULE, work } from "./story.ts";

const WINDOW = 64_000;
const STEPS = 20;
const SESSION = "agent:main:scripts";
const READ = "limits.txt";
const EDITED = "pool.conf";
/** Only a nested call's result holds this. The script that reads it returns something else. */
const UNSEEN = "The courier's locker opens with the word marzipan.";

describe("a long session under Code Mode", () => {
  let gateway: Gateway;
  const turns: Turn[] = [];
  let requests: Request[];

  before(async () => {
    gateway = await Gateway.create("anthropic", WINDOW);
    gateway.configure({ tools: { codeMode: true } });
    await gateway.install();
    await gateway.start();
    writeFileSync(join(gateway.workspace, READ), `Uploads are capped at 40 MB.\n${UNSEEN}\n`);
    writeFileSync(join(gateway.workspace, EDITED), "size = 8\n");
    const code = `
      const limits = await read({ path: "${READ}" });
      await edit({ path: "${EDITED}", edits: [{ oldText: "size = 8", newText: "size = 32" }] });
      return limits.content.split("\\n")[0];`;
    turns.push(await open(gateway, SESSION));
    turns.push(
      await gateway.turn(SESSION, "Check the limits and widen the pool.", { tool: "exec", args: { code } }, "Done."),
    );
    // The story's every third step calls a tool directly, which Code Mode does not offer.
    for (let n = 1; n <= STEPS; n++) if (n % 3 !== 0) turns.push(await work(gateway, SESSION, n));
    requests = turns.flatMap((turn) => turn.requests);
  });
  after(() => gateway.close());

  test("a rule and a fact from turn 1 reach the model after more than a window of history", async () => {
    const history = countTokens(turns.map(({ answer }) => ({ text: answer })));
    assert.ok(history > WINDOW, `the answers come to only ${history} tokens`);
    for (const request of requests) assertShows(request, RULE);
    const request = lastRequest(await gateway.turn(SESSION, QUESTION, "Noted."));
    assert.ok(checkpointOf(request)?.includes(RULE), "the rule is not in a checkpoint");
    assertShows(request, FACT);
  });

  test("the checkpoint lists the files that a script read and edited", () => {
    assert.equal(readFileSync(join(gateway.workspace, EDITED), "utf8"), "size = 32\n");
    const checkpoint = requests.map(checkpointOf).find(Boolean) ?? assert.fail("no request has a checkpoint");
    const paths = checkpoint.split("\n").filter((line) => line.startsWith("* Path:"));
    for (const file of [READ, EDITED]) {
      assert.ok(
        paths.some((line) => line.includes(file)),
        `${file} has no Path line in:\n${checkpoint}`,
      );
    }
  });

  test("each request fits the window, and extends the one before unless it has a new checkpoint", () => {
    requests.reduce((previous, request) => {
      assert.ok(request.tokens <= WINDOW, `a request has ${request.tokens} tokens`);
      if (checkpointOf(request) === checkpointOf(previous)) assertExtends(request, previous);
      return request;
    });
  });

  test("a test log that a script returns loses its passing tests, and keeps its failure", async () => {
    const passes = Array.from({ length: 400 }, (_, i) => `--- PASS: TestCrate${i} (0.00s)`);
    const log = [...passes, "--- FAIL: TestLid (0.01s)", "    lid_test.go:9: the lid is loose", "FAIL"];
    writeFileSync(join(gateway.workspace, "test.sh"), `cat <<'LOG'\n${log.join("\n")}\nLOG\n`);
    const code = 'return await exec({ command: "sh test.sh" });';
    const request = lastRequest(await gateway.turn(SESSION, "Run the tests.", { tool: "exec", args: { code } }));
    assertShows(request, "the lid is loose");
    assertHides(request, "TestCrate200");
  });

  test("large results of scripts leave each request within the window, with the rule", async () => {
    const line = (i: number): string => `crate ${i} weighs ${(i * 7919) % 9973} kilos at dock ${(i * 31).toString(36)}`;
    writeFileSync(join(gateway.workspace, "dump"), Array.from({ length: 1000 }, (_, i) => line(i)).join("\n"));
    const dump = { tool: "exec", args: { code: 'return (await read({ path: "dump" })).content;' } };
    const turn = await gateway.turn(
      SESSION,
      "Print the dump.",
      ...Array.from({ length: 8 }, () => [dump, dump]),
      "Printed.",
    );
    assert.equal(turn.answer, "Printed.");
    assert.equal(turn.requests.length, 9, "a request was refused");
    for (const request of turn.requests) assertShows(request, RULE);
  });

  test("replay lists those files too", async () => {
    const { stdout, stderr } = await gateway.cli("compressor", "replay", SESSION);
    for (const file of [READ, EDITED]) assert.match(stdout, new RegExp(`\\* Path: .*${file}`), stdout + stderr);
  });

  test("the model can call recall, which finds the result of a nested call", async () => {
    assertHides(lastRequest(turns[1] ?? assert.fail("the script did not run")), UNSEEN);
    const turn = await gateway.turn(
      SESSION,
      "Look it up.",
      { tool: "recall", args: { query: "courier locker" } },
      "Found.",
    );
    const [asking, answering] = turn.requests;
    assert.ok(asking && answering);
    const tools = asking.parts.flatMap(({ role, text }) => (role === "tools" ? text : [])).join("\n");
    assert.ok(tools.includes('"name":"recall"') && !tools.includes('"name":"read"'), "want recall, and no direct read");
    const result = answering.parts.findLast(({ text }) => text.includes('"tool_result"'));
    assert.ok(result?.text.includes(UNSEEN), `recall gave: ${result?.text}`);
  });
});
