import { z } from "zod";
import { subjectId } from "../../kernel/commit/rows.ts";
import { deleteWhenDue, effectHandler } from "../../kernel/feature/handlers.ts";
import { queueForSubject } from "../../kernel/instance/lifecycle.ts";
import { type Instance, isActive } from "../../kernel/instance/record.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import type { Storage } from "../../storage/storage.ts";
import type { ServiceFeature } from "../feature.ts";
import { ADVANCE_QUEUE } from "../triggers/feature.ts";
import type { StartGuard } from "../triggers/planned-start.ts";
import { guardingStarts } from "./guard.ts";
import { streakRow } from "./rows.ts";
import { echoFields, noteUpdates, updateIndexOf, updateRows } from "./watch.ts";

const forgetStreak = z.object({ kind: z.literal("forget-streak") });

interface Needs extends Pick<Storage, "rows" | "clock">, Pick<Kernel, "instances"> {
  /** A workflow test sends each event right after the last run, which is just what an echo does. */
  neverPauses?: boolean;
}

const NO_GUARD: StartGuard = { judge: async () => ({}), glance: async () => ({}) };

const streakIdOf = ({ workflow, subject = "" }: Instance) => subjectId(workflow.name, subject);

function delayedUntilMs(instance: Instance): number | undefined {
  const { delay } = echoFields.of(instance);
  return delay && !delay.isOver && isActive(instance) ? delay.untilMs : undefined;
}

/** Stops a workflow that its own updates start again and again. */
export function echoLoops(needs: Needs) {
  const { rows, neverPauses } = needs;
  return {
    startGuard: neverPauses ? NO_GUARD : guardingStarts(needs),
    fields: echoFields.shape,
    index: updateIndexOf,
    indexRows: updateRows,
    dueHandlers: [deleteWhenDue(needs, streakRow)],
    holdsSlices: (instance) => delayedUntilMs(instance) !== undefined,
    nextTimeMs: delayedUntilMs,

    effects: [
      effectHandler(forgetStreak, async (_effect, { scope, instance }) => {
        await rows.update(scope.id, streakRow, streakIdOf(instance), () => undefined);
      }),
    ],

    /** Ends a delay that is due, unless the pause has been lengthened since it began. */
    async supplyInputs(draft) {
      const { scope, instance, nowMs } = draft;
      if ((delayedUntilMs(instance) ?? Number.POSITIVE_INFINITY) > nowMs) return;
      const { pause } = (await rows.read(scope.id, streakRow, streakIdOf(instance)))?.value ?? {};
      const untilMs = pause && pause.sinceMs <= instance.createdAtMs ? Math.max(pause.untilMs, nowMs) : nowMs;
      echoFields.set(draft, { delay: { untilMs, isOver: untilMs === nowMs } });
    },

    onCommit(before, draft) {
      noteUpdates(draft);
      if (before?.suspension?.reason !== "echo-loop" || !isActive(draft.instance)) return;
      // Whoever resumes it has looked at the loop, so the count starts again.
      draft.enqueueEffect({ kind: "forget-streak" });
      if (draft.instance.line === undefined) return;
      queueForSubject(draft);
      draft.enqueueEffect(ADVANCE_QUEUE);
    },
  } satisfies ServiceFeature & { startGuard: StartGuard };
}
