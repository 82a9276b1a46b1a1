import fc from "fast-check";
import { DateTime } from "luxon";
import { expect, test } from "vitest";
import { moment } from "../../src/features/calendar/arguments.ts";
import { addBusinessDays, DEFAULT_CALENDAR, timeOf } from "../../src/features/calendar/calendar.ts";

const DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const ZONES = ["UTC", "Europe/Oslo", "America/Santiago", "Australia/Lord_Howe", "Asia/Kathmandu", "Pacific/Kiritimati"];
const OSLO = { ...DEFAULT_CALENDAR, timeZone: "Europe/Oslo", holidays: ["2030-12-25", "2030-12-26"] };

/** Turns the calendar's pages one at a time, and gives the date and time that the clocks should show. */
function naiveCount({ timeZone, workdays, holidays }, fromMs, count) {
  const start = DateTime.fromMillis(fromMs, { zone: timeZone });
  let page = start.setZone("utc", { keepLocalTime: true });
  for (let left = count; left > 0; ) {
    page = page.plus({ days: 1 });
    if (workdays.includes(DAYS[page.weekday - 1]) && !holidays.includes(page.toISODate())) left--;
  }
  const readings = DateTime.fromObject(page.toObject(), { zone: timeZone }).getPossibleOffsets();
  return Math.min(...readings.map((each) => each.toMillis()));
}

test("business days agree with a count of the calendar's pages", () => {
  const date = fc.integer({ min: 0, max: 500 }).map((days) => DateTime.utc(2030).plus({ days }).toISODate());
  const calendar = fc.record({
    timeZone: fc.constantFrom(...ZONES),
    workdays: fc.subarray(DAYS, { minLength: 1 }),
    holidays: fc.array(date, { maxLength: 100, size: "max" }),
  });
  const from = fc.integer({ min: 0, max: 365 * 96 }).map((quarters) => Date.UTC(2030, 0) + quarters * 900_000);
  fc.assert(
    fc.property(calendar, from, fc.integer({ min: 1, max: 30 }), (given, fromMs, count) => {
      expect(addBusinessDays(given, fromMs, count)).toBe(naiveCount(given, fromMs, count));
    }),
    { seed: 15, numRuns: 200 },
  );
});

const EVERY_DAY = { ...OSLO, workdays: DAYS };
const one = { businessDays: 1 };

test.each([
  ["from a Friday", OSLO, "2030-03-01T10:00+01:00", one, "2030-03-04T10:00+01:00"],
  ["from a Saturday", OSLO, "2030-03-02T10:00+01:00", one, "2030-03-04T10:00+01:00"],
  ["from a Friday that is Thursday in UTC", OSLO, "2030-03-01T00:30+01:00", one, "2030-03-04T00:30+01:00"],
  ["over holidays", OSLO, "2030-12-24T10:00+01:00", one, "2030-12-27T10:00+01:00"],
  ["into summer time", OSLO, "2030-03-29T10:00+01:00", one, "2030-04-01T10:00+02:00"],
  ["to a time that is skipped", EVERY_DAY, "2030-03-30T02:30+01:00", one, "2030-03-31T03:30+02:00"],
  ["to a time that is repeated", EVERY_DAY, "2030-10-26T02:30+02:00", one, "2030-10-27T02:30+02:00"],
  ["a duration, which ignores the calendar", OSLO, "2030-03-30T10:00Z", "P1D", "2030-03-31T10:00Z"],
  ["a time with an offset", OSLO, "2030-01-01T00:00Z", "2030-07-01T17:00:00-04:00", "2030-07-01T21:00Z"],
  ["a time without one", OSLO, "2030-01-01T00:00Z", "2030-07-01 17:00", "2030-07-01T17:00+02:00"],
  ["a bare date", OSLO, "2030-01-01T00:00Z", "2030-03-31", "2030-04-01T00:00+02:00"],
])("a due time: %s", (_name, calendar, now, due, expected) => {
  expect(timeOf(calendar, Date.parse(now), moment.parse(due), "end")).toBe(Date.parse(expected));
});

test("a repeated count keeps its step and its time of day", () => {
  const [fromMs, afterMs] = [Date.parse("2030-03-25T02:30+01:00"), Date.parse("2030-04-01T12:00Z")];
  expect(addBusinessDays(EVERY_DAY, fromMs, 3, afterMs)).toBe(Date.parse("2030-04-03T02:30+02:00"));
});

test.each([
  "tomorrow",
  "2030-02-30",
  "0001-01-01T00:00:00Z",
  "9999-12-31",
  "PT0S",
  { businessDays: 0 },
  { businessDays: 1.5 },
  { businessDays: 1001 },
  { businessDays: 1, hours: 2 },
])("%j is no time", (given) => {
  expect(moment.safeParse(given).success).toBe(false);
});
