/** The real host. Where the SDK fails, each answer is the one that can neither lose nor leak anything. */

import { hash } from "node:crypto";
import { ID, RECALL_TOOL, type SessionRef } from "../calls.ts";
import type { Host, ThreadFacts } from "../host.ts";
import type { Identity } from "../report.ts";
import { VERSION } from "../version.ts";
import type { Api, Config, Llm, SlashContext } from "./api.ts";
import { Sdk } from "./sdk.ts";

/** Reports whether the user has let the plugin add to prompts. Without that, the host refuses the hook. */
export function allowsPromptHook({ plugins }: Config): boolean {
  const hooks = plugins?.entries?.[ID]?.hooks;
  return hooks?.allowConversationAccess === true && hooks.allowPromptInjection !== false;
}

export class OpenClaw implements Host {
  readonly #api: Api;
  readonly #sdk: Sdk;
  readonly #localZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

  constructor(api: Api, sdk: Sdk) {
    this.#api = api;
    this.#sdk = sdk;
  }

  static async load(api: Api): Promise<OpenClaw> {
    return new OpenClaw(api, await Sdk.load((message) => api.logger.warn(`${ID}: ${message}`)));
  }

  readMessages: Host["readMessages"] = (page) => this.#sdk.request("readSessionTranscriptVisibleMessageDelta", page);

  readEvents: Host["readEvents"] = (page) => this.#sdk.request("readSessionTranscriptRawDelta", page);

  readWhole: Host["readWhole"] = async (session) => ({
    events: await this.#sdk.request("readSessionTranscriptEvents", session),
    entries: await this.#sdk.request("readVisibleSessionTranscriptMessageEntries", session),
  });

  async appendCompaction(target: unknown, summary: string, firstKeptId: string, tokensBefore: number): Promise<void> {
    const session = await this.#sdk.request("SessionManager.openAsync", target);
    await session.appendCompaction(summary, firstKeptId || session.getLeafId(), tokensBefore);
  }

  listSessions(only?: string): SessionRef[] {
    return this.#agents()
      .filter((agentId) => only === undefined || agentId === only)
      .flatMap((agentId) => {
        const listed = this.#sdk.ask("listSessionEntries", { agentId, readOnly: true }) ?? [];
        return listed.map(({ sessionKey, entry }) => ({ agentId, sessionKey, sessionId: entry.sessionId }));
      });
  }

  threadFacts({ agentId, sessionKey }: SessionRef): ThreadFacts {
    const entry = this.#sdk.ask("getSessionEntry", { agentId, sessionKey });
    return {
      compactions: entry?.compactionCount ?? 0,
      cliSession: Object.values(entry?.cliSessionIds ?? {}).join(),
      tokens: entry?.totalTokensFresh ? (entry.totalTokens ?? 0) : 0,
    };
  }

  toolSetup(): string {
    const { mcp, tools } = this.#config;
    return hash("sha256", JSON.stringify([this.#api.runtime.version, mcp, tools?.web]));
  }

  /** Merges the settings as the host does: the agent's before the defaults, and of those the model's first. */
  cacheRetention(agentId: string, model: string): string {
    const defaults = this.#config.agents?.defaults;
    const agent = this.#sdk.ask("resolveAgentConfig", this.#config, agentId);
    const params = [agent, agent?.models?.[model], defaults?.models?.[model], defaults].map((level) => level?.params);
    const { cacheRetention, cacheControlTtl } = Object.assign({}, ...params.reverse());
    return String(cacheRetention ?? (cacheControlTtl === "1h" ? "long" : "short"));
  }

  memorySection: Host["memorySection"] = ({ sessionKey: agentSessionKey, availableTools = new Set(), citationsMode }) =>
    this.#sdk.ask("buildMemorySystemPromptAddition", { availableTools, citationsMode, agentSessionKey }) ?? "";

  /** Follows the host's memory flush, which is on with a memory plugin, and never where a sandbox may not write. */
  notesFolder(agentId: string, sessionKey: string): string | undefined {
    const cfg = this.#config;
    const defaults = cfg.agents?.defaults;
    const flushes = defaults?.compaction?.memoryFlush?.enabled !== false && cfg.plugins?.slots?.memory !== "none";
    if (!(this.#api.pluginConfig?.promoteMemoryNotes ?? flushes)) return undefined;
    const status = this.#sdk.ask("resolveSandboxRuntimeStatus", { cfg, agentId, sessionKey });
    const access =
      status?.workspaceAccess ??
      this.#sdk.ask("resolveAgentConfig", cfg, agentId)?.sandbox?.workspaceAccess ??
      defaults?.sandbox?.workspaceAccess;
    if (!status || (status.sandboxed && access !== "rw")) return undefined;
    return this.#api.runtime.agent.resolveAgentWorkspaceDir(cfg, agentId);
  }

  /** Anthropic clears results itself for requests that come directly and with an API key, if pruning is on. */
  editsAreCostly(model: string): boolean {
    const [provider, ...id] = model.split("/");
    if (this.#sdk.ask("bindsClaudeThinkingPrefix", { id: id.join("/") }) ?? true) return true;
    const { agents, auth, models } = this.#config;
    if (provider !== "anthropic" || agents?.defaults?.contextPruning?.mode !== "cache-ttl") return false;
    const baseUrl = models?.providers?.anthropic?.baseUrl || process.env.ANTHROPIC_BASE_URL;
    const profiles = Object.values(auth?.profiles ?? {}).filter((profile) => profile.provider === provider);
    const hasKey = profiles.length === 0 || profiles.some(({ mode }) => mode === "api_key");
    return hasKey && (!baseUrl || URL.parse(baseUrl)?.hostname === "api.anthropic.com");
  }

  isIncognito(sessionKey: string): boolean {
    return this.#sdk.ask("isIncognitoSessionKey", sessionKey) ?? sessionKey.includes("incognito");
  }

  now(): number {
    return Date.now();
  }

  timeZone(): string {
    return this.#config.agents?.defaults?.userTimezone ?? this.#localZone;
  }

  warn = (message: string): void => this.#api.logger.warn(`${ID}: ${message}`);

  /** Reports whether we are the context engine. The host runs a plugin's hooks either way. */
  holdsSlot(): boolean {
    return this.#config.plugins?.slots?.contextEngine === ID;
  }

  /** Asks the host's own check, whose result it passes on only to commands that are closed to everyone else. */
  isOwner({ channel, accountId, senderId, gatewayClientScopes, config }: SlashContext): boolean {
    const ctx = {
      Provider: channel,
      AccountId: accountId,
      SenderId: senderId,
      GatewayClientScopes: gatewayClientScopes,
    };
    const answer = this.#sdk.ask("resolveCommandAuthorization", { ctx, cfg: config, commandAuthorized: true });
    return answer?.senderIsOwner === true;
  }

  /** Calls an agent's model. */
  complete: Llm["complete"] = (request) =>
    this.#api.runtime.llm.complete({
      ...request,
      // Naming an agent takes the operator's leave. Without a name, its history could go to another agent's provider.
      agentId: this.#agents().length === 1 ? undefined : request.agentId,
    });

  /** Gives what doctor needs to know of the host as it is now. */
  identity(): Identity {
    const { profile = "full", allow = [], alsoAllow = [] } = this.#config.tools ?? {};
    return {
      hostVersion: this.#api.runtime.version,
      pluginVersion: VERSION,
      missing: this.#sdk.missing,
      changed: [...this.#sdk.changed],
      timeZone: this.timeZone(),
      promptHook: allowsPromptHook(this.#config),
      recallHidden: profile !== "full" && ![...allow, ...alsoAllow].includes(RECALL_TOOL),
    };
  }

  get #config(): Config {
    return this.#api.runtime.config.current();
  }

  #agents(): string[] {
    return this.#sdk.ask("listAgentIds", this.#config) ?? [];
  }
}
