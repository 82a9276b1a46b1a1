// The sources that lead to snapshots: marks, the rows that hold a subject, and the snapshots' own keys.

import { z } from "zod";
import { inLanes } from "../../../base/promises.ts";
import type { RowStore } from "../../../storage/row-store.ts";
import type { RowType } from "../../../storage/rows.ts";
import type { ScopeId } from "../../../storage/store.ts";
import type { Tally } from "../../../storage/tallies.ts";
import type { Instance, Tombstone } from "../../instance/record.ts";
import { instanceRecord, isFinal, tombstone } from "../../instance/record.ts";
import { INSTANCE_PREFIX, subjectId, subjectQueueRow, subjectRow } from "../rows.ts";
import { idIn, listedOf, markRow, partsOf, positionOf, termOf } from "./rows.ts";
import type { Entry, Source, Span } from "./source.ts";
import { doubled, END, isIn, MAX_READ, pageIn } from "./source.ts";

const READS_AT_ONCE = 32;

/** A snapshot without its features' fields, some of which would take more rows to read. It is never written. */
export const bareSnapshotRow: RowType<Instance | Tombstone> = {
  prefix: INSTANCE_PREFIX,
  schema: z.discriminatedUnion("status", [instanceRecord, tombstone]),
};

function entriesOf(value: Instance | Tombstone | undefined): Entry[] {
  if (value === undefined || value.status === "gone" || value.group === undefined) return [];
  return [{ ...listedOf(value), group: value.group, position: positionOf(value.createdAtMs, value.id) }];
}

export async function readEntries(rows: RowStore, scope: ScopeId, ids: readonly string[]): Promise<Entry[]> {
  const entries: Entry[] = [];
  await inLanes(READS_AT_ONCE, ids, async (id) =>
    entries.push(...entriesOf((await rows.read(scope, bareSnapshotRow, id))?.value)),
  );
  return entries;
}

/** `more` holds the positions of further candidates, which have no mark. */
export async function* byMark(
  rows: RowStore,
  scope: ScopeId,
  term: string,
  span: Span,
  firstSize: number,
  more: readonly string[] = [],
): Source {
  const under = `${term}|`;
  for (let [rest, size] = [span, firstSize]; rest.after !== END; size = doubled(size)) {
    const marks = await rows.list(scope, markRow, pageIn(under, rest, size));
    const candidates = [...marks.map(({ id }) => id.slice(under.length)), ...more.filter((each) => isIn(rest, each))];
    const positions = [...new Set(candidates)].sort().slice(0, size);
    rest = { ...rest, after: positions[size - 1] ?? END };
    yield { entries: await readEntries(rows, scope, positions.map(idIn)), reached: rest.after };
  }
}

/** An instance goes from the line to holding its subject, and then gets a mark. Reading in that order misses none. */
export async function* bySubject(
  rows: RowStore,
  scope: ScopeId,
  subject: string,
  tallies: readonly Tally[],
  span: Span,
  firstSize: number,
): Source {
  const live = tallies.map(({ group }) => partsOf(group)).filter((parts) => !isFinal(parts));
  const [queued, holders]: [string[], string[]] = [[], []];
  await inLanes(READS_AT_ONCE, [...new Set(live.map(({ workflow }) => workflow))], async (workflow) => {
    const held = subjectId(workflow, subject);
    for await (const { id, value } of rows.walk(scope, subjectQueueRow, { under: `${held}|`, limit: MAX_READ }))
      queued.push(positionOf(Date.parse(id.split("|")[2] ?? ""), value));
    const holder = await rows.read(scope, subjectRow, held);
    if (holder) holders.push(holder.value);
  });
  const holding = await readEntries(rows, scope, holders);
  for await (const { entries, reached } of byMark(rows, scope, termOf("subject", subject), span, firstSize, queued))
    yield { entries: [...holding.splice(0), ...entries], reached };
}

/** Snapshots are in order of id, so which are the newest is known only once all have been read. */
export async function* byIdPrefix(rows: RowStore, scope: ScopeId, prefix: string, firstSize: number): Source {
  // A range leaves out the key that it starts with.
  const entries = await readEntries(rows, scope, [prefix]);
  for (let [afterId, limit] = [prefix, firstSize]; ; limit = doubled(limit)) {
    const page = await rows.list(scope, bareSnapshotRow, { under: prefix, afterId, limit });
    entries.push(...page.flatMap(({ value }) => entriesOf(value)));
    const last = page[limit - 1];
    if (last === undefined) return yield { entries, reached: END };
    afterId = last.id;
    yield { entries: [], reached: "" };
  }
}
