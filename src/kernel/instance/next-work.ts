// What an instance needs next, and so its status and its due time.

import { earliest } from "../../base/time.ts";
import { ringsAtMs } from "../../engine/exchange.ts";
import { assign } from "./assign.ts";
import { claimable, heldBack } from "./claims.ts";
import type { Draft } from "./draft.ts";
import { nextHoldEndMs, withFollowers } from "./holds.ts";
import { nextEffectMs } from "./outbox.ts";
import type { Instance, Status } from "./record.ts";
import { isActive } from "./record.ts";

/** Past this, the instance runs no further until its effects are done. */
const MAX_OUTBOX = 100;

/** What a feature can say about an instance's next work. Each is asked often, so it must be quick and pure. */
export interface WorkHooks {
  /** The instance needs another step now, for something that this feature will do in it. */
  hasWork?(instance: Instance): boolean;
  /** When the instance next needs a step for this feature. */
  nextTimeMs?(instance: Instance): number | undefined;
  /** The interpreter must not run yet. */
  holdsSlices?(instance: Instance): boolean;
}

export function nextTimerMs({ bookmarks, pausedMs }: Instance): number | undefined {
  return earliest(bookmarks.map((bookmark) => ringsAtMs(bookmark, pausedMs)));
}

/** When the interpreter next has something to do, if it may run at all. */
function nextSliceMs(instance: Instance, features: readonly WorkHooks[]): number | undefined {
  if (!isActive(instance) || instance.line === "waiting" || instance.outbox.length > MAX_OUTBOX) return undefined;
  if (features.some((feature) => feature.holdsSlices?.(instance))) return undefined;
  const { machine, unloaded, inbox } = instance;
  return machine === undefined || unloaded || inbox.length > 0 ? 0 : nextTimerMs(instance);
}

export function needsSlice(instance: Instance, features: readonly WorkHooks[], nowMs: number): boolean {
  return (nextSliceMs(instance, features) ?? Number.POSITIVE_INFINITY) <= nowMs;
}

/** Work other than slices and calls. Even a finished or suspended instance may have some. */
export function hasUpkeep(instance: Instance, features: readonly WorkHooks[], nowMs: number): boolean {
  return (
    (nextEffectMs(instance) ?? Number.POSITIVE_INFINITY) <= nowMs ||
    instance.isIndexBehind === true ||
    features.some((feature) => feature.hasWork?.(instance))
  );
}

export function statusOf(instance: Instance, features: readonly WorkHooks[], nowMs: number): Status {
  if (!isActive(instance)) return instance.status;
  const { machine, unloaded, inbox, outbox, bookmarks } = instance;
  if (machine === undefined) return "pending";
  const requests = bookmarks.filter(({ need }) => need.kind === "request");
  const isCalling = requests.length > withFollowers(instance, heldBack(instance, nowMs)).length;
  const isBusy = unloaded || inbox.length > 0 || outbox.length > 0 || isCalling;
  return isBusy || hasUpkeep(instance, features, nowMs) ? "running" : "waiting";
}

export interface NextDue {
  atMs?: number;
  /** A driver is at work on the instance, and the time is only when another may take over. */
  isAttended: boolean;
}

export function nextDue(instance: Instance, features: readonly WorkHooks[], nowMs: number, realMs: number): NextDue {
  const { ended, suspension, lease, claims, outbox } = instance;
  const deadlineOf = ({ untilRealMs }: { untilRealMs: number }) => untilRealMs + nowMs - realMs;
  if (lease && lease.untilRealMs > realMs) {
    const held = [lease, ...claims].filter(({ untilRealMs }) => untilRealMs > realMs);
    return { atMs: earliest(held.map(deadlineOf)), isAttended: true };
  }
  if (hasUpkeep(instance, features, nowMs) || claimable(instance, nowMs, realMs).length > 0)
    return { atMs: nowMs, isAttended: false };
  // A lost claim of an active instance is taken over when it is claimable. Any other is given up at its deadline.
  const watched = claims.filter(({ untilRealMs }) => untilRealMs > realMs || !isActive(instance));
  const deadlineMs = earliest(watched.map(deadlineOf));
  const atMs = earliest([
    deadlineMs,
    nextSliceMs(instance, features),
    nextEffectMs(instance),
    nextHoldEndMs(instance, nowMs),
    ...features.map((feature) => feature.nextTimeMs?.(instance)),
    suspension?.terminatesAtMs,
    suspension?.warnAtMs,
    suspension?.reviewAtMs,
    outbox.length === 0 ? ended?.cleanUpAtMs : undefined,
  ]);
  if (atMs === undefined) return { isAttended: false };
  return { atMs: Math.max(atMs, nowMs), isAttended: atMs === deadlineMs && atMs > nowMs };
}

/** The last changes before a commit. */
export function settle(
  draft: Draft,
  fields: Partial<Pick<Instance, "status" | "dueAtMs" | "updatedAtMs" | "blobs" | "wide" | "group" | "parentId">>,
) {
  assign(draft, fields);
}
