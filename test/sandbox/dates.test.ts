import { Settings } from "luxon";
import { expect, onTestFinished, test, vi } from "vitest";
import { inBoth, inRealJq } from "../support/dates.js";
import { evaluator } from "../support/engine.js";

const TEN = 1_803_895_200;
const NEW_YORK = "America/New_York";
const one = (source, input, timeZone) => inBoth(source, [input], timeZone)[0];

test.each([
  ["2027-03-01T10:00:00Z", TEN],
  ["2027-03-01T10:00:00.000Z", TEN],
  ["2027-03-01T10:00:00.5Z", TEN + 0.5],
  ["2027-03-01T10:00:00,25Z", TEN + 0.25],
  ["2027-03-01T09:59:59.9999999Z", TEN - 0.001],
  [`2027-03-01T10:00:00.125${"9".repeat(30)}Z`, TEN + 0.125],
  ["2027-03-01T12:00:00+02:00", TEN],
  ["2027-03-01T12:00:00.000+0200", TEN],
  ["2027-03-01 12:00:00+02", TEN],
  ["2027-03-01T09:30:00-00:30", TEN],
  ["2027-03-01T15:45+05:45", TEN],
  ["2027-03-01t10:00:00z", TEN],
  ["2027-03-01 10:00:00 UTC", TEN],
  ["2027-03-01 11:00:00 +0100 CET", TEN],
  ["2027-03-01T11:00:00+01:00[Europe/Oslo]", TEN],
  ["2027-03-01T11:00:00[Europe/Oslo]", TEN],
  ["20270301T100000Z", TEN],
  ["2027-03-01T05:00:00.0000000", TEN],
  ["2027-03-01", TEN - 5 * 3600],
  ["2027-02-28T24:00:00Z", TEN - 10 * 3600],
  ["Mon, 01 Mar 2027 10:00:00 GMT", TEN],
  ["Mon, 1 Mar 2027 05:00:00 -0500 (EST)", TEN],
  ["/Date(1803895200000+0100)/", TEN],
  ["0001-01-01T00:00:00Z", -62_135_596_800],
  ["9999-12-31T23:59:59.9999999Z", 253_402_300_799.999],
  ["1969-12-31T23:59:59Z", -1],
  ["2016-12-31T23:59:60Z", 1_483_228_800],
  ["2027-3-1T10:0:0Z\n", TEN],
])("in New York, fromdate reads %s", (text, seconds) => {
  expect([one("fromdate", text, NEW_YORK), one("fromdateiso8601", text, NEW_YORK)]).toEqual([seconds, seconds]);
});

test("fromdate refuses what is no time, or could be more than one", () => {
  const bad = [
    ...["", "soon", "2027", "1803895200", "01/03/2027", "2027-02-30T10:00:00Z", "2027-13-01", "2027-03-01T25:00:00Z"],
    ...["2027-03-01T10:61Z", "2027-03-01T10:00:00+25:00", "2027-03-01T10:00:00Zulu", "2027-03-01 10:00 PM"],
    ...["2027-03-01 10:00:00 IST", "2027-03-01T10:00[Mars/Olympus]", TEN, null, {}, []],
  ];
  for (const result of inBoth("fromdate", bad)) expect(result.error).toMatch(/^fromdate: .* is not a time/);
});

test.each([
  ["2027-03-01T10:00:00.123Z", "%Y-%m-%dT%H:%M:%SZ"],
  ["2027-03-01T10:00:00.000Z", "%Y-%m-%dT%H:%M:%S.000Z"],
  ["2027-03-01T10:00:00.1234567Z", "%Y-%m-%dT%H:%M:%S.%fZ"],
  ["2027-03-01T12:00:00+02:00", "%Y-%m-%dT%H:%M:%SZ"],
  ["2027-03-01T12:00:00+02:00", "%FT%T%z"],
  ["2027-03-01T12:00:00.5+0200", "%FT%T%z"],
  ["2027-02-28 23:00 -11", "%F %R %z"],
  ["2027-03-01 09:30 -00:30", "%F %R %:z"],
  ["Mon, 01 Mar 2027 10:00:00 GMT", "%a, %d %b %Y %T %Z"],
  ["Mar  1 2027 5:00 am EST", "%b %e %Y %l:%M %p %Z"],
  ["2027-03-01 12:00 AM -1000", "%F %I:%M %p %z"],
  ["2027-03-01 12:00 PM +0200", "%F %I:%M %p %z"],
  ["2027-03-01 11:00 Europe/Oslo", "%F %R %Z"],
  ["2027-060 10", "%Y-%j %H"],
  ["2027-W09-1 10", "%G-W%V-%u %H"],
  ["2027 09 Mon 10", "%Y %W %a %H"],
  ["1803895200", "%s"],
])("strptime and mktime read %s by %s, whatever the workflow's zone", (text, format) => {
  const parts = one(`strptime("${format}")`, text, NEW_YORK);
  expect(inRealJq("mktime", parts)).toBe(TEN);
});

test("local time is the workflow's, and UTC if it names no zone", () => {
  const source = '[strflocaltime("%H:%M %Z %z %s"), localtime, (localtime | strflocaltime("%R %:z")), todate]';
  expect(inBoth(source, [1_814_443_200], NEW_YORK)).toEqual([
    ["08:00 EDT -0400 1814443200", [2027, 6, 1, 8, 0, 0, 4, 181], "08:00 -04:00", "2027-07-01T12:00:00Z"],
  ]);
  expect(one(source, 1_814_443_200)[0]).toBe("12:00 UTC +0000 1814443200");
});

test("strftime writes UTC as the zone, whatever the workflow's is", () => {
  const source = '(., gmtime) | strftime("%R %Z %z %%Z %%%Z")';
  expect(inRealJq(source, TEN, NEW_YORK)).toEqual(Array(2).fill("10:00 UTC +0000 %Z %UTC"));
  expect(inRealJq("strftime(1)", TEN).error).toMatch(/requires a string format/);
  expect(inRealJq('def strftime(f): f; strftime("%Z")', TEN)).toBe("%Z");
});

test("the machine's zone, locale and date change nothing", () => {
  const source = `["2027-11-07T01:30" | fromdate, (date_start("week") | strflocaltime("%c")),
    date_format("%A %B %x"; "Asia/Tokyo"; "fr"), strptime("%FT%R")], ("2027-03-28 02:30" | strptime("%F %R"))`;
  const expected = [
    [1_825_565_400, "Mon Nov  1 00:00:00 2027", "dimanche novembre 07/11/2027", [2027, 10, 7, 1, 30, 0, 0, 310]],
    [2027, 2, 28, 2, 30, 0, 0, 86],
  ];
  const { defaultLocale, now } = Settings;
  onTestFinished(() => {
    vi.unstubAllEnvs();
    Object.assign(Settings, { defaultLocale, now });
  });
  for (const [zone, locale, month] of [
    ["Europe/Oslo", "ar-EG", 0],
    ["Pacific/Chatham", "th-TH", 6],
  ]) {
    vi.stubEnv("TZ", zone);
    Object.assign(Settings, { defaultLocale: locale, now: () => Date.UTC(2027, month) });
    Settings.resetCaches();
    expect(inRealJq(source, null, NEW_YORK)).toEqual(expected);
  }
});

test.each([
  ['date_add("1 day")', 'date_add: "1 day" is not a duration, such as "P1M", "-PT30M" or {days: 3}.'],
  ["date_add({fortnights: 1})", '"fortnights" is not a unit: year, quarter, month, week, day, hour'],
  ['date_add("P1.5M")', "1.5 is not a whole number of months"],
  ['date_add({days: "3"})', '"3" is not a number of days'],
  ["date_add({years: 9000})", "the result is outside the years 0 to 9999"],
  ["date_add({years: 99999999})", "a duration of at most 10,000 years"],
  ['. * 1000 | date_start("day")', "divide milliseconds by 1000"],
  ['date_start("day"; "Oslo")', '"Oslo" is not a time zone, such as "Europe/Oslo"'],
  ['date_start("day"; "BST")', '"BST" is not a time zone'],
  ['date_diff(null; "days")', "date_diff: null is not a time"],
  ['date_format("yyyy-MM-dd")', '"yyyy-MM-dd" is not a format, such as "%Y-%m-%d %H:%M"'],
  ['date_format("%Q")', "%Q has no meaning in a format"],
  ['date_format("%B"; null; "xx")', '"xx" is not a known locale'],
  ['date_format("%B"; null; "not a tag")', '"not a tag" is not a known locale'],
  ['date_parse("%F")', "1803895200 is not text"],
  ['"31.02.2027" | date_parse("%d.%m.%Y")', 'date "31.02.2027" does not match format "%d.%m.%Y"'],
  ['"2027-03-01 10:00" | date_parse("%F")', 'has " 10:00" left over'],
])("%s says what is wrong", (source, message) => {
  expect(one(source, TEN).error).toContain(message);
});

test("input past a limit is an error, after which jq still works", () => {
  expect(inRealJq('"x" | strptime("%c" * 300)', null).error).toContain("at most 500 characters");
  expect(inRealJq('0 | date_format("%c" * 6000)', null).error).toContain("at most 10000 characters");
  expect(inRealJq('"9" * 5000 | tonumber | localtime', null).error).toMatch(/^localtime: /);
  expect(inRealJq('"x" * 1000000 | fromdate', null).error.length).toBeLessThan(250);
  expect(inRealJq('0 | date_format("%Y \\u0000é😀\\"" * 900) | length', null)).toBe(8100);
});

test("a workflow's own function or variable of the same name wins", () => {
  const result = (source) => evaluator.jq(source, TEN, { variable: () => undefined, nowMs: 0 }).value;
  expect(result("def date_add(n): . + n; date_add(1)")).toBe(TEN + 1);
  expect(result("def fromdate: 7; def localtime: 8; [fromdate, localtime]")).toEqual([7, 8]);
  expect(result("def f(date_start): date_start; f(3) as $date_diff | {date_format: $date_diff}.date_format")).toBe(3);
  expect(result("def strptime(f): 0; def tojson: 0; def __host: 0; todate | fromdate")).toBe(TEN);
  expect(result('def date_add: 1; [date_add, date_add("PT1S")]')).toEqual([1, TEN + 1]);
});

test("a call with the wrong number of arguments is refused at publish", () => {
  expect(evaluator.jqProblem('now | date_diff("days")', [])).toBe("date_diff/1 is not defined");
  expect(evaluator.jqProblem('now | date_diff(0; "days")', [])).toBeUndefined();
});
