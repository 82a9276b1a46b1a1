import { Refusal } from "../../base/refusal.ts";
import type { Instances } from "../../kernel/commit/instances.ts";
import type { Instance } from "../../kernel/instance/record.ts";
import type { RowStore } from "../../storage/row-store.ts";
import type { Storage } from "../../storage/storage.ts";
import type { ScopeId } from "../../storage/store.ts";
import { type Approval, parseApprovalId } from "./approval.ts";
import { approvalAt } from "./fields.ts";
import { readClosed } from "./rows.ts";

export interface Found {
  instance: string;
  approval: Approval;
}

export interface FindNeeds extends Pick<Storage, "rows" | "clock"> {
  instances: Instances;
}

export const noSuchApproval = () =>
  new Refusal("not-found", "There is no such approval, or its instance has been cleaned up.");

/** An approval past its due time counts as expired, even before a worker has closed it. */
export function asOf(nowMs: number, approval: Approval): Approval {
  const { status, dueAtMs = Number.POSITIVE_INFINITY, defaultOutcome } = approval;
  return status === "open" && dueAtMs <= nowMs
    ? { ...approval, status: "expired", outcome: defaultOutcome, closedAtMs: dueAtMs }
    : approval;
}

/** Formats 1 to 3 did not note the workflow. */
export const withWorkflow = (approval: Approval, instance: Instance | undefined): Approval => ({
  ...approval,
  workflow: approval.workflow ?? instance?.workflow.name,
});

export async function readInstance(
  { instances }: Pick<FindNeeds, "instances">,
  scope: ScopeId,
  id: string,
): Promise<Instance | undefined> {
  const value = (await instances.loadShared(scope, id))?.value;
  return value?.status === "gone" ? undefined : value;
}

export async function findClosed(
  rows: RowStore,
  scope: ScopeId,
  instance: string,
  bookmark: number,
): Promise<Approval> {
  const closed = await readClosed(rows, scope, instance, bookmark);
  if (closed === undefined) throw noSuchApproval();
  return closed.value;
}

export async function findApproval(needs: FindNeeds, scope: ScopeId, id: string): Promise<Found> {
  const { instance, bookmark = 0 } = parseApprovalId(id) ?? {};
  if (instance === undefined) throw noSuchApproval();
  const holder = await readInstance(needs, scope, instance);
  const approval = approvalAt(holder, bookmark) ?? (await findClosed(needs.rows, scope, instance, bookmark));
  return { instance, approval: withWorkflow(asOf(needs.clock.nowMs(), approval), holder) };
}
