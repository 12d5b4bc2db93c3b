// Builds the archives that `openclaw plugins install` takes. It needs `npm run build` first, and publishes nothing.
//
// usage: release.ts FOLDER          one archive per platform, one for all of them, and SHA256SUMS
//        release.ts ARCHIVE.tgz     one archive for this machine, of the binary in bin/
//
// PACKAGE_NAME names the package, for publishing under one's own scope. The plugin's id does not depend on it.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { constants, zstdCompressSync } from "node:zlib";
import manifest from "../package.json" with { type: "json" };
import { ARCHIVE, type Contents, nameOn, PLATFORM, type Slice } from "../plugin/binary.ts";
import { notices } from "./notices.ts";

/** Node's name of each platform, and Go's. Those of one architecture are neighbours, which compress best. */
const PLATFORMS = {
  "linux-x64": "linux-amd64",
  "win32-x64": "windows-amd64",
  "darwin-x64": "darwin-amd64",
  "darwin-arm64": "darwin-arm64",
  "linux-arm64": "linux-arm64",
};
/** What ClawHub's client allows a package, unpacked. */
const MAX_UNPACKED_BYTES = 50 << 20;
const ZSTD = {
  [constants.ZSTD_c_compressionLevel]: 9,
  [constants.ZSTD_c_enableLongDistanceMatching]: 1,
  // 64 MiB reach back to the binary before.
  [constants.ZSTD_c_windowLog]: 26,
};

const scratch = mkdtempSync(join(tmpdir(), "compressor-release-"));
try {
  const target = process.argv[2];
  if (!target) throw new Error("name a folder or an archive to write");
  if (target.endsWith(".tgz")) packOne(target, PLATFORM, readFileSync(join("bin", nameOn(PLATFORM))), process.env);
  else release(target);
} finally {
  rmSync(scratch, { recursive: true });
}

function release(folder: string): void {
  mkdirSync(folder, { recursive: true });
  let sums = "";
  const write = (suffix: string, make: (path: string) => void): void => {
    const name = `compressor-${manifest.version}-${suffix}.tgz`;
    make(join(folder, name));
    sums += `${sha256(readFileSync(join(folder, name)))}  ${name}\n`;
    console.log(join(folder, name));
  };

  const all: Buffer[] = [];
  const binaries: Record<string, Slice> = {};
  const envs: NodeJS.ProcessEnv[] = [];
  let start = 0;
  for (const [platform, goName] of Object.entries(PLATFORMS)) {
    const [GOOS, GOARCH] = goName.split("-");
    const env = { ...process.env, GOOS, GOARCH, CGO_ENABLED: "0" };
    const binary = compile(env);
    write(goName, (path) => packOne(path, platform, binary, env));
    binaries[platform] = { start, end: start + binary.length, sha256: sha256(binary) };
    start += binary.length;
    all.push(binary);
    envs.push(env);
  }
  const joined = zstdCompressSync(Buffer.concat(all), { params: ZSTD });
  write("universal", (path) => pack(path, { binaries, private: undefined }, ARCHIVE, joined, envs));
  writeFileSync(join(folder, "SHA256SUMS"), sums);
}

function compile(env: NodeJS.ProcessEnv): Buffer {
  const path = join(scratch, "binary");
  const args = ["build", "-trimpath", "-ldflags=-s -w", "-o", path, "./cmd/compressor"];
  execFileSync("go", args, { env, stdio: "inherit" });
  return readFileSync(path);
}

function packOne(path: string, platform: string, binary: Buffer, env: NodeJS.ProcessEnv): void {
  const [os = "", cpu = ""] = platform.split("-");
  pack(path, { os: [os], cpu: [cpu] }, `bin/${nameOn(platform)}`, binary, [env]);
}

/** Writes an archive whose package.json has `fields` added, and whose only file in bin/ is `binary`. */
function pack(
  path: string,
  fields: Contents & { private?: undefined },
  binary: string,
  data: Buffer,
  envs: NodeJS.ProcessEnv[],
): void {
  const stage = mkdtempSync(join(scratch, "package-"));
  for (const file of manifest.files) {
    if (file !== "bin" && existsSync(file)) cpSync(file, join(stage, file), { recursive: true });
  }
  mkdirSync(join(stage, "bin"));
  writeFileSync(join(stage, binary), data, { mode: binary === ARCHIVE ? 0o644 : 0o755 });
  writeFileSync(join(stage, "THIRD_PARTY_NOTICES.txt"), notices(envs));
  const name = process.env.PACKAGE_NAME || manifest.name;
  const shipped = { ...manifest, name, files: undefined, scripts: undefined, devDependencies: undefined, ...fields };
  writeFileSync(join(stage, "package.json"), `${JSON.stringify(shipped, null, 2)}\n`);

  const output = execFileSync("npm", ["pack", "--json", "--loglevel=error"], { cwd: stage, encoding: "utf8" });
  const [{ filename, unpackedSize }] = JSON.parse(output);
  if (unpackedSize > MAX_UNPACKED_BYTES)
    throw new Error(`${path} unpacks to ${unpackedSize} bytes: too big for ClawHub`);
  cpSync(join(stage, filename), path);
}

function sha256(data: Buffer): string {
  return createHash("sha256").update(data).digest("hex");
}
