// A seat belongs to an assignee. Its holder is whoever acts in it now: the assignee, or a delegate.
import type { Delegates } from "../delegations/delegates.ts";
import { type Approval, awaited } from "./approval.ts";

/**
 * The holder of each awaited seat. One person never has two votes, so a seat stays with its assignee if the delegate
 * already has a part in this approval, or is its barred requester.
 */
export function holders(approval: Approval, delegates: Delegates): Map<string, string> {
  const { seats, decisions, requester, isRequesterBarred } = approval;
  const taken = new Set([...seats.map(({ who }) => who), ...decisions.map(({ by }) => by)]);
  if (isRequesterBarred && requester !== undefined) taken.add(requester);
  const held = new Map<string, string>();
  for (const seat of awaited(approval)) {
    const delegate = delegates.of(seat);
    held.set(seat, taken.has(delegate) ? seat : delegate);
    taken.add(delegate);
  }
  return held;
}

/** The awaited seat that this person holds, if any. */
export function seatHeldBy(approval: Approval, delegates: Delegates, person: string): string | undefined {
  return [...holders(approval, delegates)].find(([, holder]) => holder === person)?.[0];
}

/** Whether this is the person's own work, open or closed. */
export function concerns(approval: Approval, delegates: Delegates, person: string): boolean {
  return (
    approval.seats.some(({ who }) => who === person) ||
    approval.decisions.some(({ by }) => by === person) ||
    seatHeldBy(approval, delegates, person) !== undefined
  );
}
