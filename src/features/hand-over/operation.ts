// A hand-over goes through the open approvals of a scope, and then of each scope below, a page at a time. It reads
// them all, since no index names those to whom an approval is yet to be escalated.

import { Refusal } from "../../base/refusal.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import { DAY_MS } from "../../quota/window.ts";
import { newestFirstId, type Stored } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import type { ScopeId } from "../../storage/store.ts";
import type { Audit } from "../../tenancy/audit.ts";
import type { Scopes } from "../../tenancy/scopes.ts";
import { approvalId } from "../approvals/approval.ts";
import type { DecisionNeeds } from "../approvals/decide.ts";
import type { FindNeeds } from "../approvals/find.ts";
import { listApprovals } from "../approvals/list.ts";
import { redirectDelegations } from "../delegations/editing.ts";
import { hasWorkFor, move } from "./move.ts";
import { changeOnce, PAGE } from "./once.ts";
import { type HandOver, handOverRow } from "./rows.ts";

const KEEP_MS = 30 * DAY_MS;
export const MAX_FAILURES = 1000;

export interface HandOverNeeds extends FindNeeds, DecisionNeeds {
  scopes: Pick<Scopes, "getFresh" | "list">;
}

type Cursor = NonNullable<HandOver["cursor"]>;

const startOf = (scope: ScopeId): Cursor => ({ scope, page: [], isListed: false });

export async function startHandOver(
  { rows, clock }: Pick<Storage, "rows" | "clock">,
  scope: ScopeId,
  order: Pick<HandOver, "from" | "to" | "descendants" | "reason" | "by">,
  audit: Audit,
) {
  const nowMs = clock.nowMs();
  const id = newestFirstId(nowMs);
  const progress = { cursor: startOf(scope), examined: 0, moved: 0, failed: 0, failures: [] };
  const value: HandOver = { ...order, ...progress, createdAtMs: nowMs, dueAtMs: nowMs };
  await rows.update(
    scope,
    handOverRow,
    id,
    () => value,
    () => audit.inScope({ id }),
  );
  return { id, value };
}

async function movePage(needs: HandOverNeeds, scope: Scope, { id: job, value }: Stored<HandOver>, page: string[]) {
  const moving = page.map((id) =>
    changeOnce(needs, scope, { job, id }, (...found) => move(value, ...found)).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      return { scope: scope.id, approval: id, detail: error.message };
    }),
  );
  const results = await Promise.all(moving);
  const failures = results.filter((each) => typeof each === "object");
  return {
    moved: value.moved + results.filter((each) => each === true).length,
    failed: value.failed + failures.length,
    failures: [...value.failures, ...failures].slice(0, MAX_FAILURES),
  };
}

async function listPage(needs: HandOverNeeds, { from, to, examined }: HandOver, { scope, position }: Cursor) {
  if (position === undefined) await redirectDelegations(needs, scope, from, to);
  const listed = await listApprovals(needs, scope, { status: "open" }, PAGE, position);
  const page = listed.flatMap(({ instance, approval }) =>
    hasWorkFor(approval, from) ? approvalId(instance, approval.bookmark) : [],
  );
  const cursor = { scope, page, position: listed.at(-1)?.position, isListed: listed.length < PAGE };
  return { cursor, examined: examined + listed.length };
}

async function advanced(needs: HandOverNeeds, root: ScopeId, row: Stored<HandOver>, cursor: Cursor): Promise<HandOver> {
  const scope = await needs.scopes.getFresh(cursor.scope);
  const moved = { ...row.value, ...(scope && (await movePage(needs, scope, row, cursor.page))) };
  if (scope && !cursor.isListed) return { ...moved, ...(await listPage(needs, moved, cursor)) };
  const [next] = moved.descendants ? await needs.scopes.list(root, 1, cursor.scope) : [];
  return { ...moved, cursor: next && startOf(next.id) };
}

export async function tendHandOver(needs: HandOverNeeds, root: ScopeId, before: Stored<HandOver>): Promise<void> {
  const { cursor } = before.value;
  const next = cursor && (await advanced(needs, root, before, cursor));
  const after = next && { ...next, dueAtMs: needs.clock.nowMs() + (next.cursor ? 0 : KEEP_MS) };
  await needs.rows.commitIfUnchanged(root, { type: handOverRow, id: before.id, before, after });
}
