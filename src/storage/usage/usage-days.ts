// Moves a scope's running totals, which its ledger and its tallies hold, into its bills.
//
// A worker opens a day before it writes any usage under it. That makes the day's bills, and a due row which will make
// them final. A scope with ancestors is opened for a spell at a time, and they get its figures at the end of each.
import { LRUCache } from "lru-cache";
import { atMost } from "../../base/at-most.ts";
import { allEnded } from "../../base/promises.ts";
import { earliest } from "../../base/time.ts";
import { type DayLine, dayOf, type OpenDay, withLines } from "../../quota/days.ts";
import { daysOf } from "../../quota/ledger.ts";
import { DAY_MS, MINUTE_MS } from "../../quota/window.ts";
import type { Clock } from "../clock.ts";
import { totalOf } from "../ledger/book.ts";
import type { BookRows } from "../ledger/book-rows.ts";
import type { RowStore } from "../row-store.ts";
import type { ScopeId } from "../store.ts";
import { ALL_TALLY_ROWS, tallyRow } from "../tallies.ts";
import { ancestorsOf, type Bills, type Reading } from "./bills.ts";
import { endOfDayMs, type Metering, meteringRow, openedDay } from "./rows.ts";

/** A day's spells grow from this, so that brief use shows soon. */
const FIRST_SPELL_MS = 5000;
/** A scope that is used again this long after its first use will probably go on, so its spell is the rest of the day. */
const REGULAR_AFTER_MS = 10 * MINUTE_MS;
/** For the commits that are under way as a spell ends. A slower one is in the next push, or in the final figures. */
const PUSH_DELAY_MS = 1000;

type Spell = OpenDay & { untilMs: number };

function inUse(scope: ScopeId, metering: Metering, nowMs: number): Metering {
  const day = dayOf(nowMs);
  const known = metering.open.find((each) => each.day === day);
  if (known && metering.busyUntilMs > nowMs) return metering;
  const today = known ?? openedDay(day, nowMs);
  const open = known ? metering.open : [...metering.open, today];
  const usedForMs = nowMs - today.openedAtMs;
  if (ancestorsOf(scope).length === 0) return { ...metering, open, busyUntilMs: endOfDayMs(day) };
  if (usedForMs >= REGULAR_AFTER_MS) return { ...metering, open, busyUntilMs: endOfDayMs(day), pushAtMs: undefined };
  const busyUntilMs = nowMs + Math.max(2 * usedForMs, FIRST_SPELL_MS);
  return { ...metering, open, busyUntilMs, pushAtMs: earliest([metering.pushAtMs, busyUntilMs + PUSH_DELAY_MS]) };
}

interface Needs {
  /** Its commits must not wait for the scope's others, since those wait for `open`. */
  rows: RowStore;
  bookRows: BookRows;
  bills: Bills;
  clock: Clock;
}

export class UsageDays {
  readonly #needs: Needs;
  readonly #spells = new LRUCache<ScopeId, Spell>(atMost(10_000));

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /** Comes before each transaction that writes usage. It calls storage only when the worker's spell is over. */
  async open(scope: ScopeId): Promise<OpenDay> {
    const { rows, bills, clock } = this.#needs;
    const nowMs = clock.nowMs();
    const known = this.#spells.get(scope);
    if (known && known.untilMs > nowMs) return known;

    const day = dayOf(nowMs);
    const change = async (present?: Metering) => inUse(scope, present ?? (await this.#first(scope)), nowMs);
    const metering = (await rows.update(scope, meteringRow, "", change)).after as Metering;
    await bills.open(scope, day, metering, nowMs);
    // Yesterday is always kept, since a worker whose clock is behind may yet open it.
    const [keptFrom = day] = [dayOf(nowMs - DAY_MS), ...metering.open.map((each) => each.day)].sort();
    const spell = { day, keptFrom, untilMs: Math.min(metering.busyUntilMs, endOfDayMs(day)) };
    this.#spells.set(scope, spell);
    return spell;
  }

  /** Opens the days that an earlier release's ledger holds, for a scope that has not been used since. */
  async adopt(scope: ScopeId): Promise<void> {
    await this.#needs.rows.update(scope, meteringRow, "", async (present) => {
      const metering = present ?? (await this.#first(scope));
      return metering.open.length > 0 ? metering : present;
    });
  }

  /** The stored totals. They are whole for the days that are open. */
  async read(scope: ScopeId): Promise<Reading> {
    const { rows, clock } = this.#needs;
    const asOfMs = clock.nowMs();
    const [debited, slots] = await Promise.all([this.#debited(scope), rows.list(scope, tallyRow, ALL_TALLY_ROWS)]);
    const started = slots.flatMap(({ value }) => value.started ?? []);
    return { lines: withLines(debited, started), asOfMs };
  }

  /** Writes the open days' figures to their bills, and closes the days that are over, or all of a deleted scope's. */
  async push(scope: ScopeId, { isDeleted }: { isDeleted: boolean }): Promise<void> {
    const { rows, bills } = this.#needs;
    const metering = (await rows.read(scope, meteringRow, ""))?.value;
    if (metering === undefined) return;
    const reading = await this.read(scope);
    const closed = metering.open.flatMap(({ day, closesAtMs }) =>
      isDeleted || closesAtMs <= reading.asOfMs ? day : [],
    );
    await allEnded(metering.open.map(({ day }) => bills.write(scope, day, metering, reading, closed.includes(day))));
    await rows.update(scope, meteringRow, "", (present) => {
      if (present?.sinceMs !== metering.sinceMs) return present;
      const nextMs = present.busyUntilMs + PUSH_DELAY_MS;
      const isBusy = present.pushAtMs !== undefined && nextMs > reading.asOfMs && !isDeleted;
      const open = present.open.filter(({ day }) => !closed.includes(day));
      return { ...present, open, pushAtMs: isBusy ? nextMs : undefined };
    });
  }

  async #debited(scope: ScopeId): Promise<DayLine[]> {
    return daysOf(totalOf(await this.#needs.bookRows.read(scope, undefined)));
  }

  /**
   * A scope's first metering row. If an earlier release left usage in the ledger, the bills for it are made before the
   * row, because nothing would make them after a crash. Their `sinceMs` is 0, so that every attempt makes the same.
   */
  async #first(scope: ScopeId): Promise<Metering> {
    const { bills, clock } = this.#needs;
    const nowMs = clock.nowMs();
    const days = [...new Set((await this.#debited(scope)).map(({ day }) => day))];
    if (days.length === 0) return { sinceMs: nowMs, open: [], busyUntilMs: 0 };
    const open = days.map((day) => openedDay(day, nowMs));
    const metering = { sinceMs: 0, open, busyUntilMs: nowMs, pushAtMs: nowMs + PUSH_DELAY_MS };
    await allEnded(days.map((day) => bills.open(scope, day, metering, 0)));
    return metering;
  }
}
