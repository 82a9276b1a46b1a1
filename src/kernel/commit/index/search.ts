// Finds the newest indexed instances that match a filter.

import { Superseded } from "../../../storage/codec.ts";
import { Unreadable } from "../../../storage/row-reader.ts";
import type { RowStore } from "../../../storage/row-store.ts";
import type { ScopeId } from "../../../storage/store.ts";
import { ALL_TALLY_ROWS, movesBetween, summed, type Tally, tallyRow } from "../../../storage/tallies.ts";
import type { InstanceFilter } from "../filter.ts";
import { labelsIn, matchesFilter } from "../filter.ts";
import { unlessUnreadable } from "./earlier.ts";
import { byGroups } from "./groups.ts";
import { idIn, partsOf, positionOf, subjectHash, termOf } from "./rows.ts";
import { byIdPrefix, byMark, bySubject, readEntries } from "./snapshots.ts";
import type { Entry, Source, Span } from "./source.ts";
import { END, inOrder, isIn } from "./source.ts";

const MAX_PASSES = 4;
const GROUP_FIELDS = ["workflow", "version", "status", "reason"] as const;

export const readSlots = (rows: RowStore, scope: ScopeId) => rows.list(scope, tallyRow, ALL_TALLY_ROWS);

/** The groups that have instances, and that the filter allows. */
export function groupsIn(slots: Awaited<ReturnType<typeof readSlots>>, filter: InstanceFilter): Tally[] {
  return summed(slots.flatMap(({ value }) => value.tallies)).filter(({ group, count }) => {
    const parts = partsOf(group);
    return count > 0 && GROUP_FIELDS.every((field) => (filter[field] ?? parts[field]) === parts[field]);
  });
}

export class Search {
  readonly #rows: RowStore;
  readonly #scope: ScopeId;
  readonly #filter: InstanceFilter;
  readonly #span: Span;
  readonly #limit: number;
  readonly #found = new Map<string, Entry>();

  constructor(rows: RowStore, scope: ScopeId, filter: InstanceFilter, span: Span, limit: number) {
    this.#rows = rows;
    this.#scope = scope;
    this.#filter = filter;
    this.#span = span;
    this.#limit = limit;
  }

  /**
   * An instance that changes status meanwhile can leave a range before that is read, for one that has been read. The
   * slots name those that moved, so they are looked up afterwards. If too many have, all is read again.
   */
  async run(): Promise<Entry[]> {
    const [rows, scope] = [this.#rows, this.#scope];
    let slots = await readSlots(rows, scope);
    for (let pass = 1; pass <= MAX_PASSES; pass++) {
      const groups = groupsIn(slots, this.#filter);
      if (groups.length === 0) break;
      await this.#read(groups);
      const earlier = slots;
      slots = await readSlots(rows, scope);
      const { moved, isWhole } = movesBetween(earlier, slots);
      await this.#lookUp(moved.map(({ atMs, id }) => positionOf(atMs, id)));
      if (isWhole) break;
    }
    return this.#page();
  }

  async #read(groups: readonly Tally[]): Promise<void> {
    const [rows, scope, filter, span, size] = [this.#rows, this.#scope, this.#filter, this.#span, this.#limit];
    const { subject, parent, errorType, idPrefix } = filter;
    const terms = labelsIn(filter).map((label) => termOf("label", label));
    if (parent !== undefined) terms.unshift(termOf("parent", parent));
    if (errorType !== undefined) terms.push(termOf("error", errorType));
    const sources = terms.map((term) => byMark(rows, scope, term, span, size));
    if (subject !== undefined) sources.unshift(bySubject(rows, scope, subject, groups, span, size));
    const listed = () => byGroups(rows, scope, groups, span, size);
    if (sources.length === 0 || GROUP_FIELDS.some((field) => filter[field])) sources.push(listed());
    if (idPrefix !== undefined) sources.push(byIdPrefix(rows, scope, idPrefix, size));
    try {
      await this.#takeTurns(sources);
    } catch (error) {
      // The groups' own rows show an instance whose snapshot cannot be read.
      if (!(error instanceof Unreadable || error instanceof Superseded)) throw error;
      await this.#takeTurns([listed()]);
    }
  }

  /** Any one source would give the answer. Nothing tells which is the most selective, so the first to finish counts. */
  async #takeTurns(sources: readonly Source[]): Promise<void> {
    for (;;)
      for (const source of sources) {
        const { entries, reached } = (await source.next()).value ?? { entries: [], reached: END };
        this.#keep(entries);
        if (reached >= this.#lastPosition()) return;
      }
  }

  async #lookUp(positions: readonly string[]): Promise<void> {
    const last = this.#lastPosition();
    const missing = [...new Set(positions)].filter(
      (each) => isIn(this.#span, each) && each < last && !this.#found.has(each),
    );
    const reads = missing.map((each) => readEntries(this.#rows, this.#scope, [idIn(each)]).catch(unlessUnreadable));
    for (const entries of await Promise.all(reads)) this.#keep(entries ?? []);
  }

  #keep(entries: readonly Entry[]): void {
    const { subject, ...rest } = this.#filter;
    const hash = subject === undefined ? undefined : subjectHash(subject);
    for (const entry of entries) {
      const { position, summary } = entry;
      const matches = (hash === undefined || hash === entry.subjectHash) && matchesFilter(summary, rest);
      const isNewer = summary.updatedAt >= (this.#found.get(position)?.summary.updatedAt ?? "");
      if (matches && isNewer && isIn(this.#span, position)) this.#found.set(position, entry);
    }
  }

  #page(): Entry[] {
    return inOrder(this.#found.values()).slice(0, this.#limit);
  }

  /** Where the page ends, as far as is known. */
  #lastPosition(): string {
    return this.#page()[this.#limit - 1]?.position ?? END;
  }
}
