/** What people use: the /compressor command and the dashboard's tab. The sidecar writes every answer. */

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { ID } from "./calls.ts";
import type { Engine } from "./engine.ts";
import type { OpenClaw } from "./openclaw/adapter.ts";
import type { Api } from "./openclaw/api.ts";
import type { Caller } from "./sidecar.ts";
import { PERSON_WAIT_MS, SHORT_WAIT_MS, within } from "./wait.ts";

/** The same as dashboard.Root. */
const ROOT = "/plugins/compressor/";

/** What a person is told when the sidecar does not answer. */
const OUTAGE = {
  what: "Compressor's background process is not answering.",
  lost: "Nothing that is stored is lost. Until it is back, turns get their last plan again, or the newest messages that fit.",
  remedy: 'It is restarted by itself, so try again. If this goes on, run "openclaw compressor doctor".',
};

/** The running plugin. */
export interface Parts {
  engine: Engine;
  host: OpenClaw;
  sidecar: Caller;
}

export function registerConsole(api: Api, parts: () => Promise<Parts>): void {
  api.registerCommand({
    name: ID,
    description: "See and steer what the agent remembers: status, why, search, pin, unpin, forget",
    acceptsArgs: true,
    requireAuth: true,
    async handler(context) {
      const { sessionId, sessionKey, agentId, args = "" } = context;
      if (!sessionId) return { text: "This chat has no session yet. Send a message first." };
      const { engine, host, sidecar } = await parts();
      const answer = engine.conversation({ sessionId, sessionKey, agentId }).command(args, host.isOwner(context));
      const text = await whileAlive(sidecar, answer).catch((error) => {
        host.warn(`cannot answer a command: ${error}`);
        return Object.values(OUTAGE).join(" ");
      });
      return { text };
    },
  });
  api.registerHttpRoute({
    path: ROOT,
    auth: "gateway",
    match: "prefix",
    async handler({ method, url = "" }, response) {
      const { status, headers, body } = await answer(api.rootDir, await parts(), method, url).catch((error) =>
        outage(url, error),
      );
      response.writeHead(status, headers).end(body);
    },
  });
  api.session.controls.registerControlUiDescriptor({
    surface: "tab",
    id: ID,
    slug: ID,
    label: "Compressor",
    description: "What your agents remember, and what that costs.",
    icon: "layers",
    path: ROOT,
    requiredScopes: ["operator.read"],
  });
}

interface Answer {
  status: number;
  headers: Record<string, string>;
  body: Uint8Array | string;
}

async function answer(rootDir: string, { host, sidecar }: Parts, method = "", url: string): Promise<Answer> {
  if (method !== "GET" && method !== "HEAD") return plain(405, "The dashboard is read-only.", { Allow: "GET, HEAD" });
  const request = { url, host: { now: host.now(), timeZone: host.timeZone() } };
  const { status, headers, body } = await whileAlive(sidecar, sidecar.call("get", request, PERSON_WAIT_MS));
  if (!headers["Content-Type"]?.startsWith("text/html")) return { status, headers, body };
  // The sandboxed frame may get the Gateway's cookie only for pages, so a script that it had to fetch would be refused.
  const script = await readFile(join(rootDir, "dist", "page.js"), "utf8");
  return { status, headers, body: new TextDecoder().decode(body).replace("</script>", () => `${script}</script>`) };
}

/** Waits for slow work, but not for a frozen sidecar, which the missed ping has replaced. */
async function whileAlive<T extends object | string>(sidecar: Caller, work: Promise<T>): Promise<T> {
  for (;;) {
    const result = await within(SHORT_WAIT_MS, work);
    if (result !== undefined) return result;
    // If the sidecar is lost, the work fails too.
    await Promise.race([work, sidecar.call("ping", {}, SHORT_WAIT_MS).catch(() => {})]);
  }
}

/** Answers in the sidecar's place, in the form that was asked for. */
function outage(url: string, error: unknown): Answer {
  const { what, lost, remedy } = OUTAGE;
  const [path = ""] = url.split("?");
  const text = `${what} ${lost} ${remedy} The cause: ${error}`;
  if (path.endsWith("/metrics")) return plain(503, text);
  if (path.endsWith(".json"))
    return plain(503, JSON.stringify({ error: text }), { "Content-Type": "application/json" });
  const cause = String(error).replace(/[<>&]/g, (char) => `&#${char.charCodeAt(0)};`);
  const page = `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><title>Compressor</title>
<style>:root { color-scheme: light dark; font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
body { max-width: 34rem; margin: 3rem auto; padding: 1rem } h1 { font-size: 1.35rem }</style>
<h1>${what}</h1><p>${lost}<p>${remedy}<p><a href="">Try again</a><details><summary>The cause</summary>${cause}</details>`;
  return plain(503, page, {
    "Content-Type": "text/html; charset=utf-8",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'",
  });
}

function plain(status: number, body: string, headers = {}): Answer {
  return {
    status,
    headers: { "Content-Type": "text/plain; charset=utf-8", "Cache-Control": "no-store", ...headers },
    body,
  };
}
