import { addDuration } from "../../base/time.ts";
import type { Opening } from "../../engine/exchange.ts";
import { fault } from "../../engine/fault.ts";
import { type ApprovalOpening, isApprovalOpening } from "../../features/approvals/built-in.ts";
import type { Draft } from "../../kernel/instance/draft.ts";
import { addInput } from "../../kernel/instance/inputs.ts";
import { maskFor } from "../../kernel/instance/masking.ts";
import { openBookmarks } from "../../kernel/instance/record.ts";
import type { RowStore } from "../../storage/row-store.ts";
import { type Approval, positivesNeeded } from "./approval.ts";
import { change } from "./change.ts";
import { approvalsOf } from "./fields.ts";
import { peopleOf } from "./groups.ts";
import { closedId, closedRow } from "./rows.ts";

/** The new approval, or why it cannot be opened. */
async function newApproval(
  rows: RowStore,
  draft: Draft,
  { bookmark, request }: ApprovalOpening,
): Promise<Omit<Approval, "task" | "pointer"> | string> {
  const { nowMs, instance } = draft;
  const { title, description, form, order, outcomes, rule, remindEvery, escalate, due, defaultOutcome } = request;
  const [assignees, heads] = await Promise.all([
    peopleOf(rows, draft.scope.id, request.assignees),
    peopleOf(rows, draft.scope.id, escalate?.to ?? []),
  ]);
  if (typeof assignees === "string") return assignees;
  if (typeof heads === "string") return heads;
  const seats = assignees.map((who) => ({ who, counts: true, settles: false }));
  if (positivesNeeded({ rule, seats }) > seats.length)
    return `The rule needs more answers than the ${seats.length} assignees can give.`;
  // People outside the workflow read the title, description and form, so secrets in them are masked.
  const mask = maskFor(instance);
  return {
    ...{
      bookmark,
      title: mask(title),
      description: mask(description),
      form: mask(form),
      order,
      outcomes,
      rule,
      seats,
      defaultOutcome,
    },
    decisions: [],
    relieved: [],
    owed: [],
    reminder: remindEvery === undefined ? undefined : { every: remindEvery, atMs: addDuration(nowMs, remindEvery) },
    escalation: escalate && { to: heads, atMs: addDuration(nowMs, escalate.after) },
    dueAtMs: due === undefined ? undefined : addDuration(nowMs, due),
    status: "open",
    openedAtMs: nowMs,
  };
}

/** If a fault cancelled the task's last approval, those who had answered are not asked again. */
async function answersBefore(
  rows: RowStore,
  { scope, instance }: Draft,
  earlier: number | undefined,
): Promise<Partial<Approval>> {
  if (earlier === undefined) return {};
  const last =
    approvalsOf(instance).find(({ bookmark }) => bookmark === earlier) ??
    (await rows.read(scope.id, closedRow, closedId(instance.id, earlier)))?.value;
  return last?.status === "cancelled" ? { seats: last.seats, decisions: last.decisions, relieved: last.relieved } : {};
}

/** Groups are resolved now, so a later change to one moves no open approval. */
export async function openApprovals(rows: RowStore, draft: Draft, openings: readonly Opening[]): Promise<void> {
  for (const opening of openings.filter(isApprovalOpening)) {
    const { task, pointer } = openBookmarks(draft.instance).find(({ id }) => id === opening.bookmark) ?? {};
    if (task === undefined || pointer === undefined) continue;
    const opened = await newApproval(rows, draft, opening);
    if (typeof opened === "string") {
      addInput(draft, {
        kind: "outcome",
        atMs: draft.nowMs,
        bookmark: opening.bookmark,
        error: fault("configuration", opened).error,
      });
    } else {
      change(
        draft,
        undefined,
        { ...opened, ...(await answersBefore(rows, draft, opening.earlier)), task, pointer },
        "opened",
        {
          title: opened.title,
          assignees: opened.seats.map(({ who }) => who),
        },
      );
    }
  }
}
