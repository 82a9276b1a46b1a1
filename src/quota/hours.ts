// Which workflows used the requests and the CPU of the last 24 hours, by clock hour.
//
// The quota releases requests a bucket at a time, and a bucket does not keep to the clock's hours. So each hour's entry
// notes which buckets its requests went into, and a request leaves these figures at the moment it leaves the quota.
import { z } from "zod";
import { OTHER_WORKFLOWS } from "./days.ts";
import { type Buckets, DAY, DAY_MS, HOUR_MS } from "./window.ts";

/** Beyond this many in an hour, further workflows are counted together, which bounds the row. */
const MAX_CONSUMERS_PER_HOUR = 30;

/** What one workflow used in one clock hour. Times count from the start of the hour, which keeps them short. */
export const consumption = z.object({
  hourMs: z.number(),
  workflow: z.string(),
  requests: z.number(),
  cpuMs: z.number(),
  /** For each bucket that holds some of the requests: the time of its first use, and how many. */
  parts: z.array(z.tuple([z.number(), z.number()])).optional(),
  /** The times of the first and the last use. */
  span: z.tuple([z.number(), z.number()]).optional(),
});
export type Consumption = z.infer<typeof consumption>;
type Part = [atMs: number, requests: number];

/** Formats 1 to 4 noted only the hour. */
const partsOf = ({ parts, requests }: Consumption): Part[] => parts ?? [[0, requests]];
const spanOf = ({ span }: Consumption) => span ?? ([0, HOUR_MS] as const);

function withParts(entry: Consumption, given: readonly Part[]): Consumption {
  const sums = new Map<number, number>();
  for (const [atMs, requests] of given) sums.set(atMs, (sums.get(atMs) ?? 0) + requests);
  const parts = [...sums].filter(([, requests]) => requests > 0);
  return { ...entry, parts, requests: parts.reduce((sum, [, requests]) => sum + requests, 0) };
}

function attributed(hours: readonly Consumption[], added: Consumption): Consumption[] {
  const thisHour = hours.filter(({ hourMs }) => hourMs === added.hourMs);
  const hasRoom = thisHour.length < MAX_CONSUMERS_PER_HOUR || thisHour.some((each) => each.workflow === added.workflow);
  const workflow = hasRoom ? added.workflow : OTHER_WORKFLOWS;
  const before = thisHour.find((entry) => entry.workflow === workflow);
  const both = before ? [before, added] : [added];
  const times = both.flatMap(spanOf);
  const span: [number, number] = [Math.min(...times), Math.max(...times)];
  const after = { ...added, workflow, cpuMs: (before?.cpuMs ?? 0) + added.cpuMs, span };
  return [...hours.filter((entry) => entry !== before), withParts(after, both.flatMap(partsOf))];
}

/** `buckets` already hold the requests, in their last. */
export function withUse(
  hours: readonly Consumption[],
  use: Pick<Consumption, "workflow" | "requests" | "cpuMs">,
  buckets: Buckets,
  nowMs: number,
): Consumption[] {
  const intoMs = nowMs % HOUR_MS;
  const hourMs = nowMs - intoMs;
  const kept = hours.filter((entry) => entry.hourMs + HOUR_MS + DAY.bucketMs + DAY_MS > nowMs);
  const bucketMs = (buckets.at(-1)?.[2] ?? nowMs) - hourMs;
  return attributed(kept, { hourMs, ...use, parts: [[bucketMs, use.requests]], span: [intoMs, intoMs] });
}

/** `buckets` are the merged ones. Parts whose buckets were joined are joined too. */
export function mergedHours(first: Consumption[], others: readonly Consumption[], buckets: Buckets): Consumption[] {
  const moved = others.map((entry) => {
    const bucketOf = (atMs: number) => buckets.find(([lastMs]) => lastMs >= atMs)?.[2] ?? atMs;
    const parts = partsOf(entry).map(([atMs, count]): Part => [bucketOf(entry.hourMs + atMs) - entry.hourMs, count]);
    return { ...entry, parts };
  });
  return moved.reduce(attributed, first);
}

const oldestFirst = (hours: readonly Consumption[]) =>
  hours
    .flatMap((entry) => partsOf(entry).map(([atMs, count]) => ({ entry, atMs, count, sinceMs: entry.hourMs + atMs })))
    .filter(({ count }) => count > 0)
    .sort((a, b) => a.sinceMs - b.sinceMs);

/** Takes off one request that went into the bucket which began at that time. */
export function withRefund(hours: Consumption[], workflow: string, bucketSinceMs: number): Consumption[] {
  const partOf = (name: string) => {
    const own = oldestFirst(hours.filter((entry) => entry.workflow === name));
    return own.find(({ sinceMs }) => sinceMs >= bucketSinceMs) ?? own.at(-1);
  };
  const part = partOf(workflow) ?? partOf(OTHER_WORKFLOWS);
  return hours.map((entry) => (entry === part?.entry ? withParts(entry, [...partsOf(entry), [part.atMs, -1]]) : entry));
}

/** The entries without what the quota has released. CPU is taken as even between an entry's first and last use. */
export function heldHours(hours: readonly Consumption[], buckets: Buckets, nowMs: number): Consumption[] {
  const held = new Map<Consumption, number>();
  let left = DAY.used(buckets, nowMs);
  for (const { entry, count } of oldestFirst(hours).reverse()) {
    held.set(entry, (held.get(entry) ?? 0) + Math.min(count, left));
    left = Math.max(0, left - count);
  }
  return hours.flatMap((entry) => {
    const [firstMs, lastMs] = spanOf(entry);
    const heldMs = entry.hourMs + lastMs + DAY_MS - nowMs;
    const share = heldMs > 0 ? Math.min(1, heldMs / (lastMs - firstMs)) : 0;
    const requests = held.get(entry) ?? 0;
    return requests > 0 || share > 0 ? { ...entry, requests, cpuMs: entry.cpuMs * share } : [];
  });
}
