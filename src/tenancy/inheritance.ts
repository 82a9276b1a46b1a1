// Looks a name up in a scope, and then in the ancestors that it inherits from. Nothing is copied down the tree.

import type { Instance } from "../kernel/instance/record.ts";
import type { Scope } from "../kernel/instance/scope.ts";
import type { RowStore } from "../storage/row-store.ts";
import type { RowType } from "../storage/rows.ts";
import type { ScopeId } from "../storage/store.ts";
import { lineageOf } from "./scope-record.ts";

/** Who looks a name up. A `Scope` is one, and finds what its own definitions may use. */
export interface Seeker extends Pick<Scope, "id" | "inheritsFrom"> {
  /** The ancestor whose definition is asking. It may also use what that ancestor has not shared. */
  publisher?: ScopeId;
}

export interface Found<T> {
  id: string;
  value: T;
  /** Absent if it is the scope's own. */
  inheritedFrom?: ScopeId;
}

/** The scope's line reaches up to the publisher even if `inherit` is off by now, so that a running instance goes on. */
export function seekerFor({ id, inheritsFrom }: Seeker, publisher: ScopeId | undefined): Seeker {
  if (publisher === undefined || inheritsFrom.includes(publisher)) return { id, inheritsFrom, publisher };
  const ancestors = lineageOf(id).slice(0, -1);
  return { id, inheritsFrom: ancestors.slice(ancestors.indexOf(publisher)).reverse(), publisher };
}

export const seekerOf = ({ scope, instance }: { scope: Scope; instance: Instance }) =>
  seekerFor(scope, instance.workflow.inheritedFrom);

/** One for the scope itself, which is undefined, and one for each ancestor, nearest first. */
const sourcesOf = ({ inheritsFrom }: Seeker) => [undefined, ...inheritsFrom];

type Shareable = Found<{ shared?: boolean }>;

/** Whether the value belongs to an ancestor, and only that ancestor's workflows may use it. */
export const isUnshared = ({ value, inheritedFrom }: Shareable) => inheritedFrom !== undefined && !value.shared;

/** The rule for secrets and connections. */
export const mayUse = ({ publisher }: Seeker, found: Shareable) =>
  !isUnshared(found) || found.inheritedFrom === publisher;

/** Every row of this id along the line, nearest first. */
export async function readAlong<T>(
  rows: Pick<RowStore, "readShared">,
  seeker: Seeker,
  type: RowType<T>,
  id: string,
): Promise<Found<T>[]> {
  const reads = sourcesOf(seeker).map(async (inheritedFrom) => {
    const row = await rows.readShared(inheritedFrom ?? seeker.id, type, id);
    return row ? [{ id, value: row.value, inheritedFrom }] : [];
  });
  return (await Promise.all(reads)).flat();
}

/** One page of ids along the line, each with its rows, nearest first. Rows that fail `isListed` do not count. */
export async function listAlong<T>(
  rows: RowStore,
  seeker: Seeker,
  type: RowType<T>,
  page: { limit: number; afterId?: string },
  isListed: (found: Found<T>) => boolean = () => true,
): Promise<[Found<T>, ...Found<T>[]][]> {
  const pages = sourcesOf(seeker).map(async (inheritedFrom) => {
    const found: Found<T>[] = [];
    for await (const { id, value } of rows.walk(inheritedFrom ?? seeker.id, type, page)) {
      if (isListed({ id, value, inheritedFrom })) found.push({ id, value, inheritedFrom });
      if (found.length === page.limit) break;
    }
    return found;
  });
  const byId = new Map<string, [Found<T>, ...Found<T>[]]>();
  for (const each of (await Promise.all(pages)).flat()) {
    const nearer = byId.get(each.id);
    byId.set(each.id, nearer ? [...nearer, each] : [each]);
  }
  return [...byId.values()].sort(([a], [b]) => (a.id < b.id ? -1 : 1)).slice(0, page.limit);
}
