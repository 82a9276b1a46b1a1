// The rows that list a scope's instances, newest first. Each holds a summary as of the last change of status.

import { toJson } from "../../base/json.ts";
import { hashOf } from "../../sandbox/protocol.ts";
import type { RowStore } from "../../storage/row-store.ts";
import type { IndexRow, RowType } from "../../storage/rows.ts";
import { keysUnder, newestFirst, rowKey } from "../../storage/rows.ts";
import type { ScopeId, Store } from "../../storage/store.ts";
import type { Instance, Status } from "../instance/record.ts";
import type { Summary } from "../instance/view.ts";
import { summary, summaryOf } from "../instance/view.ts";
import { type InstanceFilter, matchesFilter } from "./filter.ts";

/**
 * Administrators look for these statuses, and few instances have them. Each gets a key range of its own besides "all",
 * so that listing them does not scan every instance.
 */
const STOPPED: readonly Status[] = ["suspended", "faulted", "cancelled", "terminated"];
const ALL = "all";
const PAGE = 1000;

const listingRow: RowType<Summary> = { prefix: "listing", schema: summary };

const rangeOf = (status?: Status) => `${status && STOPPED.includes(status) ? status : ALL}|`;

function tagsOf({ status, workflow, version, subject }: InstanceFilter): Record<string, string> {
  return {
    ...(status && { status }),
    ...(workflow && { workflow }),
    ...(version && { version }),
    ...(subject !== undefined && { subject: hashOf(toJson(subject)) }),
  };
}

export function listingRowsOf(instance: Instance): IndexRow[] {
  const { id, status, subject, suspension, workflow } = instance;
  return (STOPPED.includes(status) ? [ALL, status] : [ALL]).map((range) => ({
    key: rowKey(listingRow, `${range}|${newestFirst(instance.createdAtMs)}|${id}`),
    revision: toJson([
      status,
      suspension?.atMs,
      suspension?.resumableAtMs,
      instance.ended?.atMs,
      workflow.version,
      instance.labels,
      instance.parentId,
    ]),
    value: () => summaryOf(instance),
    tags: tagsOf({ status, workflow: workflow.name, version: workflow.version, subject }),
  }));
}

/** A position stays valid while instances change status. */
export async function listInstances(
  rows: RowStore,
  scope: ScopeId,
  filter: InstanceFilter,
  limit: number,
  afterPosition?: string,
): Promise<{ position: string; summary: Summary }[]> {
  const under = rangeOf(filter.status);
  const afterId = afterPosition === undefined ? undefined : under + afterPosition;
  const found = [];
  for await (const { id, value } of rows.walk(scope, listingRow, { under, afterId, limit, tags: tagsOf(filter) })) {
    if (!matchesFilter(value, { ...filter, subject: undefined })) continue;
    if (found.push({ position: id.slice(under.length), summary: value }) === limit) break;
  }
  return found;
}

/** How many instances of the workflow have not ended, for each version that has any. */
export async function countLive(rows: RowStore, scope: ScopeId, workflow: string): Promise<Map<string, number>> {
  const counts = new Map<string, number>();
  for await (const { value } of rows.walk(scope, listingRow, { under: rangeOf(), limit: PAGE, tags: { workflow } }))
    if (value.endedAt === null) counts.set(value.workflow.version, (counts.get(value.workflow.version) ?? 0) + 1);
  return counts;
}

/** The newest instance that passes the test. This may read all that match the filter. */
export async function findInstance(
  rows: RowStore,
  scope: ScopeId,
  filter: InstanceFilter & { createdFromMs?: number },
  test: (summary: Summary) => boolean | Promise<boolean>,
): Promise<Summary | undefined> {
  const under = rangeOf(filter.status);
  const beforeId = filter.createdFromMs === undefined ? undefined : under + newestFirst(filter.createdFromMs - 1);
  const page = { under, beforeId, limit: PAGE, tags: tagsOf(filter) };
  for await (const { value } of rows.walk(scope, listingRow, page)) if (await test(value)) return value;
  return undefined;
}

export async function countInstances(store: Store, scope: ScopeId, status: Status, limit: number): Promise<number> {
  const range = keysUnder(rowKey(listingRow, rangeOf(status)));
  return (await store.list(scope, { ...range, limit, tags: { status } })).length;
}
