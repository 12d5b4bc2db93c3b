/** What the binary is told of its surroundings, as the sidecar and as a command. */

import { homedir } from "node:os";
import { resolve } from "node:path";
import { findBinary } from "./binary.ts";
import type { Api } from "./openclaw/api.ts";
import type { Folders } from "./report.ts";

export interface Launch extends Folders {
  binary(): Promise<string>;
  /** Holds none of the Gateway's secrets. */
  env: NodeJS.ProcessEnv;
}

export function launchOf(api: Api): Launch {
  const hostDir = api.runtime.state.resolveStateDir();
  const setting = api.pluginConfig?.stateDir || "context-graphs";
  const stateDir = resolve(hostDir, setting.replace(/^~(?=[/\\]|$)/, homedir));
  return {
    // The module itself runs from a temporary copy.
    binary: () => findBinary(api.rootDir, stateDir),
    stateDir,
    hostDir,
    env: {
      HOME: homedir(),
      TMPDIR: process.env.TMPDIR,
      // The model is in the user's cache folder, which these may move.
      XDG_CACHE_HOME: process.env.XDG_CACHE_HOME,
      LOCALAPPDATA: process.env.LOCALAPPDATA,
      OPENCLAW_STATE_DIR: hostDir,
      OPENCLAW_CONFIG_PATH: process.env.OPENCLAW_CONFIG_PATH,
      COMPRESSOR_SETTINGS: JSON.stringify(api.pluginConfig ?? {}),
    },
  };
}
