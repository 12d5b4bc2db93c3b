/** `openclaw compressor ...` runs the binary, and lends it the host's store for `replay` and its model for `notes`. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { explainMissing } from "./binary.ts";
import type { SessionRef } from "./calls.ts";
import type { Host } from "./host.ts";
import { launchOf } from "./launch.ts";
import { OpenClaw } from "./openclaw/adapter.ts";
import type { Api } from "./openclaw/api.ts";
import { modelOf, runWithModel } from "./scribe.ts";
import { feeds } from "./transcript.ts";

/** The flags of replay that take no value. */
const SWITCHES = ["--json", "--help", "-h"];

/** Runs a command and gives its exit status. */
export async function run(api: Api, args: string[]): Promise<number> {
  const host = await OpenClaw.load(api);
  const { binary: locate, env } = launchOf(api);
  const binary = await locate().catch((error) => explainMissing(error, args));
  if (!binary) return 1;
  if (args.find((arg) => !arg.startsWith("-")) === "notes") {
    const zone = host.timeZone();
    return runWithModel(modelOf(host), binary, args, { ...process.env, ...env, COMPRESSOR_NOTES_ZONE: zone });
  }
  const at = sessionArgument(args);
  const input = at < 0 ? undefined : await transcript(host, find(host.listSessions(), args[at] ?? ""));
  const child = spawn(binary, at < 0 ? args : args.with(at, "-"), {
    env: { ...process.env, ...env, COMPRESSOR_HOST: JSON.stringify(host.identity()) },
    stdio: [at < 0 ? "inherit" : "pipe", "inherit", "inherit"],
  });
  child.stdin?.on("error", () => {}).end(input); // A command that stops reading says why itself.
  const [status] = await once(child, "close");
  return status ?? 1;
}

/** Gives the position of replay's argument if it is no file, or else -1. */
export function sessionArgument(args: string[]): number {
  if (args[0] !== "replay") return -1;
  for (let i = 1; i < args.length; i++) {
    const arg = args[i] ?? "";
    if (arg === "-" || !arg.startsWith("-")) return arg === "-" || existsSync(arg) ? -1 : i;
    if (!arg.includes("=") && !SWITCHES.includes(arg)) i++;
  }
  return -1;
}

/** Picks a session by its key, its id, or a prefix of either that fits no other. */
export function find(sessions: SessionRef[], name: string): SessionRef {
  const exact = sessions.find(({ sessionId, sessionKey }) => name === sessionId || name === sessionKey);
  const near = sessions.filter(
    ({ sessionId, sessionKey }) => sessionId.startsWith(name) || sessionKey?.startsWith(name),
  );
  const [session, other] = exact ? [exact] : near;
  if (!session) throw new Error(`"${name}" is neither a file nor a session; "openclaw sessions" lists them`);
  if (other) throw new Error(`"${name}" fits several sessions, such as ${session.sessionKey} and ${other.sessionKey}`);
  return session;
}

async function transcript(host: Host, session: SessionRef): Promise<string> {
  let lines = "";
  for await (const { restart, entries } of feeds(host, session, "")) {
    if (restart) lines = "";
    for (const { json } of entries) lines += `${json}\n`;
  }
  return lines;
}
