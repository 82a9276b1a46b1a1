// Lists and counts a scope's instances. The rows and the ways of reading them are in index/.

import type { RowStore } from "../../storage/row-store.ts";
import type { ScopeId } from "../../storage/store.ts";
import { isFinal } from "../instance/record.ts";
import type { Summary } from "../instance/view.ts";
import type { InstanceFilter } from "./filter.ts";
import { listEarlier, withParent } from "./index/earlier.ts";
import { partsOf } from "./index/rows.ts";
import { groupsIn, readSlots, Search } from "./index/search.ts";
import type { Entry, Span } from "./index/source.ts";
import { doubled, inOrder, MAX_READ, spanOf } from "./index/source.ts";

const FIRST_PAGE = 100;

async function readPage(rows: RowStore, scope: ScopeId, filter: InstanceFilter, span: Span, limit: number) {
  if (span.after >= span.before) return [];
  // An instance only ever goes from the earlier listing to the index, so reading in that order misses none.
  const earlier = await listEarlier(rows, scope, filter, span, limit);
  const indexed = await new Search(rows, scope, filter, span, limit).run();
  return inOrder(new Map([...earlier, ...indexed].map((each) => [each.position, each])).values()).slice(0, limit);
}

async function* walk(rows: RowStore, scope: ScopeId, filter: InstanceFilter): AsyncGenerator<Entry> {
  for (let [after, limit] = ["", FIRST_PAGE]; ; limit = doubled(limit)) {
    const page = await readPage(rows, scope, filter, spanOf(filter, after), limit);
    yield* page;
    const last = page[limit - 1];
    if (last === undefined) return;
    after = last.position;
  }
}

/** Newest first, and fewer than the limit only at the end. A position stays valid while instances change status. */
export async function listInstances(
  rows: RowStore,
  scope: ScopeId,
  filter: InstanceFilter,
  limit: number,
  afterPosition?: string,
): Promise<{ position: string; summary: Summary }[]> {
  const page = await readPage(rows, scope, filter, spanOf(filter, afterPosition), limit);
  const lacksParent = ({ group }: Entry) => group === undefined && filter.parent === undefined;
  return Promise.all(page.map((entry) => (lacksParent(entry) ? withParent(rows, scope, entry) : entry)));
}

/** The newest instance that passes the test. This may read all that match the filter. */
export async function findInstance(
  rows: RowStore,
  scope: ScopeId,
  filter: InstanceFilter,
  test: (summary: Summary) => boolean | Promise<boolean>,
): Promise<Entry | undefined> {
  for await (const entry of walk(rows, scope, filter)) if (await test(entry.summary)) return entry;
  return undefined;
}

interface Count {
  version: string;
  status: string;
  count: number;
}

/** The counts to add up. A version and a status can have several. */
export async function countInstances(rows: RowStore, scope: ScopeId, workflow?: string): Promise<Count[]> {
  const filter = { workflow };
  const one = ({ summary }: Entry) => ({ version: summary.workflow.version, status: summary.status, count: 1 });
  const readEarlier = () => listEarlier(rows, scope, filter, spanOf(filter), MAX_READ);
  const earlier = await readEarlier();
  const groups = groupsIn(await readSlots(rows, scope), filter);
  // One that was indexed between the two readings would count twice.
  if (earlier.length === 0 || (earlier.length < MAX_READ && (await readEarlier()).length === earlier.length))
    return [...earlier.map(one), ...groups.map(({ group, count }) => ({ ...partsOf(group), count }))];
  const counts: Count[] = [];
  for await (const entry of walk(rows, scope, filter)) counts.push(one(entry));
  return counts;
}

/** How many instances of the workflow have not ended, for each version that has any. */
export async function countLive(rows: RowStore, scope: ScopeId, workflow: string): Promise<Map<string, number>> {
  const counts = new Map<string, number>();
  for (const { version, status, count } of await countInstances(rows, scope, workflow))
    if (!isFinal({ status })) counts.set(version, (counts.get(version) ?? 0) + count);
  return counts;
}
