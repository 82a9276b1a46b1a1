// Indexes the instances that formats 1 to 3 stored, a page at a time.

import { z } from "zod";
import { allEnded } from "../../base/promises.ts";
import { parentOf, unlessUnreadable } from "../../kernel/commit/index/earlier.ts";
import { earlierRangeOf, earlierRow, groupOf, idIn, marksOf } from "../../kernel/commit/index/rows.ts";
import { bareSnapshotRow } from "../../kernel/commit/index/snapshots.ts";
import { instanceRowFor } from "../../kernel/commit/rows.ts";
import type { Instance, Tombstone } from "../../kernel/instance/record.ts";
import type { RowStore } from "../../storage/row-store.ts";
import type { RowType, Stored } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import type { ScopeId } from "../../storage/store.ts";

const ID = "instances";
const PAGE = 100;

const backfill = z.object({ atMs: z.number(), afterId: z.string().optional() });
type Backfill = z.infer<typeof backfill>;

export const backfillRow: RowType<Backfill> = { prefix: "backfill", schema: backfill, dueAtMs: ({ atMs }) => atMs };

/** A snapshot exactly as it was stored. No feature reads or rewrites its own part, so indexing changes nothing else. */
const storedSnapshotRow: RowType<Instance | Tombstone> = {
  ...instanceRowFor([]),
  schema: z.custom<Instance | Tombstone>((value) => bareSnapshotRow.schema.safeParse(value).success),
};

export type BackfillNeeds = Pick<Storage, "rows" | "clock">;

const earlierPage = (rows: RowStore, scope: ScopeId, limit: number, afterId?: string) =>
  rows.list(scope, earlierRow, { under: earlierRangeOf(), afterId, limit });

export async function scheduleBackfill({ rows, clock }: BackfillNeeds, scope: ScopeId): Promise<void> {
  if ((await earlierPage(rows, scope, 1)).length > 0)
    await rows.update(scope, backfillRow, ID, (present) => present ?? { atMs: clock.nowMs() });
}

/** Any commit of the instance's own indexes it too. The snapshot's ETag lets only one of the two do it. */
async function indexOne(rows: RowStore, scope: ScopeId, id: string): Promise<void> {
  await rows.update(scope, storedSnapshotRow, id, async (stored) => {
    if (stored === undefined || stored.status === "gone" || stored.group !== undefined) return stored;
    const instance = { ...stored, group: groupOf(stored), parentId: await parentOf(rows, scope, stored) };
    const marks = marksOf(instance).keys.map((key) => [key, instance.updatedAtMs]);
    return { ...instance, indexed: { ...instance.indexed, ...Object.fromEntries(marks) } };
  });
}

/** An instance that cannot be read is passed over, and stays in the earlier listing. */
export async function backfillPage({ rows, clock }: BackfillNeeds, scope: ScopeId, before: Stored<Backfill>) {
  const page = await earlierPage(rows, scope, PAGE, before.value.afterId);
  await allEnded(page.map(({ id }) => indexOne(rows, scope, idIn(id)).catch(unlessUnreadable)));
  const last = page[PAGE - 1];
  const after = last && { atMs: clock.nowMs(), afterId: last.id };
  await rows.commitIfUnchanged(scope, { type: backfillRow, id: ID, before, after });
}
