/** What the binary is told of its surroundings, as the sidecar and as a command. */

import { homedir } from "node:os";
import { join } from "node:path";
import { findBinary } from "./binary.ts";
import { ID } from "./calls.ts";
import type { Api } from "./openclaw/api.ts";

export interface Launch {
  binary(): Promise<string>;
  /** The folder of the plugin's own files. The stores are elsewhere, in a folder that the binary finds. */
  pluginDir: string;
  /** Holds none of the Gateway's secrets. */
  env: NodeJS.ProcessEnv;
}

export function launchOf(api: Api): Launch {
  const hostDir = api.runtime.state.resolveStateDir();
  const pluginDir = join(hostDir, ID);
  return {
    // The module itself runs from a temporary copy.
    binary: () => findBinary(api.rootDir, pluginDir),
    pluginDir,
    env: {
      HOME: homedir(),
      TMPDIR: process.env.TMPDIR,
      // The model is in the user's cache folder, which these may move.
      XDG_CACHE_HOME: process.env.XDG_CACHE_HOME,
      LOCALAPPDATA: process.env.LOCALAPPDATA,
      OPENCLAW_STATE_DIR: hostDir,
      OPENCLAW_CONFIG_PATH: process.env.OPENCLAW_CONFIG_PATH,
      COMPRESSOR_PLUGIN_DIR: pluginDir,
      COMPRESSOR_SETTINGS: JSON.stringify(api.pluginConfig ?? {}),
    },
  };
}
