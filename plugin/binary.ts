/**
 * Finds this machine's binary in the package.
 *
 * A checkout, or a package for one platform, has it in bin/. The package for all platforms cannot choose at install
 * time, as the host runs no install script, so it carries them all and ours is unpacked on first use. They are joined
 * and compressed as one, since they have much in common: compressed apart, five pass ClawHub's limit of 50 MiB.
 */

import { createHash } from "node:crypto";
import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, readFile, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createZstdDecompress } from "node:zlib";

/** The joined binaries, within the package. */
export const ARCHIVE = "bin/compressor.zst";
/** A platform in Node's words, such as linux-x64. */
export const PLATFORM = `${process.platform}-${process.arch}`;

/** Where one binary lies among the joined ones. */
export interface Slice {
  start: number;
  end: number;
  sha256: string;
}

/** What a release adds to package.json: npm's `os` and `cpu` for one platform, or `binaries` for all. */
export interface Contents {
  os?: string[];
  cpu?: string[];
  binaries?: Record<string, Slice>;
}

const REMEDY = "Install this platform's package or the universal one. In a checkout, run `make build`.";

/** The unpackings under way, by the binary's path. */
const unpacking = new Map<string, Promise<void>>();

export function nameOn(platform: string): string {
  return platform.startsWith("win32") ? "compressor.exe" : "compressor";
}

/** Gives the path of a binary that runs here, or says why there is none. It writes only within `pluginDir`/bin. */
export async function findBinary(rootDir: string, pluginDir: string): Promise<string> {
  const { os, cpu, binaries }: Contents = JSON.parse(await readFile(join(rootDir, "package.json"), "utf8"));
  const platforms = binaries ? Object.keys(binaries) : [os ? `${os}-${cpu}` : PLATFORM];
  if (!platforms.includes(PLATFORM)) {
    throw new Error(`this package is for ${platforms.join(", ")}, but this machine is ${PLATFORM}`);
  }
  const slice = binaries?.[PLATFORM];
  const binary = join(
    slice ? join(pluginDir, "bin", slice.sha256.slice(0, 16)) : join(rootDir, "bin"),
    nameOn(PLATFORM),
  );
  if (existsSync(binary)) return binary;
  if (!slice) throw new Error(`${binary} is missing`);
  const done =
    unpacking.get(binary) ?? unpack(join(rootDir, ARCHIVE), slice, binary).finally(() => unpacking.delete(binary));
  unpacking.set(binary, done);
  await done.catch((cause) => {
    // Another process may have been quicker.
    if (!existsSync(binary)) throw new Error(`cannot unpack ${binary}: ${cause.message}`, { cause });
  });
  return binary;
}

/** Answers a command line for which there is no binary: `doctor` with a finding in its own format, others on stderr. */
export function explainMissing({ message, cause }: Error, args: string[]): undefined {
  const remedy = cause
    ? "Make that folder writable and make room on its disk, or install this platform's own package."
    : REMEDY;
  const findings = [{ check: "package", status: "fault", detail: message, remedy }];
  if (args.find((arg) => !arg.startsWith("-")) !== "doctor")
    process.stderr.write(`compressor: ${message}\n${remedy}\n`);
  else if (args.includes("--json")) process.stdout.write(`${JSON.stringify({ ok: false, findings }, null, 2)}\n`);
  else process.stdout.write(`fault    package    ${message}\n${" ".repeat(20)}-> ${remedy}\n`);
}

/** Makes the binary's folder appear whole or not at all, then removes other versions and abandoned drafts. */
async function unpack(archive: string, slice: Slice, binary: string): Promise<void> {
  const folder = dirname(binary);
  const parent = dirname(folder);
  await mkdir(parent, { recursive: true, mode: 0o700 });
  const draft = await mkdtemp(`${folder}.`);
  try {
    const file = createWriteStream(join(draft, basename(binary)), { mode: 0o700, flush: true });
    await pipeline(createReadStream(archive), createZstdDecompress({ chunkSize: 1 << 20 }), cut(slice), file);
    await rename(draft, folder);
  } finally {
    await remove(draft);
  }
  for (const name of await readdir(parent)) {
    if (name !== basename(folder) && /^[0-9a-f]{16}(\.\w{6})?$/.test(name)) await remove(join(parent, name));
  }
}

/** Passes on one slice of a stream, and fails unless it has its checksum. */
function cut({ start, end, sha256 }: Slice): (chunks: AsyncIterable<Buffer>) => AsyncIterable<Buffer> {
  return async function* (chunks) {
    const hash = createHash("sha256");
    let at = 0;
    for await (const chunk of chunks) {
      const part = chunk.subarray(Math.max(start - at, 0), Math.max(end - at, 0));
      at += chunk.length;
      hash.update(part);
      yield part;
    }
    if (hash.digest("hex") !== sha256) throw new Error("the package is damaged");
  };
}

/** Windows refuses to remove a binary that is running; the next upgrade tries again. */
function remove(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true }).catch(() => {});
}
