import type { RowStore } from "../../storage/row-store.ts";
import type { RowType } from "../../storage/rows.ts";
import type { ScopeId } from "../../storage/store.ts";
import type { Moment } from "./arguments.ts";
import { type Calendar, calendarRecord, DEFAULT_CALENDAR, needsCalendar } from "./calendar.ts";

export const calendarRow: RowType<Calendar> = { prefix: "calendar", schema: calendarRecord };

export async function readCalendar(rows: RowStore, scope: ScopeId): Promise<Calendar> {
  return (await rows.read(scope, calendarRow, ""))?.value ?? DEFAULT_CALENDAR;
}

/** Plain durations come out the same by any calendar, so they cost no read. */
export async function calendarFor(rows: RowStore, scope: ScopeId, times: (Moment | undefined)[]): Promise<Calendar> {
  return times.some((when) => when !== undefined && needsCalendar(when)) ? readCalendar(rows, scope) : DEFAULT_CALENDAR;
}
