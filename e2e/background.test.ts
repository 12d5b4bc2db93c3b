// What goes on beside the turns: forgetting, reviews, deleting, backups and pruning. Each test goes on from the one before.
import assert from "node:assert/strict";
import { globSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { after, before, describe, test } from "node:test";
import { assertHides, assertShows, checkpointOf } from "./expect.ts";
import { Gateway, holds, lastRequest, until } from "./rig/gateway.ts";
import type { Request } from "./rig/provider.ts";
import { FACT, play, QUESTION, RULE } from "./story.ts";

const MAIN = "agent:main:main";
const DAY_MS = 86_400_000;
const PIN = "Sign every report as Heron.";
const SECRET = "marzipan lighthouse";

describe("beside the turns", () => {
  let gateway: Gateway;

  before(async () => {
    gateway = await Gateway.create("anthropic", 200_000);
    gateway.configure({
      session: { maintenance: { mode: "enforce", pruneAfter: "1d" } },
      plugins: { load: { paths: [join(import.meta.dirname, "rig/probe")] }, entries: { probe: { enabled: true } } },
    });
    await gateway.install();
    await gateway.start();
    await play(gateway, MAIN, 2);
    await gateway.turn(MAIN, `/compressor pin ${PIN}`);
  });
  after(() => gateway.close());

  test("a frozen sidecar is named by doctor, and lets no forgotten text out", async (t) => {
    await gateway.turn(MAIN, `The safe opens with ${SECRET}.`);
    await gateway.turn(MAIN, "/compact");
    assertShows(lastRequest(await gateway.turn(MAIN, "Go on.")), SECRET);
    const sidecar = gateway.sidecars()[0] ?? assert.fail("no sidecar is running");
    await gateway.binary("forget", MAIN, "--phrase", SECRET, "--yes");
    process.kill(sidecar, "SIGSTOP");
    t.after(() => gateway.sidecars().includes(sidecar) && process.kill(sidecar, "SIGKILL"));
    assert.match(await gateway.binary("doctor"), /fault +sidecar +the Gateway's own sidecar is frozen/);
    assertHides(lastRequest(await gateway.turn(MAIN, "What opens the safe?")), SECRET);
    await until("the sidecar is given up", () => !gateway.sidecars().includes(sidecar));
    const request = lastRequest(await gateway.turn(MAIN, "And now?"));
    assertHides(request, SECRET);
    assertShows(request, RULE);
  });

  test("the skill review after a long turn gets that turn's view, and is on the bill", async () => {
    const { provider, client } = gateway;
    const reads = Array.from({ length: 14 }, (_, file) => {
      const line = (i: number): string => `Lift ${file}x${i} stopped at floor ${(i * 7919 + file) % 97}.`;
      writeFileSync(join(gateway.workspace, `lift-${file}`), Array.from({ length: 900 }, (_, i) => line(i)).join("\n"));
      return { tool: "read", args: { path: `lift-${file}` } };
    });
    const reviewed = lastRequest(await gateway.turn(MAIN, "Read the lifts' logs.", ...reads, "All lifts are out."));
    assertHides(reviewed, "Lift 3x450 "); // It has been cleared.
    const last = lastRequest(await gateway.turn(MAIN, "This short turn puts the review off."));
    await client.call("probe.review");
    await until("the review has asked the model", () => provider.requests.at(-1) !== last);
    const review = provider.requests.at(-1) ?? last;
    assert.ok(checkpointOf(review)?.includes(RULE));
    assertHides(review, SECRET);
    // The host gives a review another system prompt, so no engine can have it read the turn's cache.
    const results = ({ parts }: Request): string[] =>
      parts.map(({ text }) => text).filter((text) => text.includes('"tool_result"'));
    assert.equal(checkpointOf(review), checkpointOf(reviewed));
    assert.ok(results(review).length >= reads.length);
    assert.deepEqual(results(review), results(reviewed));
    const isBilled = async () => (await gateway.binary("status", MAIN, "--json")).includes("skill review");
    await until("the review is billed", isBilled);
  });

  test("a delete that meets a held lock is done later, by the same sidecar", async () => {
    const key = "agent:main:doomed";
    await gateway.turn(key, "This chat will be deleted.");
    const sidecars = gateway.sidecars();
    {
      using holder = new DatabaseSync(join(gateway.stateDir, "agent-main.store/catalog.sqlite"));
      holder.exec("PRAGMA busy_timeout = 5000; BEGIN IMMEDIATE");
      await gateway.client.call("sessions.delete", { key });
      await until("the delete has failed", () => gateway.log.includes("cannot delete a session yet"));
    }
    assert.ok(holds(gateway.stateDir, key));
    await gateway.client.call("probe.wait", { ms: 60_000 });
    await until("the session is gone", () => !holds(gateway.stateDir, key));
    assert.deepEqual(gateway.sidecars(), sidecars);
  });

  test("a backup that was made while turns ran restores whole", async () => {
    const archive = join(gateway.dir, "backup.tar.gz");
    let running = true;
    const backup = gateway.cli("backup", "create", "--output", archive, "--json").finally(() => {
      running = false;
    });
    for (let n = 0; running; n++) await gateway.turn(MAIN, `Count crate ${n}.`, `Crate ${n} is counted.`);
    const { status, stdout, stderr } = await backup;
    assert.equal(status, 0, stdout + stderr);
    assert.doesNotMatch(stdout, /opaque[^"]*context-graphs|context-graphs[^"]*opaque/);
    await gateway.turn(MAIN, "This comes after the backup: quince.");
    await gateway.stop();

    const [target, state] = [join(gateway.dir, "restored"), dirname(gateway.stateDir)];
    const restore = await gateway.cli("backup", "restore", archive, "--target", target);
    assert.equal(restore.status, 0, restore.stdout + restore.stderr);
    rmSync(state, { recursive: true });
    renameSync(globSync(join(target, "*/payload/*", state))[0] ?? assert.fail("the backup has no state"), state);
    const files = readdirSync(gateway.stateDir, { recursive: true, encoding: "utf8" });
    assert.ok(!files.some((file) => file.endsWith("-wal")), `a live log was copied: ${files}`);
    assert.match(await gateway.binary("doctor"), /ok +store +agent main: intact; sessions: 1,/);

    await gateway.start();
    const request = lastRequest(await gateway.turn(MAIN, QUESTION));
    for (const text of [PIN, RULE, FACT]) assert.ok(checkpointOf(request)?.includes(text), text);
    for (const text of [SECRET, "quince"]) assertHides(request, text);
    assert.doesNotMatch(await gateway.binary("doctor"), /^fault/m);
  });

  test("a session that the host prunes without a word leaves the store too", async () => {
    const key = "agent:main:hook:parcel";
    await gateway.turn(key, "A parcel came for the night porter.");
    await until("the session is stored", () => holds(gateway.stateDir, key));
    await gateway.client.call("probe.wait", { ms: 2 * DAY_MS });
    await gateway.turn(MAIN, "I am still here.");
    await gateway.client.call("sessions.cleanup", { agent: "main", enforce: true, activeKey: MAIN });
    await gateway.client.call("probe.wait", { ms: DAY_MS });
    await until("the session is gone", () => !holds(gateway.stateDir, key));
    assert.ok(holds(gateway.stateDir, MAIN));
  });
});
