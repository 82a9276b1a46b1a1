// A delegation runs from `fromMs` up to, but not including, `untilMs`.
import type { Delegation } from "./rows.ts";

export const hasEnded = ({ untilMs = Infinity }: Delegation, nowMs: number) => untilMs <= nowMs;

export const isRunning = (delegation: Delegation, nowMs: number) =>
  (delegation.fromMs ?? nowMs) <= nowMs && !hasEnded(delegation, nowMs);

/**
 * The people through whom `added` would lead back to its own user at some moment from now on, if it would. Delegations
 * that never all run at once are no cycle.
 */
export function cycleThrough(added: Delegation, others: readonly Delegation[], nowMs: number): string[] | undefined {
  const unfollowed = new Map(others.map((each) => [each.user, each]));
  const people = [added.user];
  let [fromMs, untilMs] = [nowMs, Infinity];
  for (let link: Delegation | undefined = added; link; link = unfollowed.get(link.to)) {
    unfollowed.delete(link.user);
    fromMs = Math.max(fromMs, link.fromMs ?? fromMs);
    untilMs = Math.min(untilMs, link.untilMs ?? untilMs);
    if (untilMs <= fromMs) return undefined;
    people.push(link.to);
    if (link.to === added.user) return people;
  }
  return undefined;
}
