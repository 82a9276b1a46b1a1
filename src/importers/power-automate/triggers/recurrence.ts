import { DateTime, IANAZone } from "luxon";
import { isObject, type Json, objectIn, own, toJson } from "../../../base/json.ts";
import { ianaZoneOf } from "../../../base/windows-zones.ts";
import { objectOf, term } from "../../workflow/jq.ts";
import { type Body, Task, Untranslatable } from "../../workflow/task.ts";
import { httpOutputs } from "../actions/http.ts";
import { requestOf } from "../actions/request.ts";
import { fieldOf, listIn } from "../fields.ts";
import { declaredParameter } from "../parameters.ts";
import type { Place } from "../place.ts";
import { calendarOf } from "./calendar.ts";
import { endingUnless, type TriggerTranslator } from "./trigger.ts";

const UNITS: Record<string, { seconds: number; duration: string; inNext?: number }> = {
  second: { seconds: 1, duration: "PT#S", inNext: 60 },
  minute: { seconds: 60, duration: "PT#M", inNext: 60 },
  hour: { seconds: 3600, duration: "PT#H", inNext: 24 },
  day: { seconds: 86_400, duration: "P#D" },
  week: { seconds: 604_800, duration: "P#W" },
  month: { seconds: 0, duration: "" },
};

/** A schedule is fixed at publishing, so a parameter in it is replaced by its value. */
function resolved(value: Json, place: Place): Json {
  if (Array.isArray(value)) return value.map((each) => resolved(each, place));
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, resolved(each, place)]));
  if (typeof value !== "string" || !value.includes("@")) return value;
  const parameter = /^@\{?(?:int\()?parameters\('([^']+)'\)\)?\}?$/i.exec(value)?.[1];
  const found = parameter === undefined ? undefined : declaredParameter(parameter, place.source).value;
  if (found === undefined) throw new Untranslatable("The recurrence is given by an expression with no known value.");
  place.findings.differs(place.name, `The schedule has the present value of the parameter ${parameter} written in.`);
  return found;
}

function zoneOf(given: Json | undefined): string {
  const zone = given === undefined ? "UTC" : (ianaZoneOf(String(given)) ?? String(given));
  if (!IANAZone.isValidZone(zone)) throw new Untranslatable(`The time zone ${toJson(given)} is not known.`);
  return zone;
}

function timeOf(given: Json | undefined, zone: string): DateTime | undefined {
  const time = given === undefined ? undefined : DateTime.fromISO(String(given).trim().replace(" ", "T"), { zone });
  if (time && !time.isValid) throw new Untranslatable(`The recurrence's time ${toJson(given)} cannot be read.`);
  return time;
}

/** For an interval that divides the minute, the hour or the day. */
function alignedCron(unit: string, interval: number, most: number, start: DateTime): string {
  const steps = (at: number) => (at % interval === 0 ? `*/${interval}` : `${at % interval}-${most - 1}/${interval}`);
  const field = (at: number) => (interval === 1 ? "*" : interval === most ? String(at) : steps(at));
  if (unit === "second") return `${field(start.second)} * * * * *`;
  return unit === "minute" ? `${field(start.minute)} * * * *` : `${start.minute} ${field(start.hour)} * * *`;
}

interface Timing {
  schedule: Body;
  zone?: string;
  tests: string[];
  runsPerDay: number;
}

function timingOf(given: Json, { name, findings }: Place): Timing {
  const frequency = String(fieldOf(given, "frequency")).toLowerCase();
  const count = Number(fieldOf(given, "interval") ?? 1);
  const [unit, interval] = frequency === "year" ? ["month", count * 12] : [frequency, count];
  const { seconds, duration, inNext } = own(UNITS, unit) ?? {};
  if (seconds === undefined || !Number.isInteger(interval) || interval < 1)
    throw new Untranslatable("The recurrence needs a frequency from Second to Month, and a whole interval.");
  const schedule = objectIn(fieldOf(given, "schedule"));
  const hasSchedule = !inNext && Object.values(schedule).some((each) => listIn(each).length > 0);
  const [startTime, named] = [fieldOf(given, "startTime"), zoneOf(fieldOf(given, "timeZone"))];
  // A start in UTC overrides the zone, except for the hours and days that a schedule names.
  const zone = inNext || (/Z$/i.test(String(startTime)) && !hasSchedule) ? "UTC" : named;
  const [start, end] = [startTime, fieldOf(given, "endTime")].map((each) => timeOf(each, named)?.setZone(zone));
  const iso = (time: DateTime) => toJson(time.toUTC().toISO({ suppressMilliseconds: true }));
  const bounds = [
    ...(start && start.toMillis() > Date.now() ? [`. >= (${iso(start)} | fromdate)`] : []),
    ...(end ? [`. <= (${iso(end)} | fromdate)`] : []),
  ];
  if (!inNext && (start || hasSchedule || unit === "month")) {
    const { cron, tests, ticksPerDay, isAssumed } = calendarOf(unit, interval, schedule, start);
    if (isAssumed)
      findings.differs(name, `The flow counted from when it was saved. Check the day and time of the cron "${cron}".`);
    return { schedule: { cron }, zone, tests: [...bounds, ...tests], runsPerDay: ticksPerDay };
  }
  const runsPerDay = 86_400 / (seconds * interval);
  if (start && inNext && inNext % interval === 0)
    return { schedule: { cron: alignedCron(unit, interval, inNext, start) }, tests: bounds, runsPerDay };
  if (start) findings.differs(name, "The interval counts from publishing, and not from the flow's start time.");
  return { schedule: { every: duration?.replace("#", String(interval)) }, tests: bounds, runsPerDay };
}

/** The id of an instance that the schedule starts ends with the time of its tick. */
const tickTest = (tests: string[]) =>
  `$workflow.id | [scan("\\\\d{8}T\\\\d{6}Z$") | fromdate] | all(${tests.join(" and ")})`;

export const recurrence: TriggerTranslator = (trigger, place) => {
  const given = resolved(trigger.recurrence ?? trigger.evaluatedRecurrence ?? null, place);
  const { schedule, zone = "UTC", tests, runsPerDay } = timingOf(given, place);
  if (fieldOf(given, "count") !== undefined)
    place.findings.differs(place.name, "The schedule does not stop after a number of runs.");
  const comment = "Cron cannot say all of the recurrence, so the other ticks end here. A start by hand goes on.";
  return {
    fields: { schedule },
    metadata: zone === "UTC" ? undefined : { timeZone: zone },
    tasks: tests.length > 0 ? [endingUnless("skipOtherTicks", tickTest(tests), comment)] : [],
    outputs: objectOf([]),
    sample: { test: { input: {} } },
    runsPerDay,
  };
};

/** Without conditions, only an answer of 200 starts a run. */
export const polling: TriggerTranslator = (trigger, place) => {
  const timed = recurrence(trigger, place);
  const poll = new Task(place.name, {
    ...requestOf(trigger.inputs, place).task,
    export: { as: "$context + {trigger: .}" },
  });
  place.findings.differs(
    place.name,
    "Each poll is an instance, which faults if the answer is not 2xx. Location and Retry-After do not change the next poll.",
  );
  const hasConditions = listIn(trigger.conditions).length > 0;
  const unlessNew = hasConditions ? [] : [endingUnless("skipIfNothingNew", "$context.trigger.statusCode == 200")];
  return {
    ...timed,
    tasks: [...(timed.tasks ?? []), poll, ...unlessNew],
    outputs: httpOutputs(term("$context.trigger")),
  };
};
