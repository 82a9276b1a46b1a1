import { z } from "zod";
import { subjectId } from "../../kernel/commit/rows.ts";
import { deleteWhenDue, effectHandler } from "../../kernel/feature/handlers.ts";
import { hasJustEnded } from "../../kernel/instance/record.ts";
import type { StartWithEvent } from "../events/at-once.ts";
import type { StartOnEvent } from "../events/delivery.ts";
import type { ServiceFeature } from "../feature.ts";
import { pendingStartRow } from "./pending-start.ts";
import type { TriggerNeeds } from "./start-on-event.ts";
import { startingOnEvents, startingWithEvents } from "./start-on-event.ts";
import { advanceSubjectQueue } from "./subject-queue.ts";

/** The effect that lets the next instance in its subject's queue run, if the subject is free. */
export const ADVANCE_QUEUE = { kind: "advance-line" } as const;
const advanceQueue = z.object({ kind: z.literal(ADVANCE_QUEUE.kind) });

/** `schedule.on`: starts workflows on events. */
export function triggers(needs: TriggerNeeds) {
  return {
    startOnEvent: startingOnEvents(needs),
    startWithEvent: startingWithEvents(needs),
    dueHandlers: [deleteWhenDue(needs, pendingStartRow)],
    effects: [
      effectHandler(advanceQueue, (_effect, { scope, instance: { workflow, subject = "" } }) =>
        advanceSubjectQueue(needs, scope, subjectId(workflow.name, subject)),
      ),
    ],
    onCommit(before, draft) {
      if (draft.instance.line && hasJustEnded(before, draft.instance)) draft.enqueueEffect(ADVANCE_QUEUE);
    },
  } satisfies ServiceFeature & { startOnEvent: StartOnEvent; startWithEvent: StartWithEvent };
}
