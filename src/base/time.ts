import { LRUCache } from "lru-cache";
import { DateTime, Duration } from "luxon";
import { toJson } from "./json.ts";
import { readTime } from "./read-time.ts";
import { zoneNamed } from "./zones.ts";

export type DurationValue =
  string | { days?: number; hours?: number; minutes?: number; seconds?: number; milliseconds?: number };

const MAX_YEARS = 1000;

function read(value: DurationValue): Duration | undefined {
  // Luxon also takes "P", "P1DT" and negative parts, none of which is a length of time.
  if (typeof value === "string" && !/^P[\dT.YMWDHS]*\d[YMWDHS]$/.test(value)) return undefined;
  const duration = typeof value === "string" ? Duration.fromISO(value) : Duration.fromObject(value);
  return duration.isValid && duration.toMillis() >= 0 && duration.as("years") <= MAX_YEARS ? duration : undefined;
}

/** Every commit adds a scope's retention or the like, and reading one takes Luxon longer than adding it. */
const known = new LRUCache<string, Duration | false>({ max: 200, memoMethod: (text) => read(text) ?? false });
const MAX_KNOWN_LENGTH = 40;

const parse = (value: DurationValue) =>
  typeof value === "string" && value.length <= MAX_KNOWN_LENGTH ? known.memo(value) || undefined : read(value);

export function isDuration(value: DurationValue): boolean {
  return parse(value) !== undefined;
}

/** Months and years follow the UTC calendar. Rounds up, since a timer must not fire early. */
export function addDuration(fromMs: number, value: DurationValue): number {
  const duration = parse(value);
  if (duration === undefined) throw new RangeError(`${toJson(value)} is not a duration`);
  const spanMs = duration.toMillis();
  if (!duration.years && !duration.months && Number.isInteger(spanMs)) return Math.ceil(fromMs + spanMs);
  return Math.ceil(DateTime.fromMillis(fromMs, { zone: "utc" }).plus(duration).toMillis());
}

/** A span for people to read, such as "1 hour, 5 minutes". */
export function describeSpan(spanMs: number): string {
  if (spanMs < 1000) return "under a second";
  return Duration.fromMillis(spanMs - (spanMs % 1000), { locale: "en" })
    .shiftTo("days", "hours", "minutes", "seconds")
    .removeZeros()
    .toHuman();
}

export function isoTime(atMs: number): string {
  return new Date(atMs).toISOString();
}

/** The least of the times that are given. */
export function earliest(times: readonly (number | undefined)[]): number | undefined {
  return times.reduce(
    (least, each) => (least === undefined || (each !== undefined && each < least) ? each : least),
    undefined,
  );
}

export function timeOrNull(atMs: number | undefined): string | null {
  return atMs === undefined ? null : isoTime(atMs);
}

export function isTime(text: string): boolean {
  return readTime(text) !== undefined;
}

/** A time without an offset is in the zone. NaN if the text is no time. */
export function parseTime(text: string, zone?: string): number {
  return readTime(text, zoneNamed(zone)) ?? Number.NaN;
}
