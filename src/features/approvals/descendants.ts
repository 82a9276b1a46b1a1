import type { ScopeId } from "../../storage/store.ts";
import type { Scopes } from "../../tenancy/scopes.ts";
import type { FindNeeds } from "./find.ts";
import { type ApprovalFilter, type Listed, listApprovals } from "./list.ts";

const SCOPES_AT_ONCE = 8;

export interface TreeNeeds extends FindNeeds {
  scopes: Pick<Scopes, "list">;
}

/** The approvals of a scope and its descendants, one scope after another in order of id. */
export async function listInTree(
  needs: TreeNeeds,
  root: ScopeId,
  filter: ApprovalFilter,
  limit: number,
  position?: string,
): Promise<Listed[]> {
  const [first = root, within] = position?.split("@") ?? [];
  const scopes = (await needs.scopes.list(root, Number.POSITIVE_INFINITY)).filter(({ id }) => id >= first);
  const found: Listed[] = [];
  for (let from = 0; from < scopes.length && found.length < limit; from += SCOPES_AT_ONCE) {
    const lists = scopes.slice(from, from + SCOPES_AT_ONCE).map(async ({ id: scope }) => {
      const listed = await listApprovals(
        needs,
        scope,
        filter,
        limit - found.length,
        scope === first ? within : undefined,
      );
      return listed.map((each) => ({ ...each, position: `${scope}@${each.position}` }));
    });
    found.push(...(await Promise.all(lists)).flat());
  }
  return found.slice(0, limit);
}
