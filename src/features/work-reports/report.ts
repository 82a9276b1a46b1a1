// The report as the API shows it.
import { z } from "zod";

export const periodUnit = z.enum(["day", "week", "month"]);
export type PeriodUnit = z.infer<typeof periodUnit>;

const spanMs = z.number().nullable();

const periodRow = z.object({
  workflow: z.string(),
  period: z.iso
    .date()
    .describe("The first day of the period in which these approvals opened. A week begins on Monday."),
  opened: z.int(),
  decided: z.int(),
  outcomes: z.record(z.string(), z.int()).describe("Those that were decided, by outcome."),
  expired: z.int(),
  cancelled: z.int(),
  open: z.int(),
  overdue: z.int().describe("Of those that are open."),
  medianMs: spanMs.describe("From opening to the decision. Null if none was decided."),
  p90Ms: spanMs,
  longestMs: spanMs,
});
export type PeriodRow = z.infer<typeof periodRow>;

const personRow = z.object({
  person: z.string(),
  overdue: z.int().describe("Overdue approvals that wait for this person now."),
  expired: z.int().describe("Approvals that expired while they waited for this assignee."),
  oldest: z.object({ approval: z.string(), title: z.string(), createdAt: z.iso.datetime() }).nullable(),
});
export type PersonRow = z.infer<typeof personRow>;

export const report = z
  .object({
    timeZone: z.string(),
    period: periodUnit,
    from: z.iso.datetime().nullable(),
    to: z.iso.datetime().nullable().describe("The first moment that is left out."),
    completeFrom: z.iso
      .datetime()
      .describe("By the scope's retention, approvals that opened before this may have been cleaned up."),
    items: z.array(periodRow),
    people: z.array(personRow).describe("Who has overdue work or let work expire, those with the most first."),
  })
  .meta({ id: "ApprovalReport" });
export type Report = z.infer<typeof report>;
