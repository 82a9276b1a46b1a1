// What a move to another version changes in an instance.
import type { MovedState } from "../../sandbox/protocol.ts";
import { abandonCalls } from "./answers.ts";
import { assign } from "./assign.ts";
import { type Runnable, workflowOf } from "./create.ts";
import type { Draft } from "./draft.ts";
import { isFinal } from "./record.ts";

export function adoptMove(draft: Draft, target: Runnable, state: MovedState): void {
  const { instance } = draft;
  const { machine, bookmarks, stoppedTimeouts, trail, error, unconsumed } = state;
  // Only a failed task that starts afresh gives its request up.
  const open = new Set(bookmarks.map(({ id }) => id));
  const dropped = instance.claims.filter(({ bookmark }) => !open.has(bookmark));
  abandonCalls(draft, dropped, "cancelled");
  draft.texts = { ...draft.texts, ...state.texts };
  assign(draft, { workflow: workflowOf(target), machine, bookmarks, trail, error, unconsumed });
  assign(draft, {
    stoppedTimeouts: stoppedTimeouts.length > 0 ? stoppedTimeouts : undefined,
    // What the old version put into its data may be secret, whatever the new one uses.
    isSealed: instance.isSealed || target.traits.isSealed || undefined,
  });
  if (isFinal(instance)) return;
  assign(draft, { owesFinally: state.owesFinally || undefined, unloaded: instance.unloaded || state.hasNewWork });
}
