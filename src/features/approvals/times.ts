// When an approval reminds, escalates and expires.
import { addDuration, earliest } from "../../base/time.ts";
import { isBusinessDays, type Moment } from "../calendar/arguments.ts";
import { addBusinessDays, type Calendar, timeOf } from "../calendar/calendar.ts";
import type { Approval } from "./approval.ts";
import type { ApprovalArguments } from "./arguments.ts";

type Reminder = Approval["reminder"];

function reminderOf(every: Moment | undefined, repeatsAtMs: number | undefined, timesMs: number[]): Reminder {
  const atMs = earliest([repeatsAtMs, ...timesMs]);
  if (atMs === undefined) return undefined;
  return timesMs.length === 0 ? { every, atMs } : { every, atMs, repeatsAtMs, timesMs };
}

/** Times that have already passed are left out, since the first mail is only just going out. */
export function firstReminder(calendar: Calendar, nowMs: number, request: ApprovalArguments): Reminder {
  const { remindEvery: every, remindAt = [] } = request;
  const timesMs = [remindAt].flat().map((when) => timeOf(calendar, nowMs, when, "start"));
  const repeatsAtMs = every === undefined ? undefined : timeOf(calendar, nowMs, every, "start");
  return reminderOf(
    every,
    repeatsAtMs,
    timesMs.filter((atMs) => atMs > nowMs),
  );
}

/** The reminder after the one that is due. After an outage or a suspension, all missed reminders make one. */
export function nextReminder(calendar: Calendar, nowMs: number, { reminder, openedAtMs }: Approval): Reminder {
  if (reminder === undefined) return undefined;
  const { every, atMs, repeatsAtMs = atMs, timesMs = [] } = reminder;
  const later = timesMs.filter((each) => each > nowMs);
  if (every === undefined) return reminderOf(every, undefined, later);
  if (repeatsAtMs > nowMs) return reminderOf(every, repeatsAtMs, later);
  if (isBusinessDays(every))
    return reminderOf(every, addBusinessDays(calendar, openedAtMs, every.businessDays, nowMs), later);
  const spanMs = addDuration(repeatsAtMs, every) - repeatsAtMs;
  return reminderOf(every, repeatsAtMs + (Math.floor((nowMs - repeatsAtMs) / spanMs) + 1) * spanMs, later);
}
