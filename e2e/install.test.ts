// From an install into a Gateway that is already in use, to the uninstall. Each test goes on from the one before.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { after, before, describe, test } from "node:test";
import { assertHides, assertShows, checkpointOf } from "./expect.ts";
import { type Finding, Gateway, lastRequest } from "./rig/gateway.ts";
import { FACT, play, QUESTION, RULE } from "./story.ts";

const SESSION = "agent:main:old";

interface History {
  messages: { content: unknown; __openclaw: { id: string } }[];
}

describe("an install into a Gateway in use", () => {
  let gateway: Gateway;

  const readConfig = () => JSON.parse(readFileSync(gateway.configFile, "utf8"));
  const stateFiles = (): string[] =>
    existsSync(gateway.stateDir) ? readdirSync(gateway.stateDir, { recursive: true, encoding: "utf8" }).sort() : [];

  /** Runs doctor, which must find no fault, and returns each check's status. */
  async function doctor(): Promise<Record<string, string>> {
    const { status, stdout, stderr } = await gateway.cli("compressor", "doctor", "--json");
    assert.equal(status, 0, stdout + stderr);
    return Object.fromEntries(JSON.parse(stdout).findings.map(({ check, status }: Finding) => [check, status]));
  }

  before(async () => {
    gateway = await Gateway.create("openai", 200_000);
    await gateway.start();
    await play(gateway, SESSION, 20);
    await gateway.stop();
    await gateway.install();
    await gateway.start();
  });
  after(() => gateway.close());

  test("doctor finds no fault before the first turn", async () => {
    assert.partialDeepStrictEqual(await doctor(), { slot: "ok", host: "ok", sidecar: "ok", "last turn": "warning" });
  });

  test("an incognito session writes nothing", async () => {
    const { key } = await gateway.client.call<{ key: string }>("sessions.create", { agentId: "main", incognito: true });
    await play(gateway, key, 3);
    await gateway.turn(key, "/compact");
    const request = lastRequest(await gateway.turn(key, QUESTION));
    assert.ok(checkpointOf(request)?.includes(RULE), "the engine did not run");
    assert.deepEqual(stateFiles(), ["in-use"]);
    assert.deepEqual(readdirSync(dirname(gateway.reportFile)).sort(), ["gateway.json", "state-dir"]);
    assert.doesNotMatch(readFileSync(gateway.reportFile, "utf8"), /incognito/);
  });

  test("a session that is already long is taken in", async () => {
    const request = lastRequest(await gateway.turn(SESSION, QUESTION));
    assert.ok(checkpointOf(request)?.includes(RULE), "the rule is not in a checkpoint");
    assertShows(request, FACT);
    assert.ok(request.tokens < 50_000, `${request.tokens} tokens`);
  });

  test("doctor proves that the last turn went through the engine", async () => {
    assert.partialDeepStrictEqual(await doctor(), { store: "ok", fallbacks: "ok", "last turn": "ok" });
  });

  test("a rewind forgets what came after its point, and keeps what came before", async () => {
    const undone = "Always sign your reports as Heron.";
    await gateway.turn(SESSION, undone);
    await gateway.turn(SESSION, "/compact");
    assertShows(lastRequest(await gateway.turn(SESSION, "Go on.")), undone);

    const { messages } = await gateway.client.call<History>("chat.history", { sessionKey: SESSION });
    const entryId = messages.find(({ content }) => content === undone)?.__openclaw.id;
    await gateway.client.call("sessions.rewind", { sessionKey: SESSION, entryId });
    const request = lastRequest(await gateway.turn(SESSION, "How do you sign your reports?"));
    assertHides(request, "Heron");
    assert.ok(checkpointOf(request)?.includes(RULE));
  });

  test("the host's inspection and health show no error", async () => {
    const { status, stdout, stderr } = await gateway.cli("plugins", "inspect", "compressor", "--runtime", "--json");
    assert.equal(status, 0, stderr);
    const { plugin, diagnostics } = JSON.parse(stdout);
    assert.equal(plugin.status, "loaded");
    assert.deepEqual(
      diagnostics.filter(({ level }: { level: string }) => level === "error"),
      [],
    );
    const health = await gateway.client.call<{ contextEngines?: { quarantined?: unknown[] } }>("health");
    assert.deepEqual(health.contextEngines?.quarantined ?? [], []);
  });

  test("the host rejects an unknown setting by name", async (t) => {
    await gateway.stop();
    const config = readConfig();
    const sound = JSON.stringify(config);
    t.after(() => writeFileSync(gateway.configFile, sound));
    config.plugins.entries.compressor.config = { forwardBudgett: 1 };
    writeFileSync(gateway.configFile, JSON.stringify(config));
    const { status, stdout, stderr } = await gateway.cli("config", "validate");
    assert.equal(status, 1);
    assert.match(stdout + stderr, /forwardBudgett/);
  });

  test("an uninstall gives the slot back and leaves the state", async () => {
    const files = stateFiles();
    assert.ok(files.length > 1, `the state is only ${files}`);
    const { status, stdout, stderr } = await gateway.cli("plugins", "uninstall", "compressor", "--force");
    assert.equal(status, 0, stdout + stderr);
    assert.equal(readConfig().plugins?.slots?.contextEngine ?? "legacy", "legacy");
    assert.deepEqual(stateFiles(), files);
  });
});
