// Requests that a feature keeps from leaving for now. A held request is not claimed, so it uses no quota and no worker.

import { earliest } from "../../base/time.ts";
import type { Bookmark } from "../../engine/exchange.ts";
import { assign } from "./assign.ts";
import { claimable, unclaimed } from "./claims.ts";
import { Draft } from "./draft.ts";
import type { Hold, Instance } from "./record.ts";
import type { Scope } from "./scope.ts";

/** A shorter wait inside Weir is not worth moving a timeout for. */
export const NOTABLE_WAIT_MS = 250;

/** Each replaces any earlier hold on its request. */
export function holdRequests(draft: Draft, added: readonly Hold[]): void {
  if (added.length === 0) return;
  const ids = new Set(added.map(({ bookmark }) => bookmark));
  assign(draft, { holds: [...(draft.instance.holds ?? []).filter(({ bookmark }) => !ids.has(bookmark)), ...added] });
}

export function liftHolds(draft: Draft, isLifted: (hold: Hold) => boolean): void {
  if (!draft.instance.holds?.some(isLifted)) return;
  const left = draft.instance.holds.filter((hold) => !isLifted(hold));
  assign(draft, { holds: left.length > 0 ? left : undefined });
}

/** When the next hold runs out. One that has run out already makes its request claimable. */
export const nextHoldEndMs = ({ holds = [] }: Instance, nowMs: number) =>
  earliest(holds.map(({ untilMs = 0 }) => (untilMs > nowMs ? untilMs : undefined)));

/** The requests with these bookmarks, and those of other branches that wait for the same token or document. */
export function withFollowers({ bookmarks }: Instance, ids: ReadonlySet<number>): Bookmark[] {
  if (ids.size === 0) return [];
  const cacheKeyOf = ({ need }: Bookmark) => (need.kind === "request" ? need.cacheKey : undefined);
  const keys = new Set(bookmarks.flatMap((each) => (ids.has(each.id) && cacheKeyOf(each)) || []));
  return bookmarks.filter((each) => ids.has(each.id) || keys.has(cacheKeyOf(each) ?? ""));
}

/**
 * Drops the holds of requests that no longer want to leave, and makes a task's own timeout stand still for as long as
 * its request is held. A stopped timeout is taken out of the bookmarks, so that the interpreter cannot ring it. This
 * must therefore run before each slice, which may take the task further.
 */
export function settleHolds(draft: Draft): void {
  const { instance, nowMs } = draft;
  if (instance.holds === undefined && instance.stoppedTimeouts === undefined) return;
  const open = new Set(unclaimed(instance, Date.now()).map(({ id }) => id));
  liftHolds(draft, ({ bookmark }) => !open.has(bookmark));

  const { bookmarks, holds = [], stoppedTimeouts = [] } = instance;
  const unpausedNowMs = nowMs - instance.pausedMs;
  const waiting = withFollowers(instance, new Set(holds.map(({ bookmark }) => bookmark)));
  const held = new Set(waiting.flatMap(({ id, frame }) => (open.has(id) ? frame : [])));
  const stopping = bookmarks.flatMap(({ need, ...timeout }) =>
    need.kind === "timeout" && held.has(timeout.frame) ? { ...timeout, leftMs: need.unpausedAtMs - unpausedNowMs } : [],
  );
  const staying = stoppedTimeouts.filter(({ frame }) => held.has(frame));
  if (stopping.length === 0 && staying.length === stoppedTimeouts.length) return;

  // A task that has no request any more was cancelled, and its timeout goes with it.
  const calling = new Set(bookmarks.flatMap(({ need, frame }) => (need.kind === "request" ? frame : [])));
  const restarted = stoppedTimeouts
    .filter(({ frame }) => !held.has(frame) && calling.has(frame))
    .map(
      ({ leftMs, ...rest }): Bookmark => ({ ...rest, need: { kind: "timeout", unpausedAtMs: unpausedNowMs + leftMs } }),
    );
  const others = bookmarks.filter(({ need, frame }) => need.kind !== "timeout" || !held.has(frame));
  const stopped = [...staying, ...stopping];
  assign(draft, {
    bookmarks: [...others, ...restarted].sort((a, b) => a.id - b.id),
    stoppedTimeouts: stopped.length > 0 ? stopped : undefined,
  });
}

/** Makes the own timeouts of tasks later, by the milliseconds that are given for the bookmarks of their requests. */
export function extendTimeouts(draft: Draft, byRequest: ReadonlyMap<number, number>): void {
  if (byRequest.size === 0) return;
  const { bookmarks } = draft.instance;
  const byFrame = new Map(
    bookmarks.flatMap(({ id, frame }) => (byRequest.has(id) ? [[frame, byRequest.get(id)]] : [])),
  );
  const extended = bookmarks.map((each) => {
    const byMs = byFrame.get(each.frame);
    return byMs && each.need.kind === "timeout"
      ? { ...each, need: { ...each.need, unpausedAtMs: each.need.unpausedAtMs + byMs } }
      : each;
  });
  if (extended.some((each, index) => each !== bookmarks[index])) assign(draft, { bookmarks: extended });
}

/** A request that could have left at the last commit has waited for a worker since. Its task's timeout moves by as much. */
function excuseWaitForWorker(draft: Draft): void {
  const { instance, nowMs } = draft;
  const waitedMs = Math.round(nowMs - instance.updatedAtMs);
  if (waitedMs < NOTABLE_WAIT_MS || !instance.bookmarks.some(({ need }) => need.kind === "timeout")) return;
  const sent = new Set(instance.claims.map(({ bookmark }) => bookmark));
  const unsent = claimable(instance, instance.updatedAtMs, Date.now()).flatMap(({ id }) => (sent.has(id) ? [] : id));
  extendTimeouts(draft, new Map(withFollowers(instance, new Set(unsent)).map(({ id }) => [id, waitedMs])));
}

/** Begins a stored instance's next commit. Each commit must settle the wait before it, since it moves `updatedAtMs`. */
export function nextDraft(scope: Scope, instance: Instance, nowMs: number): Draft {
  const draft = new Draft(scope, instance, nowMs);
  excuseWaitForWorker(draft);
  return draft;
}
