import { z } from "zod";
import { type Amounts, byAllowance } from "./allowances.ts";
import { type DayLine, dayLine, dayOf, keptLines, type OpenDay, OTHER_WORKFLOWS, withLines } from "./days.ts";
import { consumption, mergedHours, withRefund, withUse } from "./hours.ts";
import { buckets, DAY, MINUTE, MINUTE_MS } from "./window.ts";

/** A day takes refunds for this long after its end. It is not closed before that. */
export const LATE_REFUND_MS = 5 * MINUTE_MS;

/** All that a scope has used lately. A ledger stored before an allowance existed has used none of it. */
export const scopeLedger = z.object({
  ...byAllowance(() => buckets.default([])),
  cpu: buckets,
  hours: z.array(consumption),
  /** Running totals, until the history has them. Read them with `daysOf`. */
  days: z.array(dayLine).optional(),
});
export type ScopeLedger = z.infer<typeof scopeLedger>;

export const EMPTY_LEDGER: ScopeLedger = { ...byAllowance(() => []), cpu: [], hours: [], days: [] };

export interface Charge {
  workflow: string;
  amounts?: Partial<Amounts>;
  cpuMs?: number;
  /** When requests were debited that the address guard then kept from leaving. */
  refundedAtMs?: readonly number[];
}

/** A ledger of formats 1 to 4 has no totals, so they begin with what it holds. It did not note whose the mails were. */
export function daysOf({ days, hours, emails }: ScopeLedger): DayLine[] {
  if (days) return days;
  const used = hours.map(({ hourMs, workflow, requests, cpuMs }) => ({
    day: dayOf(hourMs),
    workflow,
    requests,
    cpuMs,
  }));
  const mailed = emails.map(([lastMs, count]) => ({ day: dayOf(lastMs), workflow: OTHER_WORKFLOWS, emails: count }));
  return withLines([], [...used, ...mailed]);
}

function afterRefund(ledger: ScopeLedger, workflow: string, atMs: number): ScopeLedger {
  const bucket = ledger.requests.find(([lastUseMs]) => lastUseMs >= atMs);
  if (bucket === undefined) return ledger;
  return {
    ...ledger,
    requests: DAY.refund(ledger.requests, atMs),
    hours: withRefund(ledger.hours, workflow, bucket[2]),
  };
}

/** Changes all but the totals by day, which `billed` does for a charge that is about to be stored. */
export function charged(ledger: ScopeLedger, charge: Charge, nowMs: number): ScopeLedger {
  const { workflow, amounts = {}, cpuMs = 0, refundedAtMs = [] } = charge;
  const refunded = refundedAtMs.reduce((rest, atMs) => afterRefund(rest, workflow, atMs), ledger);
  const allowances = byAllowance((name) => DAY.add(refunded[name], amounts[name] ?? 0, nowMs));
  return {
    cpu: MINUTE.add(ledger.cpu, cpuMs, nowMs),
    ...allowances,
    hours: withUse(refunded.hours, { workflow, requests: amounts.requests ?? 0, cpuMs }, allowances.requests, nowMs),
    days: daysOf(ledger),
  };
}

/** Adds the charges to the totals by day. A refund just after midnight comes off the day that has its debit. */
export function billed(ledger: ScopeLedger, charges: readonly Charge[], open: OpenDay, nowMs: number): ScopeLedger {
  const used = charges.map(({ workflow, amounts, cpuMs }) => ({ day: open.day, workflow, ...amounts, cpuMs }));
  let days = withLines(keptLines(daysOf(ledger), open), used);
  for (const { workflow, refundedAtMs = [] } of charges)
    for (const atMs of refundedAtMs) {
      const debitedOn = dayOf(Math.max(atMs, nowMs - LATE_REFUND_MS));
      const debit = days.find((line) => line.day === debitedOn && line.workflow === workflow && line.requests);
      days = withLines(days, [{ day: debit?.day ?? open.day, workflow, requests: -1 }]);
    }
  return { ...ledger, days };
}

/** One ledger that holds all that these do. */
export function mergedLedger(first: ScopeLedger, others: readonly ScopeLedger[]): ScopeLedger {
  if (others.length === 0) return first;
  const all = [first, ...others];
  const allowances = byAllowance((name) => DAY.merge(all.map((each) => each[name])));
  const otherHours = others.flatMap(({ hours }) => hours);
  return {
    ...allowances,
    cpu: MINUTE.merge(all.map(({ cpu }) => cpu)),
    hours: mergedHours(first.hours, otherHours, allowances.requests),
    days: withLines(daysOf(first), others.flatMap(daysOf)),
  };
}
