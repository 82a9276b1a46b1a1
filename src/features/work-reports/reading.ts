// Reads a scope's approvals, a page at a time, into a report.

import { DateTime, Duration } from "luxon";
import { z } from "zod";
import { dayOrTime, endMs, startMs } from "../../base/period.ts";
import { Refusal } from "../../base/refusal.ts";
import { addDuration, isDuration, isoTime, timeOrNull } from "../../base/time.ts";
import { workflowName } from "../../http/parameters.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import type { Approval } from "../approvals/approval.ts";
import type { FindNeeds } from "../approvals/find.ts";
import { listApprovals } from "../approvals/list.ts";
import { chasedFromMs } from "../approvals/overdue.ts";
import { readCalendar } from "../calendar/rows.ts";
import { readDelegates } from "../delegations/delegates.ts";
import { periodUnit, type Report } from "./report.ts";
import { Tally } from "./tally.ts";

const PAGE = 100;

export const reportQuery = z.strictObject({
  from: dayOrTime.optional().describe("Only those that opened then or later."),
  to: dayOrTime.optional().describe("Only those that opened before this time, or up to the end of this day."),
  workflow: workflowName.optional(),
  period: periodUnit.default("month"),
  overdueAfter: z
    .string()
    .refine(isDuration, "Expected a duration, such as P3D.")
    .optional()
    .describe("The age at which open work is overdue. By default that is at its first reminder or its escalation."),
});

export async function readReport(needs: FindNeeds, scope: Scope, query: z.infer<typeof reportQuery>): Promise<Report> {
  const { from, to, workflow, period, overdueAfter } = query;
  const nowMs = needs.clock.nowMs();
  const { timeZone } = await readCalendar(needs.rows, scope.id);
  const [fromMs, toMs] = [from ? startMs(from, timeZone) : undefined, to ? endMs(to, timeZone) : undefined];
  if ((toMs ?? Infinity) <= (fromMs ?? -Infinity)) throw new Refusal("bad-request", "`to` must be after `from`.");

  const isOverdue = (approval: Approval) =>
    (overdueAfter ? addDuration(approval.openedAtMs, overdueAfter) : (chasedFromMs(approval) ?? Infinity)) <= nowMs;
  const tally = new Tally({ period, timeZone, isOverdue, delegates: await readDelegates(needs.rows, scope.id, nowMs) });
  let position: string | undefined;
  do {
    const page = await listApprovals(needs, scope.id, { workflow }, PAGE, position);
    for (const each of page)
      if ((fromMs ?? -Infinity) <= each.approval.openedAtMs && each.approval.openedAtMs < (toMs ?? Infinity))
        tally.add(each);
    position = page[PAGE - 1]?.position;
  } while (position !== undefined);

  const keptFromMs = DateTime.fromMillis(nowMs, { zone: "utc" })
    .minus(Duration.fromISO(scope.limits.retention))
    .toMillis();
  return {
    timeZone,
    period,
    from: timeOrNull(fromMs),
    to: timeOrNull(toMs),
    completeFrom: isoTime(keptFromMs),
    ...tally.tables(),
  };
}
