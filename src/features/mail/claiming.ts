// Takes a row of the outbox for one worker, so that a parcel goes twice only if that worker is lost.

import type { Scope } from "../../kernel/instance/scope.ts";
import { allowedBy } from "../../quota/allowances.ts";
import { MINUTE_MS } from "../../quota/window.ts";
import type { Stored } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import { type Dispatch, dispatchRow, newReport } from "./outbox.ts";
import { type ReportNeeds, recordInHistory } from "./reporting.ts";

/** Quota comes back in steps of this size, and a raised limit is noticed as soon. */
const QUOTA_PAUSE_MS = 5 * MINUTE_MS;

export interface ClaimNeeds extends Pick<Storage, "rows" | "clock">, Pick<ReportNeeds, "instances"> {
  workTimeoutMs: number;
}

async function waitForQuota(needs: ClaimNeeds, scope: Scope, before: Stored<Dispatch>): Promise<void> {
  const { id, value: row } = before;
  const after = { ...row, isLate: true, dueAtMs: needs.clock.nowMs() + QUOTA_PAUSE_MS };
  const { kind } = await needs.rows.commitIfUnchanged(scope.id, { type: dispatchRow, id, before, after });
  const message = `The scope has used its limit of ${scope.limits.webhooksPerDay} completion webhooks per 24 hours.`;
  if (kind === "landed" && !row.isLate)
    await recordInHistory(needs, scope, row, newReport({ type: "notify.delayed", details: { message } }));
}

/** Gives the real time until which the row is this worker's, or undefined if it is not. */
export async function claim(needs: ClaimNeeds, scope: Scope, before: Stored<Dispatch>): Promise<number | undefined> {
  const { rows, clock, workTimeoutMs } = needs;
  const { id, value: row } = before;
  const { owedBy: workflow, claimedUntilRealMs = 0 } = row;
  // The row is due by the test clock, but a claim runs on real time. Then this only moves the due time.
  const isClaimed = claimedUntilRealMs > Date.now();
  const untilRealMs = isClaimed ? claimedUntilRealMs : Date.now() + Math.max(workTimeoutMs, 2 * MINUTE_MS);
  const after = { ...row, owedBy: undefined, claimedUntilRealMs: untilRealMs, dueAtMs: clock.fromReal(untilRealMs) };
  const debit = workflow ? { workflow, limits: allowedBy(scope.limits), amounts: { webhooks: 1 } } : undefined;
  const change = { type: dispatchRow, id, before, after };
  const { kind } = await rows.commitIfUnchanged(scope.id, change, { isAttended: true, debit });
  if (kind === "over-quota") await waitForQuota(needs, scope, before);
  return !isClaimed && kind === "landed" ? untilRealMs : undefined;
}
