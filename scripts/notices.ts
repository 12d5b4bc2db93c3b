// The notices that the licences of the code in the binary and the bundle ask for, read from that code itself.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const INTRODUCTION = `compressor contains the unmodified work of others, under the terms below.
The source of each Go module, those under the Mozilla Public License among them,
is at the address that names it, and "go mod download NAME@VERSION" fetches it.`;
const MODULE_FORMAT = "{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}}\t{{.Dir}}{{end}}{{end}}";

/** Gives the notices for the bundle and for the binaries built in each environment. Equal texts appear once. */
export function notices(envs: NodeJS.ProcessEnv[]): string {
  const charts = { work: "uplot", text: readFileSync("node_modules/uplot/LICENSE", "utf8").trim() };
  const secrets = { work: "gitleaks", text: readFileSync("internal/secret/gitleaks/LICENSE", "utf8").trim() };
  const works = Map.groupBy([...goNotices(envs), ...bundleNotices(), charts, secrets], ({ text }) => text);
  const sections = [...works].map(
    ([text, same]) => `${[...new Set(same.map(({ work }) => work))].join("\n")}\n\n${text}`,
  );
  return `${[INTRODUCTION, ...sections].join(`\n\n${"=".repeat(80)}\n`)}\n`;
}

interface Notice {
  work: string;
  text: string;
}

function goNotices(envs: NodeJS.ProcessEnv[]): Notice[] {
  const list = (env: NodeJS.ProcessEnv): string[] =>
    execFileSync("go", ["list", "-deps", "-f", MODULE_FORMAT, "./cmd/compressor"], { env, encoding: "utf8" })
      .split("\n")
      .filter(Boolean);
  return [...new Set(envs.flatMap(list))].sort().flatMap((line) => {
    const [module = "", dir = ""] = line.split("\t");
    // Go's own terms are those of its x/ modules, and not every distribution keeps them in GOROOT.
    const work = module.startsWith("golang.org/x/sys@") ? `The Go standard library\n${module}` : module;
    const files = readdirSync(dir).filter((name) => /^(licen[cs]e|copying|notice|patents)(?!.*\.go$)/i.test(name));
    if (files.length === 0) throw new Error(`${module} has no licence file`);
    return files.map((name) => ({ work, text: readFileSync(join(dir, name), "utf8").trim() }));
  });
}

/** The bundled packages have no licence files: their terms open each source file, and the bundler drops them. */
function bundleNotices(): Notice[] {
  const sources = readFileSync("dist/index.js", "utf8").matchAll(/^\/\/ (.*node_modules\/((?:@[^/]+\/)?[^/]+)\/.+)$/gm);
  return [...sources].flatMap(([, path = "", work = ""]) => {
    const header = /^\/\/ Copyright.*\n(\/\/.*\n)*/.exec(readFileSync(path, "utf8"))?.[0];
    return header ? [{ work, text: header.replace(/^\/\/ ?/gm, "").trim() }] : [];
  });
}
