// Instances start other instances, by `run` and by events. These are the rules that keep such a chain from being endless.
// The interpreter bounds its depth, but a workflow that starts itself ten times would still make 10^16 instances.

import { z } from "zod";
import { KeyedLock } from "../../base/promises.ts";
import { deleteWhenDue } from "../../kernel/feature/handlers.ts";
import { featureFields } from "../../kernel/instance/feature-fields.ts";
import type { Instance, Lineage } from "../../kernel/instance/record.ts";
import { MAX_RECURSIONS } from "../../language/sizes.ts";
import { DAY_MS } from "../../quota/window.ts";
import { hashOf } from "../../sandbox/protocol.ts";
import type { RowType } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import type { ScopeId } from "../../storage/store.ts";
import type { ServiceFeature } from "../feature.ts";

/** Fields of an instance that keep lifecycle events from starting an endless chain of instances. */
export const quietness = featureFields({
  /** A lifecycle event started this instance, so the instance raises no lifecycle events itself. */
  isQuiet: z.boolean(),
  /** This instance has received a lifecycle event, so the instances that it starts are quiet. */
  quietsOthers: z.boolean(),
});

/** What every instance that this one sets off inherits. */
export function chainBelow(instance: Instance): { lineage: Lineage; isQuiet?: boolean } {
  const { isQuiet, quietsOthers } = quietness.of(instance);
  const lineage = [...instance.lineage, { workflow: instance.workflow.name, id: instance.id }];
  return { lineage, isQuiet: isQuiet || quietsOthers };
}

/** `starts` holds a digest for each start that is counted, so that repeating one does not count it again. */
const recursions = z.object({ count: z.number(), starts: z.array(z.string()).default([]), dueAtMs: z.number() });

/** By the first instance of a workflow in a chain: how many more of that workflow it has set off. */
const recursionsRow: RowType<z.infer<typeof recursions>> = {
  prefix: "recursions",
  schema: recursions,
  dueAtMs: ({ dueAtMs }) => dueAtMs,
};

export function chains({ rows, clock }: Pick<Storage, "rows" | "clock">) {
  // All the instances of a chain contend for one row.
  const lock = new KeyedLock();

  /** Counts the start of an instance whose workflow is already in its lineage. Gives the reason if it is one too many. */
  async function countRecursion(scope: ScopeId, lineage: Lineage, start: { workflow: string; id: string }) {
    const first = lineage.find(({ workflow }) => workflow === start.workflow);
    if (first === undefined) return undefined;
    const digest = hashOf(start.id).slice(0, 8);
    const { after } = await lock.run(`${scope} ${first.id}`, () =>
      rows.update(scope, recursionsRow, first.id, (present) => {
        const { count = 0, starts = [], dueAtMs = clock.nowMs() + DAY_MS } = present ?? {};
        if (count >= MAX_RECURSIONS || starts.includes(digest)) return present;
        return { count: count + 1, starts: [...starts, digest], dueAtMs };
      }),
    );
    if (after?.starts.includes(digest)) return undefined;
    return `The instance ${first.id} has set off ${MAX_RECURSIONS} more of its own workflow in a day. Use a loop in place of recursion.`;
  }

  const dueHandlers = [deleteWhenDue({ rows, clock }, recursionsRow)];
  return { countRecursion, fields: quietness.shape, dueHandlers } satisfies ServiceFeature & {
    countRecursion: unknown;
  };
}

export type CountRecursion = ReturnType<typeof chains>["countRecursion"];
