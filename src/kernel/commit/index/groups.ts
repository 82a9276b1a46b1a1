// Merges the ranges of several groups into one list, reading little more than the rows that it gives.

import type { RowStore } from "../../../storage/row-store.ts";
import { newestFirst } from "../../../storage/rows.ts";
import type { ScopeId } from "../../../storage/store.ts";
import type { Tally } from "../../../storage/tallies.ts";
import { listedRow } from "./rows.ts";
import type { Entry, Source, Span } from "./source.ts";
import { compare, doubled, END, furthest, inOrder, pageIn } from "./source.ts";

const OPENED_AT_ONCE = 16;
/** A range is first read for a little more than its share of the page, which mostly saves a second call. */
const SHARE_MARGIN = 1.25;

interface Range {
  group: string;
  count: number;
  /** Its rows up to this position have been read. */
  reached: string;
  /** All its rows are before this position. */
  end: string;
  /** How many rows to read next. Missing until it has been opened. */
  size?: number;
}

/** The groups' bounds tell where each range starts, and which lie outside the span. */
function rangesIn(span: Span, tallies: readonly Tally[]): Range[] {
  return tallies
    .map(({ group, count, oldestMs, newestMs }) => ({
      group,
      count,
      reached: furthest(newestFirst(newestMs), span.after),
      end: newestFirst(oldestMs - 1),
    }))
    .filter(({ reached, end }) => reached < span.before && reached < end);
}

/** The ranges to read next, and how much of each. Those that overlap the first in time are opened with it. */
function nextReads(first: Range, ranges: readonly Range[], enough: string, wanted: number): [Range, number][] {
  if (first.size !== undefined) return [[first, first.size]];
  const overlapping = ranges.filter(({ reached }) => reached < first.end);
  const total = overlapping.reduce((sum, { count }) => sum + count, 0);
  return overlapping
    .filter(({ size, reached }) => size === undefined && reached < enough)
    .slice(0, OPENED_AT_ONCE)
    .map((range) => [range, Math.ceil((SHARE_MARGIN * wanted * range.count) / total) + 1]);
}

export async function* byGroups(
  rows: RowStore,
  scope: ScopeId,
  tallies: readonly Tally[],
  span: Span,
  firstSize: number,
): Source {
  const ranges = rangesIn(span, tallies);
  let pool: Entry[] = [];
  const countUpTo = (reached: string) => pool.filter(({ position }) => position <= reached).length;

  async function readOn(range: Range, size: number, wanted: number): Promise<Entry[]> {
    const { group, reached } = range;
    const under = `${group}|`;
    const limit = Math.min(size, wanted - countUpTo(reached));
    const found = await rows.list(scope, listedRow, pageIn(under, { ...span, after: reached }, limit));
    const entries = found.map(({ id, value }) => ({ ...value, group, position: id.slice(under.length) }));
    Object.assign(range, { reached: entries[limit - 1]?.position ?? END, size: doubled(size) });
    return entries;
  }

  for (let wanted = firstSize; ; ) {
    const [hindmost] = ranges.sort((a, b) => compare(a.reached, b.reached));
    if (hindmost === undefined || hindmost.reached === END) return yield { entries: pool, reached: END };
    const enough = pool[wanted - 1]?.position ?? END;
    if (hindmost.reached >= enough) {
      yield { entries: pool.splice(0, wanted), reached: enough };
      wanted = doubled(wanted);
      continue;
    }
    const reads = nextReads(hindmost, ranges, enough, wanted).map(([range, size]) => readOn(range, size, wanted));
    pool = inOrder(pool.concat(...(await Promise.all(reads))));
  }
}
