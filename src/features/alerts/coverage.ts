// A scope's alerts can cover its descendants. Each scope's own row names those that cover it, and a new scope takes
// the names from its parent, so a scope that nobody covers never reads an ancestor.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { inLanes } from "../../base/promises.ts";
import { READ_CACHE_MS } from "../../base/read-cache.ts";
import { whenDue } from "../../kernel/feature/handlers.ts";
import { tenantOf } from "../../quota/fair-slots.ts";
import { MINUTE_MS } from "../../quota/window.ts";
import type { RowType } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import { type ScopeId, scopeId } from "../../storage/store.ts";
import type { ScopeRecord } from "../../tenancy/scope-record.ts";
import type { Scopes } from "../../tenancy/scopes.ts";

const AT_ONCE = 16;

export interface CoverageNeeds extends Pick<Storage, "rows" | "clock"> {
  scopes: Pick<Scopes, "getFresh" | "list" | "update">;
}

/** Holds the time at which a worker finishes a change of coverage, if the request that began it has not. */
const coverageRow: RowType<number> = { prefix: "coverage", schema: z.number(), dueAtMs: (atMs) => atMs };

const isCoveredBy = (scope: ScopeRecord, ancestor: ScopeId) => scope.coveredBy?.includes(ancestor) ?? false;

/** Such a scope names itself. */
export const coversDescendants = (scope: ScopeRecord) => isCoveredBy(scope, scope.id);

export async function ancestorsCovering(
  { id, coveredBy = [] }: ScopeRecord,
  read: (ancestor: ScopeId) => Promise<ScopeRecord | undefined>,
): Promise<ScopeRecord[]> {
  const named = await Promise.all(coveredBy.filter((each) => each !== id).map(read));
  return named.flatMap((ancestor) => (ancestor && coversDescendants(ancestor) ? ancestor : []));
}

function marked(scope: ScopeRecord, ancestor: ScopeId, isCovered: boolean): ScopeRecord {
  const others = scope.coveredBy?.filter((each) => each !== ancestor) ?? [];
  const coveredBy = isCovered ? [...others, ancestor] : others;
  return { ...scope, coveredBy: coveredBy.length > 0 ? coveredBy : undefined };
}

/** Makes every descendant agree with the root's own row. Gives whether any had to be changed. */
async function markDescendants(scopes: CoverageNeeds["scopes"], root: ScopeId): Promise<boolean> {
  for (let hasChanged = false; ; hasChanged = true) {
    // Making a scope rewrites the top-level row too. So one that is being made is listed below, or reads its parent anew.
    await scopes.update(scopeId.parse(tenantOf(root)), (top) => ({ ...top }));
    const [own, ...descendants] = await scopes.list(root, Number.POSITIVE_INFINITY);
    if (own?.id !== root) return hasChanged;
    const isCovered = coversDescendants(own);
    const behind = descendants.filter((each) => isCoveredBy(each, root) !== isCovered);
    if (behind.length === 0) return hasChanged;
    await inLanes(AT_ONCE, behind, ({ id }) => scopes.update(id, (scope) => marked(scope, root, isCovered)));
  }
}

/** Sets which alerts a scope wants, and whether also from its descendants. */
export async function chooseAlerts(needs: CoverageNeeds, id: ScopeId, alerts: string[], isCovering: boolean) {
  const { rows, clock, scopes } = needs;
  const present = await scopes.getFresh(id);
  if (!isCovering && !(present && coversDescendants(present))) {
    await scopes.update(id, (scope) => ({ ...scope, alerts }));
    return;
  }
  const unfinished = randomUUID();
  await rows.update(id, coverageRow, unfinished, () => clock.nowMs() + MINUTE_MS);
  await scopes.update(id, (scope) => marked({ ...scope, alerts }, id, isCovering));
  const hasChanged = await markDescendants(scopes, id);
  await rows.update(id, coverageRow, unfinished, () => undefined);
  // Once this is answered, no worker may go by a descendant that it cached before.
  if (isCovering && hasChanged) await sleep(READ_CACHE_MS);
}

export const finishingCoverage = (needs: CoverageNeeds) =>
  whenDue(needs, coverageRow, async (scope, before) => {
    await markDescendants(needs.scopes, scope.id);
    await needs.rows.commitIfUnchanged(scope.id, { type: coverageRow, id: before.id, before });
  });
