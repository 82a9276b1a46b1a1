// Every failure of an operation, in the order that they happened.

import type { RowStore } from "../../storage/row-store.ts";
import type { RowType, Stored } from "../../storage/rows.ts";
import type { ScopeId } from "../../storage/store.ts";
import { type Failure, failure, numberedId, type Operation, type Step } from "./operation.ts";

export const FIRST_FAILURES = 10;

export const failureRow: RowType<Failure> = { prefix: "failure", schema: failure };

export function withFailure(id: string, { after, also = [] }: Step, added: Failure): Step {
  const counted = { ...after, failed: after.failed + 1 };
  return after.failed < FIRST_FAILURES
    ? { after: { ...counted, failures: [...after.failures, added] }, also }
    : { after: counted, also: [...also, { type: failureRow, id: numberedId(id, after.failed), after: added }] };
}

export async function listFailures(
  rows: RowStore,
  scope: ScopeId,
  { id, value: { failures, failed } }: Stored<Operation>,
  { limit, afterId = "" }: { limit: number; afterId?: string },
): Promise<{ id: string; value: Failure }[]> {
  const first = failures
    .map((value, index) => ({ id: numberedId(id, index), value }))
    .filter((each) => each.id > afterId);
  const rest = failed > failures.length ? await rows.list(scope, failureRow, { under: `${id}|`, afterId, limit }) : [];
  return [...first, ...rest].slice(0, limit);
}
