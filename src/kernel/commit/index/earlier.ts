// Instances that are still listed as formats 1 to 3 did it. They are found by scanning, until they have been indexed.

import { Unreadable } from "../../../storage/row-reader.ts";
import type { RowStore } from "../../../storage/row-store.ts";
import type { ScopeId } from "../../../storage/store.ts";
import type { Instance } from "../../instance/record.ts";
import type { InstanceFilter } from "../filter.ts";
import { matchesFilter } from "../filter.ts";
import { readHistory } from "../read-history.ts";
import { earlierRangeOf, earlierRow, subjectHash } from "./rows.ts";
import { bareSnapshotRow } from "./snapshots.ts";
import type { Entry, Span } from "./source.ts";
import { pageIn } from "./source.ts";

const MIN_SCANNED = 100;

/** For `catch`, where a damaged instance must not hide the others. */
export function unlessUnreadable(error: unknown): undefined {
  if (!(error instanceof Unreadable)) throw error;
}

/** Those formats named a child's parent only in its first history entry. */
export async function parentOf(rows: RowStore, scope: ScopeId, instance: Instance): Promise<string | undefined> {
  if (instance.parentId !== undefined || instance.lineage.length === 0) return instance.parentId;
  const [created] = (await readHistory(rows, scope, { ...instance, hidden: [] }, 0, 1).catch(unlessUnreadable)) ?? [];
  return typeof created?.parent === "string" ? created.parent : undefined;
}

export async function withParent(rows: RowStore, scope: ScopeId, entry: Entry): Promise<Entry> {
  const { value } = (await rows.read(scope, bareSnapshotRow, entry.summary.id).catch(unlessUnreadable)) ?? {};
  const parent = value && value.status !== "gone" ? await parentOf(rows, scope, value) : undefined;
  return { ...entry, summary: { ...entry.summary, parent: parent ?? null } };
}

/** The entries name a parent only if the filter asks for one. */
export async function listEarlier(
  rows: RowStore,
  scope: ScopeId,
  { subject, parent, ...filter }: InstanceFilter,
  span: Span,
  limit: number,
): Promise<Entry[]> {
  const { status, workflow, version } = filter;
  const tags = {
    ...(status && { status }),
    ...(workflow && { workflow }),
    ...(version && { version }),
    ...(subject !== undefined && { subject: subjectHash(subject) }),
  };
  const under = earlierRangeOf(filter.reason ? "suspended" : status);
  const page = { ...pageIn(under, span, Math.max(limit, MIN_SCANNED)), tags };
  const found: Entry[] = [];
  for await (const { id, value: summary } of rows.walk(scope, earlierRow, page)) {
    if (!matchesFilter(summary, filter)) continue;
    const listed = { position: id.slice(under.length), summary };
    const entry = parent === undefined ? listed : await withParent(rows, scope, listed);
    if ((parent === undefined || entry.summary.parent === parent) && found.push(entry) === limit) break;
  }
  return found;
}
