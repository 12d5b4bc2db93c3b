/** Asks the sidecar, before each further request of a turn, which tool results give way to stubs. */

import { canCarry } from "./clearing.ts";
import type { Conversation, Turn } from "./conversation.ts";
import { estimateText } from "./message.ts";
import { SHORT_WAIT_MS, within } from "./wait.ts";

/** Brings the turn's stubs up to date, and the sidecar with them. It never fails: the stubs then stay as they are. */
export async function clear(conversation: Conversation, turn: Turn): Promise<void> {
  const { sync, session, budget, services, model, parent } = conversation;
  const { clearing } = turn;
  clearing.settle(true);
  clearing.grow(turn.arrivedTokens);
  if (!canClear(turn)) {
    // Overflow recovery may cut this turn's results in the transcript, so take them in while they are whole.
    if (!parent) sync.catchUp().catch(() => {});
    return;
  }
  const request = {
    session,
    host: conversation.hostFacts(turn.recall),
    prompt: turn.prompt,
    turnStart: turn.start,
    budget: budget.whole - estimateText(turn.system) - clearing.unsaved,
    onlyWhenNeeded: services.host.editsAreCostly(model),
    bare: isBare(turn),
  };
  clearing.asking = true;
  const asking = sync
    .through((feed) => services.sidecar.call("clear", { ...request, feed }))
    .then((answer) => clearing.adopt(answer))
    .catch(() => {})
    .finally(() => {
      clearing.asking = false;
    });
  await within(SHORT_WAIT_MS, asking);
}

/** Reports whether a new result can be shortened by a stub. The preface that a bare turn then needs is an edit. */
export function takesStubs({ services, model }: Conversation, turn: Turn): boolean {
  return canClear(turn) && !(isBare(turn) && services.host.editsAreCostly(model));
}

/** A slow sidecar thus holds up one request, and not each. */
function canClear({ clearing, start }: Turn): boolean {
  return clearing.works === true && !clearing.asking && start !== undefined;
}

function isBare({ answer }: Turn): boolean {
  return !answer?.messages.some(canCarry);
}
