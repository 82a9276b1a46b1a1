// A round visits every descendant that inherits from a scope. It is one due row there, so beginning it costs the same
// however many they are. A crash repeats a page, so a visit must be safe to repeat.

import { z } from "zod";
import { logProblem } from "../../base/log.ts";
import { allEnded } from "../../base/promises.ts";
import { Refusal } from "../../base/refusal.ts";
import { isPassing } from "../../kernel/execute/stepper.ts";
import { type DueWorker, whenDue } from "../../kernel/feature/handlers.ts";
import type { Scope, ScopeSource } from "../../kernel/instance/scope.ts";
import type { RowStore } from "../../storage/row-store.ts";
import type { Change, RowType, Stored } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import { type ScopeId, scopeId } from "../../storage/store.ts";
import { INHERITING, scopeRow } from "../../tenancy/scope-record.ts";

const PAGE = 50;

const round = z.object({
  /** When the thing happened that the round is about. */
  atMs: z.number(),
  /** The last scope that it has visited. */
  afterId: z.string().optional(),
  dueAtMs: z.number(),
});
type Round = z.infer<typeof round>;

const listHeirs = (rows: RowStore, scope: ScopeId, limit: number, afterId?: string) =>
  rows.list("$directory", scopeRow, { under: `${scope}.`, afterId, limit, tags: INHERITING });

export const hasHeirs = async (rows: RowStore, scope: ScopeId) => (await listHeirs(rows, scope, 1)).length > 0;

export interface RoundNeeds extends Pick<Storage, "rows" | "clock"> {
  scopes: ScopeSource;
}

type Visit = (heir: Scope, round: { from: ScopeId; id: string; atMs: number }, worker: DueWorker) => Promise<unknown>;

export function rounds(needs: RoundNeeds, prefix: string, visit: Visit) {
  const { rows, clock, scopes } = needs;
  const type: RowType<Round> = { prefix, schema: round, dueAtMs: ({ dueAtMs }) => dueAtMs };

  async function visitIfHeir(
    id: ScopeId,
    from: ScopeId,
    { id: about, value: { atMs } }: Stored<Round>,
    worker: DueWorker,
  ) {
    try {
      const heir = await scopes.getFresh(id);
      if (heir?.inheritsFrom.includes(from)) await visit(heir, { from, id: about, atMs }, worker);
    } catch (error) {
      if (isPassing(error)) throw error;
      // What is wrong in one scope must not keep the round from the others.
      logProblem(error instanceof Refusal ? "work-delayed" : "work-failed", { scope: id, row: prefix }, error);
    }
  }

  return {
    /** The change that begins a round. No other round of its kind may have the id. */
    begin: (id: string, atMs: number): Change<Round> => ({ type, id, after: { atMs, dueAtMs: clock.nowMs() } }),

    dueHandler: whenDue(needs, type, async (scope, before, worker) => {
      const page = await listHeirs(rows, scope.id, PAGE, before.value.afterId);
      await allEnded(page.map(({ id }) => visitIfHeir(scopeId.parse(id), scope.id, before, worker)));
      const afterId = page[PAGE - 1]?.id;
      const next = afterId === undefined ? undefined : { ...before.value, afterId, dueAtMs: clock.nowMs() };
      await rows.commitIfUnchanged(scope.id, { type, id: before.id, before, after: next });
    }),
  };
}
