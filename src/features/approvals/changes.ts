// Everything that happens to an approval. It lives in its instance's snapshot, so racing answers are ordered by one ETag.

import { toJson } from "../../base/json.ts";
import { isoTime } from "../../base/time.ts";
import { fault } from "../../engine/fault.ts";
import type { Draft } from "../../kernel/instance/draft.ts";
import { addInput } from "../../kernel/instance/inputs.ts";
import { isActive } from "../../kernel/instance/record.ts";
import type { RowStore } from "../../storage/row-store.ts";
import type { Calendar } from "../calendar/calendar.ts";
import { calendarFor } from "../calendar/rows.ts";
import { type Approval, awaited, type Decision, outcomeOf, seatAnswered } from "./approval.ts";
import { change } from "./change.ts";
import { approvalsOf } from "./fields.ts";
import { mailedWithout } from "./mails/asked.ts";
import { tellOfClosing, tellOfRelief } from "./mails/queue.ts";
import type { Actor } from "./refusals.ts";
import { nextReminder } from "./times.ts";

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
  tellOfClosing(draft, approval);
  return change(draft, approval, { ...approval, status, outcome, closedAtMs: atMs }, "closed", { status, outcome });
}

/** Nobody has two votes, so someone who has answered as a delegate gets no seat. */
function escalate(draft: Draft, approval: Approval, heads: readonly string[]): Approval {
  const haveVoted = new Set(approval.decisions.filter((each) => each.for !== undefined).map(({ by }) => by));
  const to = heads.filter((who) => !haveVoted.has(who));
  const [isHead, seated] = [new Set(to), new Set(approval.seats.map(({ who }) => who))];
  const seats = [
    ...approval.seats.map((seat) => ({ ...seat, settles: seat.settles || isHead.has(seat.who) })),
    ...to.filter((who) => !seated.has(who)).map((who) => ({ who, counts: false, settles: true })),
  ];
  const relieved = approval.relieved.filter((who) => !isHead.has(who));
  const owed = [
    ...approval.owed,
    ...awaited(approval).flatMap((who) => (isHead.has(who) ? { who, why: "escalated" as const } : [])),
  ];
  return change(draft, approval, { ...approval, seats, relieved, owed, escalation: undefined }, "escalated", { to });
}

function remind(draft: Draft, approval: Approval, calendar: Calendar): void {
  const reminder = nextReminder(calendar, draft.nowMs, approval);
  const isOwed = new Set(approval.owed.map(({ who }) => who));
  const to = awaited(approval).filter((who) => (approval.claimedBy ?? who) === who && !isOwed.has(who));
  const owed = [...approval.owed, ...to.map((who) => ({ who, why: "reminded" as const }))];
  change(draft, approval, { ...approval, reminder, owed }, "reminded", { to });
}

/** Runs before any answer is looked at, so that a late sweep does not keep an approval open. */
export async function applyApprovalTimes(rows: RowStore, draft: Draft): Promise<void> {
  const isPast = (atMs = Number.POSITIVE_INFINITY) => atMs <= draft.nowMs;
  for (const approval of approvalsOf(draft.instance).filter(({ status }) => status === "open")) {
    const { dueAtMs, escalation, reminder } = approval;
    if (isPast(dueAtMs)) {
      close(draft, approval, "expired", approval.defaultOutcome, dueAtMs);
    } else if (isActive(draft.instance)) {
      const latest = escalation && isPast(escalation.atMs) ? escalate(draft, approval, escalation.to) : approval;
      if (isPast(reminder?.atMs)) remind(draft, latest, await calendarFor(rows, draft.scope.id, [reminder?.every]));
    }
  }
}

export function answer(
  draft: Draft,
  approval: Approval,
  { through, ...actor }: Actor,
  given: Omit<Decision, "at" | "by" | "for">,
): Approval {
  const decision = { ...given, ...actor };
  const answered = { ...approval, decisions: [...approval.decisions, { ...decision, at: isoTime(draft.nowMs) }] };
  const changed = change(draft, approval, answered, "answered", { ...decision, through });
  const outcome = outcomeOf(changed);
  return outcome === undefined ? changed : close(draft, changed, "decided", outcome);
}

export function reassign(draft: Draft, approval: Approval, from: string, to: string, by: string): Approval {
  const seats = approval.seats.map((seat) => (seat.who === from ? { ...seat, who: to } : seat));
  const relieved = [...approval.relieved.filter((who) => who !== to), from].slice(-100);
  const claimedBy = approval.claimedBy === from ? to : approval.claimedBy;
  const mailed = mailedWithout(approval, from);
  tellOfRelief(draft, approval, from);
  return change(draft, approval, { ...approval, seats, relieved, claimedBy, mailed }, "reassigned", {
    from,
    to,
    by,
  });
}

export function claim(draft: Draft, task: Approval, actor: Actor): Approval {
  return change(draft, task, { ...task, claimedBy: seatAnswered(actor) }, "claimed", actor);
}

export function release(draft: Draft, task: Approval, actor: Actor): Approval {
  return change(draft, task, { ...task, claimedBy: undefined }, "released", actor);
}
