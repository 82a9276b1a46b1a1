import { z } from "zod";
import { inLanes } from "../../base/promises.ts";
import { Refusal } from "../../base/refusal.ts";
import { paged, pageOf, pageQuery } from "../../http/paging.ts";
import { keyRoute } from "../../http/route.ts";
import type { RowStore } from "../../storage/row-store.ts";
import type { ScopeId } from "../../storage/store.ts";
import type { Scopes } from "../../tenancy/scopes.ts";
import type { ServiceFeature } from "../feature.ts";
import { secretRow } from "./rows.ts";

/** Each change to a leased row waits a moment, so many go together. But a scope may have any number of files. */
const ROWS_AT_ONCE = 32;

export interface ResealNeeds {
  rows: RowStore;
  scopes: Pick<Scopes, "list">;
  features: readonly Pick<ServiceFeature, "lastingSealedRows">[];
  /** This worker has a master key and a different, earlier one. */
  isRotating: boolean;
}

/** Writes each lasting sealed row again, which seals it with the present key. Gives the number of secrets. */
async function resealScope({ rows, features }: ResealNeeds, scope: ScopeId): Promise<number> {
  let count = 0;
  for (const type of features.flatMap(({ lastingSealedRows = [] }) => lastingSealedRows)) {
    // The range of a listing leaves out the empty id, which a type with only one row uses.
    const ids = ["", ...(await rows.list(scope, type, { limit: Number.POSITIVE_INFINITY })).map(({ id }) => id)];
    await inLanes(ROWS_AT_ONCE, ids, (id) => rows.update(scope, type, id, (value) => structuredClone(value)));
    if (type === secretRow) count = ids.length - 1;
  }
  return count;
}

export const resealRoute = (needs: ResealNeeds) =>
  keyRoute(
    {
      method: "post",
      path: "/v1/reseal",
      operationId: "resealSecrets",
      summary: "Seal a page of scopes' secrets with the present master key",
      role: "operator",
      query: pageQuery,
      answers: { 200: pageOf(z.object({ scope: z.string(), secrets: z.int() })) },
    },
    async ({ request, query }) => {
      if (!needs.isRotating)
        throw new Refusal(
          "wrong-state",
          "This worker has no new master key beside a previous one. Try again once it has both.",
        );
      const { items: ids, cursor } = await paged(
        request,
        query,
        (limit, afterId) => needs.scopes.list(undefined, limit, afterId),
        ({ id }) => [id, id],
      );
      const items = await Promise.all(ids.map(async (scope) => ({ scope, secrets: await resealScope(needs, scope) })));
      return { status: 200, body: { items, cursor } };
    },
  );
