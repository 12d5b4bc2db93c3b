/** What people use: the /compressor command and the dashboard's tab. The sidecar writes every answer. */

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { ID } from "./calls.ts";
import type { Engine } from "./engine.ts";
import type { OpenClaw } from "./openclaw/adapter.ts";
import type { Api } from "./openclaw/api.ts";
import type { Caller } from "./sidecar.ts";

/** The same as dashboard.Root. */
const ROOT = "/plugins/compressor/";
const PAGE_WAIT_MS = 60_000;
const REMEDY = 'Run "openclaw compressor doctor".';

/** The running plugin. */
export interface Parts {
  engine: Engine;
  host: OpenClaw;
  sidecar: Caller;
}

export function registerConsole(api: Api, parts: () => Promise<Parts>): void {
  api.registerCommand({
    name: ID,
    description: "See and steer what the agent remembers: status, why, pin, unpin",
    acceptsArgs: true,
    requireAuth: true,
    async handler(context) {
      const { sessionId, sessionKey, agentId, args = "" } = context;
      if (!sessionId) return { text: "This chat has no session yet. Send a message first." };
      const { engine, host } = await parts();
      const answer = engine.conversation({ sessionId, sessionKey, agentId }).command(args, host.isOwner(context));
      return { text: await answer.catch((error) => `Compressor cannot answer: ${error}. ${REMEDY}`) };
    },
  });
  api.registerHttpRoute({
    path: ROOT,
    auth: "gateway",
    match: "prefix",
    async handler({ method, url = "" }, response) {
      const { status, headers, body } = await answer(api.rootDir, await parts(), method, url).catch((error) =>
        plain(503, `Compressor cannot answer: ${error}. ${REMEDY}`),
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
  const { status, headers, body } = await sidecar.call("get", request, PAGE_WAIT_MS);
  if (!headers["Content-Type"]?.startsWith("text/html")) return { status, headers, body };
  // The sandboxed frame may get the Gateway's cookie only for pages, so a script that it had to fetch would be refused.
  const script = await readFile(join(rootDir, "dist", "page.js"), "utf8");
  return { status, headers, body: new TextDecoder().decode(body).replace("</script>", () => `${script}</script>`) };
}

function plain(status: number, body: string, headers = {}): Answer {
  return { status, headers: { "Content-Type": "text/plain; charset=utf-8", ...headers }, body };
}
