// What an instance's view says about its children. It is read when asked for, so a child writes nothing to its parent.
import type { Instances } from "../../kernel/commit/instances.ts";
import { listInstances } from "../../kernel/commit/listing.ts";
import type { Description } from "../../kernel/feature/feature.ts";
import { type Instance, openBookmarks } from "../../kernel/instance/record.ts";
import { type Summary, summaryOf } from "../../kernel/instance/view.ts";
import { MAX_PARALLEL } from "../../language/sizes.ts";
import { Superseded } from "../../storage/codec.ts";
import { Unreadable } from "../../storage/row-reader.ts";
import type { RowStore } from "../../storage/row-store.ts";
import type { ScopeId } from "../../storage/store.ts";

const MAX_SHOWN_CHILDREN = 20;
/** How many snapshots of descendants one view may read. */
const MAX_READS = 20;

export interface FamilyNeeds {
  rows: RowStore;
  instances: Instances;
}

const awaitedBy = (instance: Instance) =>
  openBookmarks(instance).flatMap(({ id, need }) =>
    need.kind === "child" && need.isAwaited ? { bookmark: id, id: need.id } : [],
  );

/** A child that cannot be read must not keep its parent from being shown. */
async function readIfSound(instances: Instances, scope: ScopeId, id: string): Promise<Instance | undefined> {
  try {
    const found = (await instances.loadShared(scope, id))?.value;
    return found?.status === "gone" ? undefined : found;
  } catch (error) {
    if (error instanceof Unreadable || error instanceof Superseded) return undefined;
    throw error;
  }
}

/** By the parent's bookmark: the child that is suspended, or the nearest suspended instance that it waits for. */
async function findSuspended({ rows, instances }: FamilyNeeds, scope: ScopeId, parent: Instance) {
  const found = new Map<number, Summary>();
  let level = awaitedBy(parent);
  if (level.length > MAX_READS) {
    const listed = await listInstances(rows, scope, { parent: parent.id, status: "suspended" }, MAX_PARALLEL);
    const byId = new Map(listed.map(({ summary }) => [summary.id, summary]));
    for (const { bookmark, id } of level) {
      const child = byId.get(id);
      if (child) found.set(bookmark, child);
    }
  }
  for (let reads = level.length; level.length > 0 && reads <= MAX_READS; reads += level.length) {
    const below = level.map(async ({ bookmark, id }) => {
      const child = await readIfSound(instances, scope, id);
      if (child?.suspension) found.set(bookmark, summaryOf(child));
      return child ? awaitedBy(child).map((each) => ({ ...each, bookmark })) : [];
    });
    level = (await Promise.all(below)).flat().filter(({ bookmark }) => !found.has(bookmark));
  }
  return found;
}

export async function describeFamily(needs: FamilyNeeds, scope: ScopeId, parent: Instance): Promise<Description> {
  const [listed, suspended] = await Promise.all([
    listInstances(needs.rows, scope, { parent: parent.id }, MAX_SHOWN_CHILDREN + 1),
    findSuspended(needs, scope, parent),
  ]);
  const shown = listed.slice(0, MAX_SHOWN_CHILDREN);
  return {
    fields: {
      children: shown.map(({ summary: { id, workflow, status } }) => ({ id, workflow, status })),
      hasMoreChildren: listed.length > shown.length,
    },
    waits: new Map(
      Array.from(suspended, ([bookmark, { id, suspension }]) => [
        bookmark,
        { suspended: { instance: id, reason: suspension?.reason, message: suspension?.message } },
      ]),
    ),
  };
}
