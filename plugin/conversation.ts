/**
 * What the plugin holds of one session between the host's calls, and the calls that simply go to the sidecar.
 * Those with more to them have files of their own: assemble.ts, clear.ts, compact.ts, shrink.ts and remind.ts.
 */

import { Budget } from "./budget.ts";
import type { Assembled, RecallArgs } from "./calls.ts";
import type { Clearing, SentStubs } from "./clearing.ts";
import type { Host } from "./host.ts";
import type { Message } from "./message.ts";
import type { Anchored } from "./plan.ts";
import type { Reporter } from "./report.ts";
import type { Scribe } from "./scribe.ts";
import type { Caller } from "./sidecar.ts";
import { type Session, Sync } from "./sync.ts";
import { NoTranscript } from "./transcript.ts";
import { PERSON_WAIT_MS, Queue, SHORT_WAIT_MS, within } from "./wait.ts";

/** What all sessions share. */
export interface Services {
  host: Host;
  sidecar: Caller;
  reporter: Pick<Reporter, "turnBegan" | "assembled" | "fellBack" | "transformed" | "flush">;
  /** The folder of the plugin's own files. */
  pluginDir: string;
  /** Absent unless model-written notes are on. */
  scribe?: Scribe;
}

/** A turn that we assemble. */
export interface Turn {
  /** The host's messages at the opening call. Loop calls only get our own answer back. */
  readonly history: Message[];
  readonly prompt: string;
  /** What we add to the system prompt. */
  readonly system: string;
  /** The model can call recall, and the sidecar holds this session. */
  recall: boolean;
  /** How many requests to the model it has made. */
  requests: number;
  /** The tokens of the tool results that have arrived since the last request. */
  arrivedTokens: number;
  readonly clearing: Clearing;
  /** Where the turn starts in the sidecar's copy of the session, if the answer was planned from that. */
  start?: number;
  answer?: Assembled;
  /** A later answer has taken the opening one's place. */
  replanned?: boolean;
  /** The pins have changed since the answer was made. */
  pinsChanged?: boolean;
  fellBack?: boolean;
}

/** The sidecar's last plan, which stands in where no new one can be had. */
export interface LastPlan extends Anchored {
  /** When it was asked for, by the machine's clock. */
  askedAt: number;
}

export class Conversation {
  readonly services: Services;
  readonly session: Session;
  readonly sync: Sync;
  readonly budget = new Budget();
  /** The results of parallel tool calls wait here, so that each sees the room that the others left. */
  readonly results = new Queue();

  /** The turn under way, if we assemble it. */
  turn?: Turn;
  /** For one of the host's internal runs, the session whose history it reads. */
  parent?: Conversation;
  lastPlan?: LastPlan;
  /** What the last turn that the host may review was sent in the end. */
  longTurn?: { plan?: LastPlan; stubs: SentStubs };
  /** The last checkpoint, which the sidecar need not send again. */
  checkpoint?: { id: string; text: string };
  /** The last turn's model, as "provider/model". */
  model = "";
  /** What the last turn added to the system prompt. */
  system = "";
  /** The last turn had the recall tool, as it does by default. */
  hasRecall = true;
  /** The provider has refused a request as too long, and the host is about to try again. */
  overflowed = false;

  constructor(services: Services, session: Session) {
    this.services = services;
    this.session = session;
    this.sync = new Sync(
      services.host,
      services.sidecar,
      session,
      (feed) => this.turn?.answer && this.turn.clearing.take(feed),
    );
  }

  /** Gives the Gateway's side of a call to the sidecar. */
  hostFacts(recall = this.hasRecall): { now: number; timeZone: string; model: string; recall: boolean } {
    const { host } = this.services;
    return { now: host.now(), timeZone: host.timeZone(), model: this.model, recall };
  }

  /** Takes in the finished turn. It never fails, or the host would run the session on its own engine. */
  async commit(key: string): Promise<{ status: "committed" | "duplicate" }> {
    const { session } = this;
    const { sidecar, scribe } = this.services;
    const committing = this.sync.through((feed) => sidecar.call("commitTurn", { session, feed, key }));
    committing.then(() => scribe?.wake(session)).catch(() => {});
    // The next sync makes up for a failure.
    const answer = await within(SHORT_WAIT_MS, committing).catch(() => undefined);
    return { status: answer?.duplicate ? "duplicate" : "committed" };
  }

  /** Serves the recall tool. */
  async recall(args: RecallArgs): Promise<string> {
    if (this.parent) return this.parent.recall(args);
    await within(SHORT_WAIT_MS, this.sync.catchUp()).catch(() => {}); // What is stored can still be searched.
    // The model's arguments come first, so that none of them can name another session.
    const request = { ...args, session: this.session, host: this.hostFacts(true) };
    return (await this.services.sidecar.call("recall", request)).text;
  }

  /** Answers /compressor. The transcript goes first, or a pin would land in the conversation from before a reset. */
  async command(args: string, owner: boolean): Promise<string> {
    await this.sync.catchUp().catch((error: unknown) => {
      if (!(error instanceof NoTranscript)) throw error;
    });
    const request = { session: this.session, host: this.hostFacts(), args, owner };
    const { text, steered } = await this.services.sidecar.call("command", request, PERSON_WAIT_MS);
    if (steered && this.turn) this.turn.pinsChanged = true;
    return text;
  }

  /** Follows a reset, so that no report goes on showing the cleared messages as seen. It never fails. */
  async reset(): Promise<void> {
    await this.writeDailyNotes();
    this.sync.catchUp().catch(() => {}); // The next turn makes up for a failure.
  }

  /** Writes the daily notes, from what the sidecar holds now. It never fails. */
  async writeDailyNotes(): Promise<void> {
    const { session } = this;
    const { host, sidecar } = this.services;
    if (session.ephemeral) return;
    try {
      const workspace = host.notesFolder(session.agentId, session.key);
      if (!workspace) return;
      const request = { session, host: this.hostFacts(false), workspace };
      await this.sync.hold(() => sidecar.call("appendDailyNotes", request));
    } catch (error) {
      host.warn(`cannot write the daily notes: ${error}`);
    }
  }
}
