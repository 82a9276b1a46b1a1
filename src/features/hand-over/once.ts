// A page of approvals is gone through again after a crash. Each instance notes what has been done to it, so that
// nothing is done twice.
import { z } from "zod";
import { unlessGone } from "../../kernel/commit/instances.ts";
import type { Draft } from "../../kernel/instance/draft.ts";
import { featureFields } from "../../kernel/instance/feature-fields.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import { hashOf } from "../../sandbox/protocol.ts";
import type { Approval } from "../approvals/approval.ts";
import { act, type DecisionNeeds } from "../approvals/decide.ts";
import { approvalFields, approvalsOf } from "../approvals/fields.ts";
import type { Delegates } from "../delegations/delegates.ts";

export const PAGE = 25;
/** A whole page can belong to one instance, and another job can be at work on it too. */
const MAX_MARKS = 2 * PAGE;

export const onceFields = featureFields({ handOverMarks: z.array(z.string()) });

/** One request can move more work than a day's mail quota covers. That must not suspend all those instances. */
function makeNewMailOptional(draft: Draft, before: Approval, after: Approval): Approval {
  const needed = new Set(
    before.owed.flatMap(({ who, why, isOptional }) => (isOptional || why === "reminded" ? [] : who)),
  );
  const changed = {
    ...after,
    owed: after.owed.map((each) => (needed.has(each.who) ? each : { ...each, isOptional: true })),
  };
  const approvals = approvalsOf(draft.instance).map((each) => (each.bookmark === after.bookmark ? changed : each));
  approvalFields.set(draft, { approvals });
  return changed;
}

/**
 * `apply` gives the changed approval, or undefined if there is nothing to do. The result says whether this job has
 * changed the approval, now or before.
 */
export async function changeOnce(
  needs: DecisionNeeds,
  scope: Scope,
  { job, id }: { job: string; id: string },
  apply: (draft: Draft, approval: Approval, delegates: Delegates) => Approval | undefined,
): Promise<boolean> {
  const mark = hashOf(`${job} ${id}`).slice(0, 12);
  let isChanged = false;
  const acting = act(needs, scope, id, (draft, approval, delegates) => {
    const { handOverMarks = [] } = onceFields.of(draft.instance);
    isChanged = handOverMarks.includes(mark);
    const changed = isChanged || approval.status !== "open" ? undefined : apply(draft, approval, delegates);
    if (changed === undefined) return approval;
    isChanged = true;
    onceFields.set(draft, { handOverMarks: [mark, ...handOverMarks].slice(0, MAX_MARKS) });
    return makeNewMailOptional(draft, approval, changed);
  });
  return (await unlessGone(acting)) !== undefined && isChanged;
}
