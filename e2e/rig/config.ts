// The config and environment of a throwaway Gateway.
import { delimiter, dirname, join } from "node:path";
import type { Api } from "./request.ts";

export interface Setup {
  api: Api;
  /** The model's context window, in tokens. */
  window: number;
  dir: string;
  port: number;
  providerUrl: string;
  token: string;
}

/** Turns off all that calls out or makes model requests of its own. */
export function hostConfig({ api, window, dir, port, providerUrl, token }: Setup): object {
  const { provider, id, ...route } = {
    openai: { provider: "scripted", id: "gpt", api: "openai-completions", baseUrl: `${providerUrl}/v1` },
    anthropic: { provider: "anthropic", id: "claude-sonnet-4-6", api: "anthropic-messages", baseUrl: providerUrl },
  }[api];
  const model = {
    id,
    name: id,
    input: ["text"],
    contextWindow: window,
    maxTokens: 8192,
    compat: { supportsUsageInStreaming: true },
  };
  return {
    gateway: { mode: "local", bind: "loopback", port, auth: { mode: "token", token } },
    update: { checkOnStart: false },
    telemetry: { enabled: false },
    discovery: { mdns: { mode: "off" } },
    logging: { file: join(dir, "openclaw.log") },
    models: {
      mode: "replace",
      catalogRefresh: { enabled: false },
      providers: { [provider]: { ...route, apiKey: "scripted", models: [model] } },
    },
    agents: {
      defaults: {
        model: { primary: `${provider}/${id}` },
        utilityModel: "",
        workspace: join(dir, "workspace"),
        skipBootstrap: true,
        heartbeat: { every: "0m" },
        userTimezone: "UTC",
        // The host's default wherever Anthropic is set up.
        ...(api === "anthropic" && { contextPruning: { mode: "cache-ttl" } }),
      },
    },
    // Keyword search keeps the host's memory instructions, and needs no embeddings.
    memory: { search: { provider: "none" } },
    tools: { profile: "coding" },
  };
}

/** Built from nothing, so that no key, proxy or state of the caller reaches the Gateway. */
export function hostEnv(dir: string): NodeJS.ProcessEnv {
  return {
    PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
    HOME: dir,
    TMPDIR: dir,
    NODE_OPTIONS: `--import=${import.meta.resolve("./loopback.mjs")}`,
    OPENCLAW_STATE_DIR: join(dir, "state"),
    OPENCLAW_DISABLE_BONJOUR: "1",
    OPENCLAW_NO_AUTO_UPDATE: "1",
    OPENCLAW_NO_RESPAWN: "1",
    OPENCLAW_SKIP_CHANNELS: "1",
    npm_config_offline: "true",
    DO_NOT_TRACK: "1",
    NO_COLOR: "1",
  };
}
