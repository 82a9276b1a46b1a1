import type { Executor } from "../../kernel/execute/executor.ts";
import type { MeteredJobs } from "../../kernel/execute/scope-cpu.ts";
import type { Draft } from "../../kernel/instance/draft.ts";
import { isFinal } from "../../kernel/instance/record.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import type { RowStore } from "../../storage/row-store.ts";
import { type Approval, type Decision, parseApprovalId } from "./approval.ts";
import { answer, applyApprovalTimes, reassign, refusalFor } from "./changes.ts";
import { approvalsOf } from "./fields.ts";
import { type Found, findClosed, noSuchApproval } from "./find.ts";
import { requireValid } from "./forms/check.ts";

export interface DecisionNeeds {
  rows: RowStore;
  executor: Executor;
  /** Checks forms. Their schemas are tenant code, like event filters. */
  filterJobs: MeteredJobs;
}

async function act(
  { rows, executor }: DecisionNeeds,
  scope: Scope,
  id: string,
  action: (draft: Draft, approval: Approval) => Approval | Promise<Approval>,
): Promise<Found> {
  const { instance, bookmark = 0 } = parseApprovalId(id) ?? {};
  if (instance === undefined) throw noSuchApproval();
  let approval: Approval | undefined;
  await executor.deliver(scope, instance, async (draft) => {
    applyApprovalTimes(draft);
    const held = approvalsOf(draft.instance).find((each) => each.bookmark === bookmark);
    const hasLapsed = held?.status === "open" && isFinal(draft.instance);
    approval = await action(
      draft,
      hasLapsed ? { ...held, status: "cancelled" } : (held ?? (await findClosed(rows, scope.id, instance, bookmark))),
    );
  });
  if (approval === undefined) throw noSuchApproval();
  return { instance, approval };
}

export function decideApproval(
  needs: DecisionNeeds,
  scope: Scope,
  id: string,
  given: Omit<Decision, "at">,
  through?: string,
): Promise<Found> {
  return act(needs, scope, id, async (draft, approval) => {
    const refusal = refusalFor(approval, given.by);
    if (refusal) throw refusal;
    await requireValid(needs.filterJobs, scope, approval, given);
    return answer(draft, approval, given, through);
  });
}

export function reassignApproval(
  needs: DecisionNeeds,
  scope: Scope,
  id: string,
  from: string,
  to: string,
  by: string,
): Promise<Found> {
  return act(needs, scope, id, (draft, approval) => reassign(draft, approval, from, to, by));
}
