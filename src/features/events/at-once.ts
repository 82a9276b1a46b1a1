// Most events have no listener, and start one workflow or none. Such an event is stored as delivered, in the same
// transaction as its start. That saves two transactions, and the due row by which another worker would take it over.
import type { Scope } from "../../kernel/instance/scope.ts";
import type { RowStore } from "../../storage/row-store.ts";
import type { Change } from "../../storage/rows.ts";
import type { Routed } from "./router.ts";
import { type Accepted, forgetAtMs } from "./rows.ts";

export type NewEvent = Change<Accepted> & { after: Accepted };

/** Makes the start and stores the event in one transaction. False, with nothing changed, if the start needs more. */
export type StartWithEvent = (scope: Scope, start: Routed["starts"][number], event: NewEvent) => Promise<boolean>;

/** False if nothing was stored, because the event is a repeat or needs more than one transaction. */
export async function storeAsDelivered(
  { rows, startWithEvent }: { rows: RowStore; startWithEvent: StartWithEvent },
  scope: Scope,
  staged: NewEvent,
  { keys, starts: [start, ...others] }: Routed,
): Promise<boolean> {
  if (keys.length > 0 || others.length > 0) return false;
  const event = { ...staged, after: { ...staged.after, isDelivered: true, dueAtMs: forgetAtMs(scope, staged.after) } };
  return start
    ? startWithEvent(scope, start, event)
    : (await rows.commitIfUnchanged(scope.id, event)).kind === "landed";
}
