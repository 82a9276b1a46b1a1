import { Refusal } from "../../base/refusal.ts";
import type { Executor } from "../../kernel/execute/executor.ts";
import type { MeteredJobs } from "../../kernel/execute/scope-cpu.ts";
import type { Draft } from "../../kernel/instance/draft.ts";
import { isFinal } from "../../kernel/instance/record.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import { type Delegates, readDelegates } from "../delegations/delegates.ts";
import type { FileStore } from "../files/file-store.ts";
import { type Approval, type Decision, parseApprovalId, seatAnswered } from "./approval.ts";
import { type NamedFile, storedFiles } from "./attachments.ts";
import { answer, applyApprovalTimes, claim, reassign, release } from "./changes.ts";
import { approvalsOf } from "./fields.ts";
import { type FindNeeds, type Found, findClosed, noSuchApproval } from "./find.ts";
import { requireValid } from "./forms/check.ts";
import { seatHeldBy } from "./holders.ts";
import {
  claimedRefusal,
  closedRefusal,
  replacedRefusal,
  requireMovable,
  requireSeat,
  requireTask,
} from "./refusals.ts";
import { findLatest } from "./retried.ts";

export interface DecisionNeeds extends FindNeeds {
  executor: Executor;
  fileStore: FileStore;
  /** Checks forms. Their schemas are tenant code, like event filters. */
  filterJobs: MeteredJobs;
}

export async function act(
  needs: DecisionNeeds,
  scope: Scope,
  id: string,
  action: (draft: Draft, approval: Approval, delegates: Delegates) => Approval | Promise<Approval>,
): Promise<Found> {
  const { rows, executor } = needs;
  const { instance, bookmark = 0 } = parseApprovalId(id) ?? {};
  if (instance === undefined) throw noSuchApproval();
  let approval: Approval | undefined;
  await executor.deliver(scope, instance, async (draft) => {
    await applyApprovalTimes(rows, draft);
    const held = approvalsOf(draft.instance).find((each) => each.bookmark === bookmark);
    const hasLapsed = held?.status === "open" && isFinal(draft.instance);
    const present = held ?? (await findClosed(rows, scope.id, instance, bookmark));
    if (present.replacedBy !== undefined) throw replacedRefusal(await findLatest(needs, scope.id, id));
    const delegates = await readDelegates(rows, scope.id, draft.nowMs);
    approval = await action(draft, hasLapsed ? { ...present, status: "cancelled" } : present, delegates);
  });
  if (approval === undefined) throw noSuchApproval();
  return { instance, approval };
}

/** `given.by` is the person who answers, as an assignee or a delegate. `through` names an admin who does it for them. */
export function decideApproval(
  needs: DecisionNeeds,
  scope: Scope,
  id: string,
  { files: named = [], ...given }: Omit<Decision, "at" | "for" | "files"> & { files?: readonly NamedFile[] },
  through?: string,
): Promise<Found> {
  return act(needs, scope, id, async (draft, approval, delegates) => {
    const actor = requireSeat(approval, delegates, given.by, through);
    await requireValid(needs.filterJobs, scope, approval, given);
    const files = await storedFiles(needs.fileStore, scope.id, named);
    if (typeof files === "string")
      throw new Refusal("invalid-decision", files, { errors: [{ pointer: "/files", message: files }] });
    return answer(draft, approval, actor, files.length === 0 ? given : { ...given, files });
  });
}

/** `from` is an assignee, or the delegate who holds that seat. With `only`, the seat must be that person's to act in. */
export function reassignApproval(
  needs: DecisionNeeds,
  scope: Scope,
  id: string,
  from: string,
  to: string,
  by: string,
  only?: string,
): Promise<Found> {
  return act(needs, scope, id, (draft, approval, delegates) => {
    const seat = seatHeldBy(approval, delegates, from) ?? from;
    if (only !== undefined && only !== from && seatHeldBy(approval, delegates, only) !== seat)
      throw new Refusal("forbidden", "This key can reassign only the work of its own `user`.");
    requireMovable(approval, delegates, seat, to);
    return reassign(draft, approval, seat, to, by);
  });
}

/** Claiming it again changes nothing. */
export function claimTask(
  needs: DecisionNeeds,
  scope: Scope,
  id: string,
  by: string,
  through?: string,
): Promise<Found> {
  return act(needs, scope, id, (draft, task, delegates) => {
    requireTask(task);
    const actor = requireSeat(task, delegates, by, through);
    if (task.claimedBy === undefined) return claim(draft, task, actor);
    if (task.claimedBy !== seatAnswered(actor)) throw claimedRefusal(task.claimedBy);
    return task;
  });
}

/** Without `by`, the admin in `through` releases it for whoever has claimed it. */
export function releaseTask(
  needs: DecisionNeeds,
  scope: Scope,
  id: string,
  by: string | undefined,
  through?: string,
): Promise<Found> {
  return act(needs, scope, id, (draft, task, delegates) => {
    requireTask(task);
    const { claimedBy } = task;
    if (task.status !== "open" || claimedBy === undefined)
      throw closedRefusal(task) ?? new Refusal("wrong-state", "Nobody has claimed this task.");
    const who = by ?? claimedBy;
    if (who !== claimedBy && seatHeldBy(task, delegates, who) !== claimedBy)
      throw new Refusal("not-assignee", `${claimedBy} has claimed this task. Only they or an admin can release it.`);
    return release(draft, task, { by: who, for: who === claimedBy ? undefined : claimedBy, through });
  });
}
