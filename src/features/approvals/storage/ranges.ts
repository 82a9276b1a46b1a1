// Reads several ranges of rows as one list, in the order of what follows each range's name.
import { inLanes } from "../../../base/promises.ts";
import type { RowStore } from "../../../storage/row-store.ts";
import type { RowType } from "../../../storage/rows.ts";
import type { ScopeId } from "../../../storage/store.ts";
import { PAGE_MARK } from "../rows.ts";

const RANGES_AT_ONCE = 8;

export interface Range<T> {
  type: RowType<T>;
  /** What comes before the position in each row's id. */
  name: string;
  /** Only positions that start with this. */
  under?: string;
  tags?: Record<string, string>;
}

export interface Entry<T> {
  position: string;
  range: Range<T>;
  value: T;
}

/**
 * Gives each position once, from the first range that has it. Rows only ever move from an earlier stage to a later one,
 * so reading the stages in order misses none that is moving.
 */
export async function* walkRanges<T>(
  rows: RowStore,
  scope: ScopeId,
  stages: readonly (readonly Range<T>[])[],
  start: string,
  limit: number,
): AsyncGenerator<Entry<T>[]> {
  for (let after: string | undefined = start; after !== undefined; ) {
    const entries = new Map<string, Entry<T>>();
    /** The last position of each range that may have more. */
    const ends: string[] = [];
    const pastAllPages = after && `${after}${PAGE_MARK}~`;
    const read = async (range: Range<T>) => {
      const { type, name, under = "", tags } = range;
      const page = await rows.list(scope, type, { under: name + under, afterId: name + pastAllPages, limit, tags });
      for (const [index, { id, value }] of page.entries()) {
        const [position = ""] = id.slice(name.length).split(PAGE_MARK);
        if (!entries.has(position)) entries.set(position, { position, range, value });
        if (index === limit - 1) ends.push(position);
      }
    };
    for (const stage of stages) await inLanes(RANGES_AT_ONCE, stage, read);
    const [end] = ends.sort();
    const complete = [...entries.values()].filter(({ position }) => end === undefined || position <= end);
    yield complete.sort((a, b) => (a.position < b.position ? -1 : 1));
    after = end;
  }
}
