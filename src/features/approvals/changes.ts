// Everything that happens to an approval. It lives in its instance's snapshot, so racing answers are ordered by one ETag.

import { toJson } from "../../base/json.ts";
import { Refusal } from "../../base/refusal.ts";
import { addDuration, isoTime } from "../../base/time.ts";
import { fault } from "../../engine/fault.ts";
import type { Draft } from "../../kernel/instance/draft.ts";
import { addInput } from "../../kernel/instance/inputs.ts";
import { isActive } from "../../kernel/instance/record.ts";
import { type Approval, awaited, type Decision, outcomeOf } from "./approval.ts";
import { change } from "./change.ts";
import { approvalsOf } from "./fields.ts";

export function close(
  draft: Draft,
  approval: Approval,
  status: Approval["status"],
  outcome?: string,
  atMs = draft.nowMs,
): Approval {
  const { bookmark, decisions, title } = approval;
  if (status !== "cancelled") {
    const error =
      outcome === undefined ? fault("timeout", `Nobody settled "${title}" before it was due.`).error : undefined;
    addInput(draft, { kind: "outcome", atMs, bookmark, error, output: toJson({ outcome, decisions }) });
  }
  return change(draft, approval, { ...approval, status, outcome, closedAtMs: atMs }, "closed", { status, outcome });
}

function escalate(draft: Draft, approval: Approval, to: readonly string[]): Approval {
  const seats = approval.seats.map((seat) => ({ ...seat, settles: to.includes(seat.who) }));
  const added = to
    .filter((who) => !seats.some((seat) => seat.who === who))
    .map((who) => ({ who, counts: false, settles: true }));
  const relieved = approval.relieved.filter((who) => !to.includes(who));
  const owed = [
    ...approval.owed,
    ...awaited(approval).flatMap((who) => (to.includes(who) ? { who, why: "escalated" as const } : [])),
  ];
  return change(
    draft,
    approval,
    { ...approval, seats: [...seats, ...added], relieved, owed, escalation: undefined },
    "escalated",
    {
      to,
    },
  );
}

/** After an outage or a suspension, all missed reminders make one. */
function remind(draft: Draft, approval: Approval, { every, atMs }: NonNullable<Approval["reminder"]>): void {
  const spanMs = addDuration(atMs, every) - atMs;
  const reminder = { every, atMs: atMs + (Math.floor((draft.nowMs - atMs) / spanMs) + 1) * spanMs };
  const to = awaited(approval).filter((who) => !approval.owed.some((each) => each.who === who));
  const owed = [...approval.owed, ...to.map((who) => ({ who, why: "reminded" as const }))];
  change(draft, approval, { ...approval, reminder, owed }, "reminded", { to });
}

/** Runs before any answer is looked at, so that a late sweep does not keep an approval open. */
export function applyApprovalTimes(draft: Draft): void {
  const isPast = (atMs = Number.POSITIVE_INFINITY) => atMs <= draft.nowMs;
  for (const approval of approvalsOf(draft.instance).filter(({ status }) => status === "open")) {
    const { dueAtMs, escalation, reminder } = approval;
    if (isPast(dueAtMs)) {
      close(draft, approval, "expired", approval.defaultOutcome, dueAtMs);
    } else if (isActive(draft.instance)) {
      const latest = escalation && isPast(escalation.atMs) ? escalate(draft, approval, escalation.to) : approval;
      if (reminder && isPast(reminder.atMs)) remind(draft, latest, reminder);
    }
  }
}

/** Why this person cannot answer, if so. */
export function refusalFor(approval: Approval, who: string): Refusal | undefined {
  const own = approval.decisions.find(({ by }) => by === who);
  if (own) return new Refusal("already-answered", `${who} has already answered: ${own.outcome}.`);
  if (approval.relieved.includes(who))
    return new Refusal("not-assignee", `This approval has been reassigned from ${who} to someone else.`);
  if (approval.status !== "open") {
    const how = {
      decided: `has already been decided: ${approval.outcome}`,
      expired: "has expired",
      cancelled: "has been cancelled",
    };
    return new Refusal("approval-closed", `This approval ${how[approval.status]}.`);
  }
  if (!approval.seats.some((seat) => seat.who === who))
    return new Refusal("not-assignee", `${who} is not an assignee of this approval.`);
  return awaited(approval).includes(who) ? undefined : new Refusal("not-assignee", `It is not yet the turn of ${who}.`);
}

/** `through` names whoever gave the answer on the assignee's behalf. */
export function answer(draft: Draft, approval: Approval, given: Omit<Decision, "at">, through?: string): Approval {
  const answered = { ...approval, decisions: [...approval.decisions, { ...given, at: isoTime(draft.nowMs) }] };
  const changed = change(draft, approval, answered, "answered", { ...given, through });
  const outcome = outcomeOf(changed);
  return outcome === undefined ? changed : close(draft, changed, "decided", outcome);
}

export function reassign(draft: Draft, approval: Approval, from: string, to: string, by: string): Approval {
  const isSeated = (person: string) => approval.seats.some(({ who }) => who === person);
  const refusal = refusalFor(approval, from);
  if (refusal && (refusal.code !== "not-assignee" || !isSeated(from))) throw refusal;
  if (isSeated(to)) throw new Refusal("wrong-state", `${to} is already an assignee of this approval.`);
  const seats = approval.seats.map((seat) => (seat.who === from ? { ...seat, who: to } : seat));
  const relieved = [...approval.relieved.filter((who) => who !== to), from].slice(-100);
  return change(draft, approval, { ...approval, seats, relieved }, "reassigned", { from, to, by });
}
