import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { type TestContext, test } from "node:test";
import { zstdCompressSync } from "node:zlib";
import { ARCHIVE, type Contents, explainMissing, findBinary, nameOn, PLATFORM } from "./binary.ts";

/** Another platform's binary. Ours then lies across the ends of the decoder's chunks. */
const OTHER = "o".repeat(1_000_000);
const OURS = "0123456789".repeat(200_000);

function install(t: TestContext, contents: Contents): { root: string; state: string } {
  const root = mkdtempSync(join(tmpdir(), "binary-"));
  t.after(() => rmSync(root, { recursive: true }));
  mkdirSync(join(root, "bin"));
  writeFileSync(join(root, "package.json"), JSON.stringify(contents));
  return { root, state: join(root, "state") };
}

function universal(t: TestContext, ours: string): { root: string; state: string } {
  const sha256 = createHash("sha256").update(ours).digest("hex");
  const slice = { start: OTHER.length, end: OTHER.length + ours.length, sha256 };
  const folders = install(t, { binaries: { [PLATFORM]: slice } });
  writeFileSync(join(folders.root, ARCHIVE), zstdCompressSync(OTHER + ours + OTHER));
  return folders;
}

test("a checkout and this platform's package use their own binary", async (t) => {
  for (const contents of [{}, { os: [process.platform], cpu: [process.arch] }]) {
    const { root, state } = install(t, contents);
    await assert.rejects(findBinary(root, state), /is missing/);
    const binary = join(root, "bin", nameOn(PLATFORM));
    writeFileSync(binary, "");
    assert.equal(await findBinary(root, state), binary);
  }
});

test("a package for other platforms names them and ours", async (t) => {
  const binaries = { "aix-ppc64": { start: 0, end: 0, sha256: "" } };
  for (const contents of [{ os: ["aix"], cpu: ["ppc64"] }, { binaries }]) {
    const { root, state } = install(t, contents);
    const message = `this package is for aix-ppc64, but this machine is ${PLATFORM}`;
    await assert.rejects(findBinary(root, state), { message });
  }
});

test("our binary is unpacked once, for its owner alone", async (t) => {
  const { root, state } = universal(t, OURS);
  const [binary, again] = await Promise.all([findBinary(root, state), findBinary(root, state)]);
  assert.equal(again, binary);
  assert.ok(readFileSync(binary, "utf8") === OURS, "the wrong bytes were unpacked");
  for (const path of [binary, dirname(binary), state]) assert.equal(statSync(path).mode & 0o777, 0o700, path);
  rmSync(join(root, ARCHIVE));
  assert.equal(await findBinary(root, state), binary);
});

test("an upgrade replaces the old binary and touches nothing else", async (t) => {
  const { root, state } = universal(t, "old");
  await findBinary(root, state);
  writeFileSync(join(state, "bin", "mine"), "");
  const binary = await findBinary(universal(t, "new").root, state);
  assert.equal(readFileSync(binary, "utf8"), "new");
  assert.deepEqual(readdirSync(join(state, "bin")).sort(), [basename(dirname(binary)), "mine"]);
});

test("a binary that was removed from its folder is unpacked again", async (t) => {
  const { root, state } = universal(t, "ours");
  rmSync(await findBinary(root, state));
  assert.equal(readFileSync(await findBinary(root, state), "utf8"), "ours");
});

test("a damaged package leaves nothing behind, and a sound one then works", async (t) => {
  const { root, state } = universal(t, OURS);
  const sound = readFileSync(join(root, ARCHIVE));
  for (const damaged of [zstdCompressSync(OTHER + OTHER), sound.subarray(0, 20), "not zstd"]) {
    writeFileSync(join(root, ARCHIVE), damaged);
    await assert.rejects(findBinary(root, state), /cannot unpack/);
    assert.deepEqual(readdirSync(join(state, "bin")), []);
  }
  writeFileSync(join(root, ARCHIVE), sound);
  assert.equal(statSync(await findBinary(root, state)).size, OURS.length);
});

test("without a binary, doctor still reports in its own format", (t) => {
  const write = t.mock.method(process.stdout, "write", () => true);
  explainMissing(new Error("wrong platform"), ["--json", "doctor"]);
  write.mock.restore();
  assert.partialDeepStrictEqual(JSON.parse(String(write.mock.calls[0]?.arguments[0])), {
    ok: false,
    findings: [{ check: "package", status: "fault", detail: "wrong platform" }],
  });
});
