// Exact counts of a scope's rows by group. A count changes in the same transaction as the row that it counts.
//
// The counts are spread over slots, one row each, and a group's size is the sum over them. A worker keeps to one slot,
// and picks another when somebody else has written it, so workers do not refuse each other's transactions for long.

import { LRUCache } from "lru-cache";
import { z } from "zod";
import { atMost } from "../base/at-most.ts";
import { fromJson, toJson } from "../base/json.ts";
import { dayLine, keptLines, withLines } from "../quota/days.ts";
import type { Codec } from "./codec.ts";
import { keysUnder, type Member, type RowType, rowKey } from "./rows.ts";
import type { Partition, ScopeId, Store, StoredRow, Write } from "./store.ts";
import type { UsageDays } from "./usage/usage-days.ts";

const MAX_SLOTS = 64;
/** A slot is rewritten often, so one with more groups than this is emptied into the base row. */
const MAX_GROUPS_IN_SLOT = 64;
const REMEMBERED_MOVES = 100;
const BASE = "base";

/** No member's time is outside the bounds. They only ever widen. In one slot, a count can be negative. */
const tally = z.object({ group: z.string(), count: z.number(), oldestMs: z.number(), newestMs: z.number() });
export type Tally = z.infer<typeof tally>;

const move = z.object({ id: z.string(), atMs: z.number() });
type Move = z.infer<typeof move>;

const slot = z.object({
  tallies: z.array(tally),
  /** How many members have gone from one group to another, and the latest of them. */
  moves: z.number(),
  moved: z.array(move),
  /** Its share of what the scope stores. See meter.ts. */
  bytes: z.number().optional(),
  /** Running totals of starts, until the usage history has them. */
  started: z.array(dayLine).optional(),
});
type Slot = z.infer<typeof slot>;
const EMPTY: Slot = { tallies: [], moves: 0, moved: [] };

export const tallyRow: RowType<Slot> = { prefix: "tally", schema: slot };
export const ALL_TALLY_ROWS = { limit: MAX_SLOTS + 1 };

/** One row's change of group, or of size. */
export interface Shift {
  id: string;
  from?: Member;
  to?: Member;
  bytes?: number;
  /** The workflow, if the row is a new instance. */
  started?: string;
}

export function summed(tallies: readonly Tally[]): Tally[] {
  const sums = new Map<string, Tally>();
  for (const each of tallies) {
    const { count, oldestMs, newestMs } = sums.get(each.group) ?? { ...each, count: 0 };
    sums.set(each.group, {
      group: each.group,
      count: count + each.count,
      oldestMs: Math.min(oldestMs, each.oldestMs),
      newestMs: Math.max(newestMs, each.newestMs),
    });
  }
  return [...sums.values()];
}

type Reading = readonly { id: string; value: Slot }[];

export const bytesIn = (slots: Reading) => slots.reduce((sum, { value }) => sum + (value.bytes ?? 0), 0);

export const bytesShifted = (shifts: readonly Shift[]) => shifts.reduce((sum, { bytes = 0 }) => sum + bytes, 0);

/** The members that changed group between two readings of the slots. More may have than the slots remember. */
export function movesBetween(earlier: Reading, later: Reading): { moved: Move[]; isWhole: boolean } {
  const news = later.map(({ id, value }) => ({
    count: value.moves - (earlier.find((each) => each.id === id)?.value.moves ?? 0),
    remembered: value.moved,
  }));
  return {
    moved: news.flatMap(({ count, remembered }) => (count > 0 ? remembered.slice(-count) : [])),
    isWhole: news.every(({ count, remembered }) => count <= remembered.length),
  };
}

function shifted({ tallies, moves, moved, bytes = 0 }: Slot, shifts: readonly Shift[]): Slot {
  const one = (member: Member | undefined, count: number) =>
    member ? [{ group: member.group, count, oldestMs: member.atMs, newestMs: member.atMs }] : [];
  const movers = shifts.flatMap(({ id, from, to }) => (from && to ? { id, atMs: to.atMs } : []));
  return {
    tallies: summed([...tallies, ...shifts.flatMap(({ from, to }) => [...one(from, -1), ...one(to, 1)])]),
    moves: moves + movers.length,
    moved: [...moved, ...movers].slice(-REMEMBERED_MOVES),
    bytes: bytes + bytesShifted(shifts),
  };
}

interface Known {
  value: Slot;
  etag?: string;
}

/** From all of them at once, or workers that start together would all race for the first few. */
const anySlot = () => Math.floor(Math.random() * MAX_SLOTS);

/** This process's place in one scope. */
interface Seat {
  slot: number;
  known?: Known;
}

/** The counts' part in one transaction. */
interface TallyPosting {
  writes: Write[];
  /** Takes the ETags of `writes`. */
  landed(etags: (string | undefined)[]): void;
  refused(): void;
}

export class Tallies {
  /** A slot and the base row. */
  static readonly MAX_WRITES = 2;
  readonly #store: Store;
  readonly #codec: Codec;
  readonly #days: Pick<UsageDays, "open">;
  readonly #seats = new LRUCache<Partition, Seat>({ ...atMost(2000), memoMethod: () => ({ slot: anySlot() }) });

  constructor(store: Store, codec: Codec, days: Pick<UsageDays, "open">) {
    this.#store = store;
    this.#codec = codec;
    this.#days = days;
  }

  /** Reads the worker's slot unless it knows it, so that `post` need not. */
  async prepare(partition: Partition): Promise<{ seat: Seat; own: Known }> {
    const seat = this.#seats.memo(partition);
    seat.known ??= await this.#decode(await this.#store.get(partition, rowKey(tallyRow, String(seat.slot))));
    return { seat, own: seat.known };
  }

  /** Each write is guarded by an ETag, so a transaction that is sent twice counts once. */
  async post(partition: Partition, shifts: readonly Shift[]): Promise<TallyPosting> {
    const { seat, own } = await this.prepare(partition);
    const id = String(seat.slot);
    const isCrowded = own.value.tallies.length > MAX_GROUPS_IN_SLOT;
    const value = shifted(isCrowded ? { ...own.value, tallies: [] } : own.value, shifts);
    value.started = await this.#withStarts(partition, own.value, shifts);
    const writes = [await this.#write(partition, id, own, value)];
    if (isCrowded) writes.push(await this.#addToBase(partition, id, own.value.tallies));
    return {
      writes,
      landed([etag]) {
        seat.known = etag === undefined ? undefined : { value, etag };
      },
      refused() {
        seat.known = undefined;
        seat.slot = anySlot();
      },
    };
  }

  async #withStarts(partition: Partition, { started }: Slot, shifts: readonly Shift[]): Promise<Slot["started"]> {
    const workflows = shifts.flatMap((shift) => shift.started ?? []);
    if (workflows.length === 0) return started;
    const open = await this.#days.open(partition as ScopeId);
    const added = workflows.map((workflow) => ({ day: open.day, workflow, instances: 1 }));
    return withLines(keptLines(started ?? [], open), added);
  }

  async #addToBase(partition: Partition, ownId: string, added: readonly Tally[]): Promise<Write> {
    let base: Known = { value: EMPTY };
    const elsewhere = new Set<string>();
    for (const row of await this.#store.list(partition, { ...keysUnder(rowKey(tallyRow, "")), ...ALL_TALLY_ROWS })) {
      const known = await this.#decode(row);
      if (row.key === rowKey(tallyRow, BASE)) base = known;
      else if (row.key !== rowKey(tallyRow, ownId)) for (const { group } of known.value.tallies) elsewhere.add(group);
    }
    // A zero here says that a group is empty only if no other slot knows of it. Otherwise its bounds are still needed.
    const tallies = summed([...base.value.tallies, ...added]).filter(
      ({ group, count }) => count !== 0 || elsewhere.has(group),
    );
    return this.#write(partition, BASE, base, { ...EMPTY, tallies });
  }

  async #write(partition: Partition, id: string, { etag }: Known, value: Slot): Promise<Write> {
    const row = await this.#codec.toRow(partition, rowKey(tallyRow, id), toJson(value));
    return etag === undefined ? { kind: "create", row } : { kind: "replace", row, etag };
  }

  async #decode(row: StoredRow | undefined): Promise<Known> {
    return row ? { value: slot.parse(fromJson(await this.#codec.fromRow(row))), etag: row.etag } : { value: EMPTY };
  }
}
