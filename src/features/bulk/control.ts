// Starting, confirming, reading and cancelling an operation.

import { Refusal } from "../../base/refusal.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import type { RowStore } from "../../storage/row-store.ts";
import { type Change, newestFirstId, type Stored } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import type { ScopeId } from "../../storage/store.ts";
import type { Audit } from "../../tenancy/audit.ts";
import { newOperation, numberedId, type Operation, operationRow } from "./operation.ts";
import { type CatalogueNeeds, type Order, order, type Request, workflowsToMove } from "./order.ts";
import { countOn, rosterRow } from "./roster.ts";
import { addUpNotes } from "./suspended-again.ts";
import { advance, type BulkNeeds } from "./tending.ts";
import { withdrawTickets } from "./tickets.ts";

const notFound = (id: string) => new Refusal("not-found", `There is no operation "${id}".`);

export async function startOperation(
  needs: CatalogueNeeds & Pick<Storage, "rows" | "clock">,
  scope: Scope,
  given: Request & Pick<Order, "by" | "authority">,
  audit: Audit,
): Promise<{ id: string; value: Operation }> {
  const { rows, clock } = needs;
  const createdAtMs = clock.nowMs();
  const id = newestFirstId(createdAtMs);
  const workflows = await workflowsToMove(needs, scope, given);
  const { after, also = [] } = await countOn(rows, scope.id, id, newOperation({ ...given, workflows, createdAtMs }));
  const alongside = () => [...also, ...audit.inScope({ id, ...(given.dryRun && { dryRun: true }) })];
  await rows.update(scope.id, operationRow, id, (present) => present ?? after, alongside);
  return { id, value: after };
}

/** Carries out a dry run, on the instances that it counted. A repeat gives the operation that the first call made. */
export async function confirmOperation(
  { rows, clock }: Pick<Storage, "rows" | "clock">,
  scope: ScopeId,
  confirms: string,
  { reason, ...giver }: Pick<Order, "reason" | "by" | "authority">,
  audit: Audit,
): Promise<Stored<Operation>> {
  const createdAtMs = clock.nowMs();
  const id = newestFirstId(createdAtMs);
  async function confirm(dryRun: Operation | undefined, also: Change[]): Promise<Operation> {
    if (dryRun === undefined) throw notFound(confirms);
    if (dryRun.confirmedAs !== undefined) return dryRun;
    if (!dryRun.dryRun) throw new Refusal("wrong-state", "Only a dry run can be confirmed.");
    if (dryRun.stage === "counting") throw new Refusal("wrong-state", "The dry run is still counting.");
    if (dryRun.total > 0 && !(await rows.read(scope, rosterRow, numberedId(confirms, 0))))
      throw new Refusal("wrong-state", "An earlier release made this dry run, and kept no list. Make a new one.");
    const given = { ...order.parse(dryRun), ...giver, reason: reason ?? dryRun.reason, dryRun: undefined };
    const step = await countOn(rows, scope, id, newOperation({ ...given, confirms, createdAtMs }));
    also.push({ type: operationRow, id, after: step.after }, ...(step.also ?? []));
    const isOver = dryRun.stage === "completed" || dryRun.cancelled;
    const stopped = { cancelled: { atMs: createdAtMs, by: giver.by }, dueAtMs: createdAtMs };
    return { ...dryRun, ...(!isOver && stopped), confirmedAs: id };
  }
  const { after } = await rows.update(scope, operationRow, confirms, confirm, () => audit.inScope({ operation: id }));
  return readOperation(rows, scope, after?.confirmedAs ?? id);
}

export async function readOperation(rows: RowStore, scope: ScopeId, id: string): Promise<Stored<Operation>> {
  const found = await rows.read(scope, operationRow, id);
  if (found === undefined) throw notFound(id);
  return addUpNotes(rows, scope, found);
}

/** Once this returns, no further command of the operation can land. Repeating it does no harm. */
export async function cancelOperation(needs: BulkNeeds, scope: Scope, id: string, by: string, audit: Audit) {
  const { rows, clock } = needs;
  const cancel = (present: Operation | undefined) => {
    if (present === undefined) throw notFound(id);
    if (present.cancelled) return present;
    if (present.stage === "completed") throw new Refusal("wrong-state", "The operation has completed already.");
    const atMs = clock.nowMs();
    return { ...present, cancelled: { atMs, by }, dueAtMs: atMs };
  };
  await rows.update(scope.id, operationRow, id, cancel, () => audit.inScope());
  await withdrawTickets(rows, scope.id, id);
  await advance(needs, scope, await readOperation(rows, scope.id, id));
}
