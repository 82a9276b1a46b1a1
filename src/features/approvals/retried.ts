// A `retry` opens a new approval in the place of one that expired, or that a fault cancelled.
import { z } from "zod";
import type { Instances } from "../../kernel/commit/instances.ts";
import { effectHandler } from "../../kernel/feature/handlers.ts";
import type { Draft } from "../../kernel/instance/draft.ts";
import type { RowStore } from "../../storage/row-store.ts";
import type { ScopeId } from "../../storage/store.ts";
import { amendApproval } from "./amend.ts";
import { type Approval, approvalId, isBarred } from "./approval.ts";
import type { ApprovalOpening } from "./built-in.ts";
import { approvalFields, approvalsOf } from "./fields.ts";
import { type FindNeeds, type Found, findApproval } from "./find.ts";
import { readClosed } from "./rows.ts";

/** A transaction has room for few rows. If a retry replaces many approvals, the rest are noted just after it. */
const MAX_NOTED_AT_ONCE = 10;

const replacement = z.object({ kind: z.literal("approval-replaced"), bookmark: z.number(), replacedBy: z.number() });

export const notingReplacements = (needs: { rows: RowStore; instances: Instances }) =>
  effectHandler(replacement, async ({ bookmark, replacedBy }, { scope, instance }) => {
    await amendApproval(needs, scope, approvalId(instance.id, bookmark), (approval) => ({ ...approval, replacedBy }));
  });

/** Gives the task's last approval, if it has one, and notes on it which one takes its place. */
export async function takePlaceOf(
  rows: RowStore,
  draft: Draft,
  { earlier, bookmark: replacedBy }: ApprovalOpening,
): Promise<Approval | undefined> {
  const { scope, instance } = draft;
  for (const bookmark of earlier) {
    const all = approvalsOf(instance);
    const held = all.find((each) => each.bookmark === bookmark);
    if (held) {
      approvalFields.set(draft, { approvals: all.with(all.indexOf(held), { ...held, replacedBy }) });
      return held;
    }
    const before = await readClosed(rows, scope.id, instance.id, bookmark);
    if (before === undefined) continue;
    const after = { ...before.value, replacedBy };
    if (draft.also.length < MAX_NOTED_AT_ONCE)
      draft.also.push({ type: before.type, id: before.id, before, after, isSealed: instance.isSealed });
    else draft.enqueueEffect({ kind: replacement.shape.kind.value, bookmark, replacedBy });
    return before.value;
  }
  return undefined;
}

/**
 * What a retry keeps, so that nobody is asked twice. It keeps nothing if the approval was decided, or if it involves
 * someone who is now barred.
 */
export function carriedOver(
  last: Approval,
  fresh: Pick<Approval, "requester" | "isRequesterBarred">,
): Partial<Approval> {
  const { status, seats, decisions, relieved, claimedBy } = last;
  const people = [...seats.map(({ who }) => who), ...decisions.map(({ by }) => by)];
  return status === "decided" || people.some((who) => isBarred(fresh, who))
    ? {}
    : { seats, decisions, relieved, claimedBy };
}

/** The approval that stands in this one's place now, after any number of retries. Without a retry, that is itself. */
export async function findLatest(needs: FindNeeds, scope: ScopeId, id: string): Promise<Found> {
  const found = await findApproval(needs, scope, id);
  const { replacedBy } = found.approval;
  return replacedBy === undefined ? found : findLatest(needs, scope, approvalId(found.instance, replacedBy));
}
