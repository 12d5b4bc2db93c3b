import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { Sidecar } from "./sidecar.ts";

const BINARY = join(import.meta.dirname, "../bin/compressor");

function open(
  t: TestContext,
  binary = BINARY,
  settings = "{}",
  TMPDIR = "",
): { sidecar: Sidecar; lost: Promise<string> } {
  const dir = mkdtempSync(join(tmpdir(), "sidecar-"));
  const { promise: lost, resolve } = Promise.withResolvers<string>();
  const env = { OPENCLAW_STATE_DIR: dir, COMPRESSOR_SETTINGS: settings, TMPDIR };
  const sidecar = new Sidecar(binary, env, (line) => line.startsWith("lost") && resolve(line));
  const alive = setInterval(() => {}, 1000); // The sidecar never keeps its Gateway running.
  t.after(async () => {
    await sidecar.close();
    clearInterval(alive);
    rmSync(dir, { recursive: true });
  });
  return { sidecar, lost };
}

function ask(sidecar: Sidecar, deadlineMs?: number): Promise<unknown> {
  const session = { agentId: "main", id: "s", ephemeral: true };
  return sidecar.call("ingest", { session }, deadlineMs);
}

/** The sidecars among this process's own children. */
function children(): number[] {
  const table = execFileSync("ps", ["-Aww", "-o", "ppid=,pid=,args="], { encoding: "utf8" });
  const ours = new RegExp(`^ *${process.pid} +(\\d+) .*compressor serve$`, "gm");
  return [...table.matchAll(ours)].map(([, pid]) => Number(pid));
}

test("one sidecar starts on first use, and ends on close", async (t) => {
  const { sidecar } = open(t);
  assert.equal(children().length, 0);
  await Promise.all([ask(sidecar), ask(sidecar)]);
  assert.equal(children().length, 1);
  await sidecar.close();
  assert.equal(children().length, 0);
});

test("a sidecar that dies is replaced at once", async (t) => {
  const { sidecar, lost } = open(t);
  await ask(sidecar);
  process.kill(children()[0] ?? assert.fail("no sidecar"), "SIGKILL");
  assert.match(await lost, /SIGKILL/);
  await ask(sidecar);
});

test("a sidecar that is frozen is replaced", async (t) => {
  const { sidecar } = open(t);
  await ask(sidecar);
  process.kill(children()[0] ?? assert.fail("no sidecar"), "SIGSTOP");
  await assert.rejects(ask(sidecar, 50), /deadline/);
  await ask(sidecar);
});

test("a sidecar that is only slow is kept", async (t) => {
  const { sidecar } = open(t);
  await ask(sidecar);
  const [pid = assert.fail("no sidecar")] = children();
  process.kill(pid, "SIGSTOP");
  setTimeout(() => process.kill(pid, "SIGCONT"), 300);
  await assert.rejects(ask(sidecar, 50), /deadline/);
  await ask(sidecar);
  assert.deepEqual(children(), [pid]);
});

test("a sidecar starts though TMPDIR is missing", async (t) => {
  const { sidecar } = open(t, BINARY, "{}", "/no/such/folder");
  await assert.doesNotReject(ask(sidecar));
});

test("a sidecar that cannot start says why", async (t) => {
  await assert.rejects(ask(open(t, BINARY, '{"nonsense":1}').sidecar), /did not start.*nonsense/);
});

test("after two failures in a row, calls fail fast for a while", async (t) => {
  const now = t.mock.method(performance, "now", () => 0);
  const { sidecar } = open(t, join(BINARY, "../absent"));
  for (const want of [/did not start/, /did not start/, /is down.*ENOENT/]) await assert.rejects(ask(sidecar), want);
  now.mock.mockImplementation(() => 1000);
  await assert.rejects(ask(sidecar), /did not start/);
});
