// Passes a scope's alerts to the ancestors that cover it. No transaction spans two scopes, so they travel in numbered
// batches, and an ancestor takes each number once.

import { z } from "zod";
import type { RowType } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import type { ScopeId } from "../../storage/store.ts";
import type { ScopeRecord } from "../../tenancy/scope-record.ts";
import type { Scopes } from "../../tenancy/scopes.ts";
import { ancestorsCovering } from "./coverage.ts";
import { type Batch, type Digest, type Digests, withAlerts } from "./digest.ts";
import { isWanted } from "./notice.ts";

export interface RelayNeeds extends Pick<Storage, "rows" | "clock"> {
  scopes: Pick<Scopes, "getFresh">;
  digests: Digests;
}

/** By descendant, the number of the last batch that was taken from it. */
const relayedRow: RowType<number> = { prefix: "relayed", schema: z.number() };

function withBatch(present: Digest, nowMs: number): Digest | undefined {
  const { upward, lastBatch = 0 } = present;
  if (upward === undefined || upward.batch || upward.dueAtMs > nowMs) return undefined;
  // Going by the time keeps the numbers rising even if the scope is deleted and made again.
  const number = Math.max(lastBatch + 1, nowMs);
  return { ...present, lastBatch: number, upward: { ...upward, groups: [], batch: { number, groups: upward.groups } } };
}

async function handTo({ rows, clock, digests }: RelayNeeds, ancestor: ScopeRecord, from: ScopeId, batch: Batch) {
  const wanted = batch.groups.flatMap((each) => (isWanted(ancestor.alerts, each.type) ? { ...each, scope: from } : []));
  if (wanted.length === 0) return;
  await digests.update(ancestor.id, async (present, also) => {
    const before = await rows.read(ancestor.id, relayedRow, from);
    if (before && before.value >= batch.number) return undefined;
    also.push({ type: relayedRow, id: from, before, after: batch.number });
    return withAlerts(present, wanted, { isOwn: true, isAncestors: false }, clock.nowMs());
  });
}

export async function relayAlerts(needs: RelayNeeds, id: ScopeId): Promise<void> {
  const { clock, scopes, digests } = needs;
  const batch = (await digests.update(id, (present) => withBatch(present, clock.nowMs())))?.upward?.batch;
  const scope = batch && (await scopes.getFresh(id));
  if (batch === undefined || scope === undefined) return;
  for (const ancestor of await ancestorsCovering(scope, (each) => scopes.getFresh(each)))
    await handTo(needs, ancestor, id, batch);
  await digests.update(id, (present) => {
    if (present.upward?.batch?.number !== batch.number) return undefined;
    const { groups, dueAtMs } = present.upward;
    // What has gathered meanwhile needs a due time that differs from the last, or no worker would be woken for it.
    const upward = groups.length > 0 ? { groups, dueAtMs: Math.max(dueAtMs + 1, clock.nowMs()) } : undefined;
    return { ...present, upward };
  });
}
