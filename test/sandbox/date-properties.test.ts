// Compares the date functions, in both kinds of jq, with Temporal and with jq's own.
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { loadJq } from "jq-wasm";
import { Temporal } from "temporal-polyfill";
import { expect, onTestFinished, test, vi } from "vitest";
import { compileSubset } from "../../src/sandbox/jq/subset.ts";
import { inBoth, inRealJq } from "../support/dates.js";

const HOUR_MS = 3_600_000;
/** With changes at midnight (Havana, Sao Paulo, Beirut), of half an hour (Lord Howe) and of a whole day (Apia). */
const ZONES = [
  ...["UTC", "America/New_York", "Europe/Oslo", "Europe/Dublin", "America/Havana", "America/Sao_Paulo", "Asia/Beirut"],
  ...["Australia/Lord_Howe", "Pacific/Apia", "Pacific/Chatham", "Asia/Kathmandu", "-03:30"],
];

const zoned = (atMs, zone) => Temporal.Instant.fromEpochMilliseconds(atMs).toZonedDateTimeISO(zone);
const seconds = (time) => time.epochMilliseconds / 1000;

/** Most are near a clock change or the end of a month. */
const times = fc
  .record({
    zone: fc.constantFrom(...ZONES),
    atMs: fc.integer({ min: Date.UTC(2005, 0), max: Date.UTC(2035, 0) }),
    near: fc.constantFrom("change", "change", "month", "nothing"),
    byMs: fc.oneof(
      fc.integer({ min: -8, max: 8 }).map((quarters) => (quarters * HOUR_MS) / 4),
      fc.integer({ min: -50 * HOUR_MS, max: 50 * HOUR_MS }),
    ),
  })
  .map(({ zone, atMs, near, byMs }) => {
    const time = zoned(atMs, zone);
    const marks = { change: () => time.getTimeZoneTransition("next"), month: () => time.with({ day: 31 }) };
    return (marks[near]?.() ?? time).add({ milliseconds: byMs });
  });

const count = (max) => fc.oneof(fc.constant(0), fc.integer({ min: 0, max }));
const durations = fc
  .tuple(
    fc.record({ years: count(4), months: count(14), weeks: count(3), days: count(40), hours: count(30) }),
    fc.boolean(),
  )
  .map(([units, isBack]) => (isBack ? Temporal.Duration.from(units).negated() : Temporal.Duration.from(units)));

/** A start and a duration. Half of them end near a change or a month's end, and the others begin there. */
const journeys = fc
  .tuple(times, durations, fc.boolean())
  .map(([time, duration, endsThere]) => [endsThere ? time.subtract(duration) : time, duration]);

const sampled = (cases, numRuns = 1500) => fc.sample(fc.noBias(cases), { seed: 13, numRuns });

/** Each case is `{input, args, expected}`. They go through real jq as one list, since starting it is slow. */
function check(call, cases) {
  const names = cases[0].args.map((_, index) => `$a${index}`);
  const parameters = names.length > 0 ? `(${names.join("; ")})` : "";
  const source = `map(. as {args: [${[...names, "$none"]}]} | .input | try ${call}${parameters} catch .)`;
  const real = inRealJq(source, cases);
  const wrong = cases
    .map((each, index) => ({ ...each, real: real[index], compiled: inCompiledJq(call + parameters, each) }))
    .filter(({ expected, real, compiled }) => !isDeepStrictEqual([real, compiled], [expected, expected]));
  expect(wrong.slice(0, 3)).toEqual([]);
}

function inCompiledJq(source, { input, args }) {
  return compileSubset(source)(input, { variable: (name) => args[name.slice(1)], nowMs: 0 });
}

test("date_add agrees with Temporal", () => {
  const cases = sampled(journeys).map(([time, duration], index) => {
    const { years, months, weeks, days, hours } = duration;
    const args = [index % 2 ? duration.toString() : { years, months, weeks, days, hours }, time.timeZoneId];
    return { input: seconds(time), args, expected: seconds(time.add(duration)) };
  });
  check("date_add", cases);
});

test("date_diff counts the units that Temporal can add without passing the end", () => {
  const units = fc.constantFrom("years", "months", "weeks", "days", "hours", "seconds");
  const cases = sampled(fc.tuple(journeys, units, fc.constantFrom(-1, 0, 1)), 800).map(([[from, by], unit, nudge]) => {
    const to = from.add(by).add({ milliseconds: nudge });
    const sign = Temporal.ZonedDateTime.compare(to, from);
    // Temporal's own count is lower where a month is cut short, as from 31 January to 28 February.
    let expected = Math.trunc(to.toPlainDateTime().since(from.toPlainDateTime(), { largestUnit: unit })[unit]);
    if (unit === "hours" || unit === "seconds") expected = from.until(to, { largestUnit: unit })[unit];
    const fits = (count) => sign * Temporal.ZonedDateTime.compare(from.add({ [unit]: count }), to) <= 0;
    while (expected !== 0 && !fits(expected)) expected -= sign;
    while (sign !== 0 && fits(expected + sign)) expected += sign;
    return { input: seconds(to), args: [seconds(from), unit, from.timeZoneId], expected: expected + 0 };
  });
  check("date_diff", cases);
});

test("date_start agrees with Temporal", () => {
  const starts = {
    day: (date) => date,
    week: (date) => date.subtract({ days: date.dayOfWeek - 1 }),
    month: (date) => date.with({ day: 1 }),
    quarter: (date) => date.with({ day: 1, month: date.month - ((date.month - 1) % 3) }),
    year: (date) => date.with({ day: 1, month: 1 }),
  };
  const units = fc.constantFrom("day", "day", "hour", "minute", ...Object.keys(starts));
  const cases = sampled(fc.tuple(times, units)).map(([time, unit]) => {
    const start =
      starts[unit]?.(time.toPlainDate()).toZonedDateTime(time.timeZoneId) ??
      time.round({ smallestUnit: unit, roundingMode: "floor" });
    return { input: seconds(time), args: [unit, time.timeZoneId], expected: seconds(start) };
  });
  check("date_start", cases);
});

test("times are written and read as Temporal does, also those that a change skips or repeats", () => {
  const FORMAT = "%FT%T.%3f%:z";
  const text = (time) => time.toString({ timeZoneName: "never", fractionalSecondDigits: 3 });
  const all = sampled(times, 800);
  check(
    "date_format",
    all.map((time) => ({ input: seconds(time), args: [FORMAT, time.timeZoneId], expected: text(time) })),
  );
  check(
    "fromdate",
    all.map((time) => ({ input: text(time), args: [], expected: seconds(time) })),
  );
  const local = all.map((time, index) => {
    const wall = time.toPlainDateTime().add({ minutes: index % 2 ? 0 : -30 });
    return { input: wall.toString(), zone: time.timeZoneId, expected: seconds(wall.toZonedDateTime(time.timeZoneId)) };
  });
  check(
    "fromdate",
    local.map((each) => ({ ...each, args: [each.zone] })),
  );
  check(
    "date_parse",
    local.map((each) => ({ ...each, args: ["%FT%T", each.zone] })),
  );
});

test("what date_format writes in a locale, date_parse reads back", () => {
  const locales = fc.constantFrom(
    ..."en-US en-GB de fr nb fi cs pl ru el tr pt-BR es ja zh ko vi th hi ar fa".split(" "),
  );
  const formats = fc.constantFrom("%A %-d %B %Y %I:%M:%S %p %z", "%a %d %b %y %T %z", "%B %Y, day %j, %T %z", "%c %z");
  const cases = sampled(fc.tuple(times, formats, locales), 800).map(([time, format, locale]) => ({
    input: Math.floor(seconds(time)),
    args: [format, time.timeZoneId, locale],
  }));
  const texts = cases.map((each) => inCompiledJq("date_format($a0; $a1; $a2)", each));
  check(
    "date_parse",
    cases.map(({ input, args }, index) => ({ input: texts[index], args, expected: input })),
  );
});

test("in UTC, the functions that Weir replaces give what jq's own give", async () => {
  vi.stubEnv("TZ", "UTC");
  onTestFinished(() => vi.unstubAllEnvs());
  const jq = await loadJq();
  const inputs = sampled(fc.integer({ min: 0, max: 2 ** 32 }), 150).map((whole, index) => whole + (index % 3) / 4);
  const written = [..."aAbBcCdDeFgGhHIjmMnprRsStTuUVwWxXyYz%", "-d", "_m", "0e", "-j", "Ey", "Od", "+6Y", "12F", "3C"];
  const read = ["%FT%TZ", "%c", "%D %R", "%x %X", "%A, %e %B %Y", "%Y%m%d%H%M%S", "%C%y-%m", "%-d.%-m.%Y", "%F %T %z"];
  const sources = [
    "localtime",
    "todate",
    "todate | fromdate",
    `strflocaltime("${written.map((each) => `%${each}`).join("|")}%")`,
    'localtime | strflocaltime("%c %j")',
    ...read.map((format) => `strflocaltime("${format}") + " more" | strptime("${format.replaceAll("%-", "%")}")`),
    'strflocaltime("%Y %U %a") | strptime("%Y %U %a")',
    'strflocaltime("%H:%M 100%%") | strptime("%H:%M 100%%")',
  ];
  for (const source of sources)
    expect([source, inBoth(source, inputs)]).toEqual([source, jq.first(inputs, `map(${source})`)]);
});

test("no input or argument makes a function fail in any way but a jq error", () => {
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 1 }),
    fc.constantFrom(0, -1e11, 2.5e11, 1e300, "2027-03-01", "day", "P1M", "PT1e9H", "Europe/Oslo", "de", "99", "00 00"),
    fc.constantFrom(
      "%s",
      "%j",
      "%V",
      "%U %m",
      "%99Y%0f",
      "%3F",
      "%Z",
      "%(",
      "[%",
      { hours: 1e15 },
      [1e9, -1e9],
      [2027],
    ),
  );
  const calls = [
    ...["fromdate($a)", "localtime", "strptime($a)", "strflocaltime($a)", "date_add($a)", "date_start($a; $b)"],
    ...["date_diff($a; $b)", "date_format($a; null; $b)", "date_parse($a; $b)"],
  ];
  const source = `map(. as [$in, $a, $b] | $in | ${calls.map((call) => `(try ${call} catch "refused")`)})`;
  const results = inRealJq(source, sampled(fc.tuple(value, value, fc.option(value, { freq: 2 })), 400));
  expect(results).toHaveLength(3600);
  expect(results.flat()).not.toContain(null);
});
