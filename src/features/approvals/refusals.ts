// Who may act on an approval now, and in which seat.
import { Refusal } from "../../base/refusal.ts";
import type { Delegates } from "../delegations/delegates.ts";
import { type Approval, approvalId, awaited, isBarred, seatAnswered } from "./approval.ts";
import type { Found } from "./find.ts";
import { seatHeldBy } from "./holders.ts";

const nounOf = ({ kind }: Approval) => kind ?? "approval";

export const barredRefusal = (who: string) =>
  new Refusal("not-assignee", `${who} made this request, and so cannot answer it.`);

export const claimedRefusal = (claimant: string) => new Refusal("wrong-state", `${claimant} has claimed this task.`);

export function replacedRefusal({ instance, approval }: Found): Refusal {
  const id = approvalId(instance, approval.bookmark);
  return new Refusal("approval-closed", `A retry has replaced this ${nounOf(approval)} with ${id}.`);
}

export function requireTask({ kind }: Approval): void {
  if (kind !== "task") throw new Refusal("wrong-state", "This is an approval. Only a task can be claimed.");
}

/** Why nobody can act on it any more, if so. */
export function closedRefusal(approval: Approval): Refusal | undefined {
  const { status, outcome, kind } = approval;
  if (status === "open") return undefined;
  const how = {
    decided: kind === "task" ? "has already been done" : `has already been decided: ${outcome}`,
    expired: "has expired",
    cancelled: "has been cancelled",
  };
  return new Refusal("approval-closed", `This ${nounOf(approval)} ${how[status]}.`);
}

function answeredRefusal({ decisions }: Approval, who: string): Refusal | undefined {
  const given = decisions.find((each) => each.by === who || seatAnswered(each) === who);
  if (given === undefined) return undefined;
  const place = given.for === undefined ? "" : ` for ${given.for}`;
  return new Refusal("already-answered", `${given.by} has already answered${place}: ${given.outcome}.`);
}

/** The awaited seat in which this person acts: their own, even while they are away, or one that they hold. */
function seatOf(approval: Approval, who: string, delegates: Delegates): string | undefined {
  return awaited(approval).includes(who) ? who : seatHeldBy(approval, delegates, who);
}

function whyNoSeat(approval: Approval, who: string, delegates: Delegates): Refusal {
  const { seats, relieved, claimedBy } = approval;
  const noun = nounOf(approval);
  const hasPlace = seats.some((seat) => seat.who === who || delegates.of(seat.who) === who);
  if (!hasPlace && relieved.includes(who))
    return new Refusal("not-assignee", `This ${noun} has been reassigned from ${who} to someone else.`);
  const closed = closedRefusal(approval);
  if (closed) return closed;
  if (isBarred(approval, who)) return barredRefusal(who);
  if (!hasPlace)
    return new Refusal("not-assignee", `${who} is not an assignee of this ${noun}, and does not stand in for one now.`);
  return claimedBy === undefined
    ? new Refusal("not-assignee", `It is not yet the turn of ${who}.`)
    : claimedRefusal(claimedBy);
}

/** Why this person cannot answer, if so. */
export function refusalFor(approval: Approval, who: string, delegates: Delegates): Refusal | undefined {
  const isSeated = seatOf(approval, who, delegates) !== undefined;
  return answeredRefusal(approval, who) ?? (isSeated ? undefined : whyNoSeat(approval, who, delegates));
}

/** Someone who acts. `through` names an admin who does it on that person's behalf. */
export interface Actor {
  by: string;
  /** The assignee in whose place a delegate acts. */
  for?: string;
  through?: string;
}

/** Refuses unless this person can answer now. */
export function requireSeat(approval: Approval, delegates: Delegates, by: string, through?: string): Actor {
  const refusal = refusalFor(approval, by, delegates);
  if (refusal) throw refusal;
  if (through !== undefined && isBarred(approval, through)) throw barredRefusal(through);
  const seat = seatOf(approval, by, delegates);
  return { by, for: seat === by ? undefined : seat, through };
}

/** Refuses unless the seat `from` is still to answer, and `to` can take it. */
export function requireMovable(approval: Approval, delegates: Delegates, from: string, to: string): void {
  const isSeated = (person: string) => approval.seats.some(({ who }) => who === person);
  const refusal = isSeated(from)
    ? (answeredRefusal(approval, from) ?? closedRefusal(approval))
    : refusalFor(approval, from, delegates);
  if (refusal) throw refusal;
  const noun = nounOf(approval);
  if (isSeated(to)) throw new Refusal("wrong-state", `${to} is already an assignee of this ${noun}.`);
  if (approval.decisions.some(({ by }) => by === to))
    throw new Refusal("wrong-state", `${to} has already answered this ${noun} as a delegate.`);
  if (isBarred(approval, to)) throw barredRefusal(to);
}
