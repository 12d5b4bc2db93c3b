// Gateways whose turns run on the real Codex or Claude Code, which talk to the scripted provider and to nothing else.
//
// CODEX_DIR and CLAUDE_CODE_DIR name the folders that `make runtimes` fills; the Makefile sets them.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { Gateway } from "./gateway.ts";

const WINDOW = 200_000;

/** Sets up a Gateway on Codex, and does not start it. The caller closes it. */
export async function onCodex(): Promise<Gateway> {
  const gateway = await create();
  const home = join(gateway.dir, "state/agents/main/agent/codex-home");
  mkdirSync(home, { recursive: true });
  const settings = [
    `openai_base_url = "${gateway.provider.url}/v1"`,
    "check_for_update_on_startup = false",
    "analytics.enabled = false",
    "feedback.enabled = false",
    "features.plugins = false",
  ];
  writeFileSync(join(home, "config.toml"), `${settings.join("\n")}\n`);
  // The host trusts the plugin only if it came from npm, whose cache serves it here.
  const fetched = folder("CODEX_DIR");
  const { dependencies } = JSON.parse(readFileSync(join(fetched, "package.json"), "utf8"));
  Object.assign(gateway.env, {
    OPENAI_API_KEY: "scripted",
    npm_config_cache: join(fetched, "npm-cache"),
    npm_config_registry: execFileSync("npm", ["config", "get", "registry"], { encoding: "utf8", stdio: "pipe" }).trim(),
  });
  await gateway.install(`npm:@openclaw/codex@${dependencies["@openclaw/codex"]}`);
  gateway.configure({ agents: { defaults: { model: { primary: "openai/gpt-6-astra" } } } });
  return gateway;
}

/** Sets up a Gateway on Claude Code, and does not start it. The caller closes it. */
export async function onClaudeCode(): Promise<Gateway> {
  const gateway = await create();
  const settings = {
    ANTHROPIC_BASE_URL: gateway.provider.url,
    ANTHROPIC_API_KEY: "scripted",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_ERROR_REPORTING: "1",
    DISABLE_TELEMETRY: "1",
  };
  Object.assign(gateway.env, settings, {
    OPENCLAW_LIVE_CLI_BACKEND_PRESERVE_ENV: JSON.stringify(Object.keys(settings)),
    PATH: [join(folder("CLAUDE_CODE_DIR"), "node_modules/.bin"), gateway.env.PATH].join(delimiter),
  });
  const primary = "anthropic/claude-sonnet-4-6";
  gateway.configure({
    agents: { defaults: { model: { primary }, models: { [primary]: { agentRuntime: { id: "claude-cli" } } } } },
  });
  return gateway;
}

async function create(): Promise<Gateway> {
  const gateway = await Gateway.create("openai", WINDOW);
  gateway.configure({ models: { mode: undefined, providers: undefined } });
  // The runtimes are no Node programs, so loopback.mjs does not hold them. A proxy that refuses everything does.
  const { url } = gateway.provider;
  Object.assign(gateway.env, { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: "127.0.0.1,localhost" });
  return gateway;
}

function folder(variable: string): string {
  const path = process.env[variable];
  if (!path) throw new Error(`${variable} is not set: run \`make test-e2e\``);
  return path;
}
