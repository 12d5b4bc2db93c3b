/** What the binary is told of its surroundings, as the sidecar and as a command. */

import { homedir } from "node:os";
import { join, resolve } from "node:path";
import manifest from "../package.json" with { type: "json" };
import { type Api, missing, type Sdk } from "./openclaw.ts";
import type { Identity } from "./report.ts";

export const VERSION: string = manifest.version;

export interface Launch {
  binary: string;
  stateDir: string;
  /** Holds none of the Gateway's secrets. */
  env: NodeJS.ProcessEnv;
}

export function launchOf(api: Api): Launch {
  const hostDir = api.runtime.state.resolveStateDir();
  const setting = api.pluginConfig?.stateDir || "context-graphs";
  return {
    // The module itself runs from a temporary copy.
    binary: join(api.rootDir, "bin", "compressor"),
    stateDir: resolve(hostDir, setting.replace(/^~(?=\/|$)/, homedir)),
    env: {
      HOME: homedir(),
      TMPDIR: process.env.TMPDIR,
      OPENCLAW_STATE_DIR: hostDir,
      COMPRESSOR_SETTINGS: JSON.stringify(api.pluginConfig ?? {}),
    },
  };
}

export function identityOf(api: Api, sdk: Sdk): Identity {
  return { hostVersion: api.runtime.version, pluginVersion: VERSION, missing: missing(sdk) };
}
