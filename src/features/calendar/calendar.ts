// A scope's working days, and the times that follow from them.
import { z } from "zod";
import { addDuration, parseTime } from "../../base/time.ts";
import { zoneNamed } from "../../base/zones.ts";
import { DAY_MS } from "../../quota/window.ts";
import { isBusinessDays, isIsoTime, type Moment } from "./arguments.ts";

export const weekday = z.enum(["mon", "tue", "wed", "thu", "fri", "sat", "sun"]);

export const calendarRecord = z.object({
  timeZone: z.string(),
  workdays: z.array(weekday).min(1),
  holidays: z.array(z.iso.date()),
});
export type Calendar = z.infer<typeof calendarRecord>;

export const DEFAULT_CALENDAR: Calendar = {
  timeZone: "UTC",
  workdays: ["mon", "tue", "wed", "thu", "fri"],
  holidays: [],
};

/** Days are counted from 1 January 1970, which was a Thursday. */
const weekdayOf = (day: number) => (day + 3) % 7;

/**
 * The same time of day, so many working days after the day of `fromMs`. That day itself never counts, so one business
 * day from Saturday is Monday. The count is repeated until the result is later than `afterMs`.
 */
export function addBusinessDays(calendar: Calendar, fromMs: number, count: number, afterMs = fromMs): number {
  const zone = zoneNamed(calendar.timeZone);
  const workdays = new Set(calendar.workdays.map((name) => weekday.options.indexOf(name)));
  const holidays = new Set(calendar.holidays.map((date) => Date.parse(date) / DAY_MS));
  const wallMs = zone.wallMs(fromMs);
  for (let day = Math.floor(wallMs / DAY_MS) + 1, counted = 0; ; day++) {
    if (!workdays.has(weekdayOf(day)) || holidays.has(day) || ++counted % count !== 0) continue;
    const atMs = zone.instantOf(day * DAY_MS + (wallMs % DAY_MS));
    if (atMs > afterMs) return atMs;
  }
}

export const needsCalendar = (when: Moment) => isBusinessDays(when) || isIsoTime(when);

/** A time without an offset is in the calendar's zone. `edge` says which end of its day a bare date stands for. */
export function timeOf(calendar: Calendar, nowMs: number, when: Moment, edge: "start" | "end"): number {
  if (isBusinessDays(when)) return addBusinessDays(calendar, nowMs, when.businessDays);
  if (typeof when !== "string" || !isIsoTime(when)) return addDuration(nowMs, when);
  const isBareDate = /^\d+-\d+-\d+$/.test(when.trim());
  return parseTime(isBareDate && edge === "end" ? `${when.trim()}T24:00` : when, calendar.timeZone);
}
