import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { atMost } from "../../base/at-most.ts";
import { measure } from "../../base/telemetry.ts";
import { ALLOWANCE_NAMES } from "../../quota/allowances.ts";
import { dayOf } from "../../quota/days.ts";
import { billed, charged, type ScopeLedger } from "../../quota/ledger.ts";
import { DAY } from "../../quota/window.ts";
import type { Clock } from "../clock.ts";
import { SharedReads } from "../shared-reads.ts";
import type { ScopeId, Write } from "../store.ts";
import type { UsageDays } from "../usage/usage-days.ts";
import { type Book, type Debit, lowestLimits, placeFor, reserve, reservedOf, spentIn, totalOf } from "./book.ts";
import type { BookRows } from "./book-rows.ts";

const CACHE_MS = 1000;
const MAX_CLOSING_PAUSE_MS = 20;

/** A commit that uses only CPU writes the ledger once one of these is passed, which saves most such commits a row. */
const MAX_UNWRITTEN_CPU_MS = 50;
const MAX_UNWRITTEN_FOR_MS = 1000;

/** What this process knows of one scope's ledger. */
interface Account {
  known?: { book: Book; atRealMs: number; total?: ScopeLedger };
  /** A write was refused, so `known` must be read again before the next. */
  isOutdated: boolean;
  /** Another worker wrote the main row between this one's recent read and its write. */
  isContended: boolean;
  /** The block that this process debited last. */
  block?: number;
  writes: number;
  writtenAtRealMs: number;
  /** By workflow. */
  unwrittenCpuMs: Map<string, number>;
  cpuNotedAtMs: number;
}

/** The ledger's part in one transaction. */
export interface Posting {
  /** The debits that the scope has no room for. */
  denied: Set<Debit>;
  write?: Write;
  landed(etag: string | undefined): void;
  /** The transaction was refused because of `write`. */
  refused(): void;
}

const usesAllowance = ({ amounts = {}, refundedAtMs = [] }: Debit) =>
  refundedAtMs.length > 0 || Object.values(amounts).some((amount) => amount > 0);

/** Debiting a block does not touch the main row, so only reading it again shows that the blocks are being closed. */
function usableBook({ known, isOutdated }: Account): Book | undefined {
  const mayMissClosing = known?.book.main.value.reservation && Date.now() - known.atRealMs >= CACHE_MS;
  return isOutdated || mayMissClosing ? undefined : known?.book;
}

function withCpu(ledger: ScopeLedger, cpu: ReadonlyMap<string, number>, nowMs: number): ScopeLedger {
  return [...cpu].reduce((sum, [workflow, cpuMs]) => charged(sum, { workflow, cpuMs }, nowMs), ledger);
}

function addCpu({ unwrittenCpuMs }: Account, workflow: string, cpuMs: number): void {
  const sum = (unwrittenCpuMs.get(workflow) ?? 0) + cpuMs;
  if (sum > 0) unwrittenCpuMs.set(workflow, sum);
  else unwrittenCpuMs.delete(workflow);
}

/** Each scope's ledger. A debit is written in the same transaction as the change that it pays for. */
export class Ledgers {
  readonly #rows: BookRows;
  readonly #clock: Clock;
  readonly #days: Pick<UsageDays, "open">;
  readonly #reads = new SharedReads();
  readonly #accounts = new LRUCache<ScopeId, Account>({
    ...atMost(2000),
    memoMethod: () => ({
      isOutdated: false,
      isContended: false,
      writes: 0,
      writtenAtRealMs: 0,
      cpuNotedAtMs: 0,
      unwrittenCpuMs: new Map(),
    }),
  });

  constructor(rows: BookRows, clock: Clock, days: Pick<UsageDays, "open">) {
    this.#rows = rows;
    this.#clock = clock;
    this.#days = days;
  }

  /** May be a second old. Includes the CPU that this process has yet to write. */
  async read(scope: ScopeId): Promise<ScopeLedger> {
    const { known, unwrittenCpuMs, cpuNotedAtMs } = this.#accounts.memo(scope);
    if (known === undefined || Date.now() - known.atRealMs >= CACHE_MS) return this.readFresh(scope);
    known.total ??= totalOf(known.book);
    return withCpu(known.total, unwrittenCpuMs, cpuNotedAtMs);
  }

  async readFresh(scope: ScopeId): Promise<ScopeLedger> {
    const account = this.#accounts.memo(scope);
    const book = await this.#reads.read(scope, () => this.#fetch(scope, account));
    return withCpu(totalOf(book), account.unwrittenCpuMs, account.cpuNotedAtMs);
  }

  /** For CPU that no commit pays for. It is written with one of the scope's next commits. */
  noteCpu(scope: ScopeId, workflow: string, cpuMs: number): void {
    measure("weir.cpu", cpuMs, { scope });
    const account = this.#accounts.memo(scope);
    addCpu(account, workflow, cpuMs);
    account.cpuNotedAtMs = this.#clock.nowMs();
  }

  /** Has the scope's next commit write the CPU that this process has noted today. False if there is none. */
  hurryCpu(scope: ScopeId): boolean {
    const account = this.#accounts.peek(scope);
    if (!account?.unwrittenCpuMs.size || !this.#hasNotedToday(account)) return false;
    account.writtenAtRealMs = 0;
    return true;
  }

  /** Older CPU waits for the next debit. Otherwise a mere clean-up would give an idle scope a day in the history. */
  #hasNotedToday({ cpuNotedAtMs }: Account): boolean {
    return dayOf(cpuNotedAtMs) === dayOf(this.#clock.nowMs());
  }

  forget(scope: ScopeId): void {
    this.#accounts.delete(scope);
  }

  /** Prepares the write for these debits. None of them counts until `landed` is called. */
  async post(scope: ScopeId, debits: readonly Debit[]): Promise<Posting> {
    const account = this.#accounts.memo(scope);
    const cpuMs = [...account.unwrittenCpuMs.values(), ...debits.map((each) => each.cpuMs ?? 0)];
    const mayWaitMs = Date.now() - account.writtenAtRealMs > MAX_UNWRITTEN_FOR_MS ? 0 : MAX_UNWRITTEN_CPU_MS;
    const mayWait =
      cpuMs.reduce((sum, each) => sum + each, 0) <= mayWaitMs || (debits.length === 0 && !this.#hasNotedToday(account));
    if (!debits.some(usesAllowance) && mayWait) {
      const landed = () => {
        for (const { workflow, cpuMs = 0 } of debits) this.noteCpu(scope, workflow, cpuMs);
      };
      return { denied: new Set(), landed, refused: () => undefined };
    }
    for (;;) {
      // Opening the day afterwards would leave the book to grow old, and more writes would be refused.
      const [book] = await Promise.all([usableBook(account) ?? this.#fetch(scope, account), this.#days.open(scope)]);
      const place = placeFor(book, debits, account.block, this.#clock.nowMs());
      if (place !== "close") return this.#postAt(place, scope, account, book, debits);
      const closed = await this.#rows.closeSomeBlocks(scope, book);
      account.writes++;
      account.isOutdated = closed === undefined;
      if (closed) account.known = { book: closed, atRealMs: account.known?.atRealMs ?? 0 };
      else await sleep(Math.random() * MAX_CLOSING_PAUSE_MS);
    }
  }

  async #postAt(place: number | "main", scope: ScopeId, account: Account, book: Book, debits: readonly Debit[]) {
    const day = await this.#days.open(scope);
    const nowMs = this.#clock.nowMs();
    const { value: main } = book.main;
    const earlierCpu = new Map(account.unwrittenCpuMs);
    const denied = new Set<Debit>();
    let ledger = withCpu(place === "main" ? main : spentIn(book, place), earlierCpu, nowMs);
    for (const debit of debits) {
      const next = charged(ledger, debit, nowMs);
      const exceeds = ALLOWANCE_NAMES.some(
        (name) => debit.amounts?.[name] && DAY.used(next[name], nowMs) + reservedOf(main, name) > debit.limits[name],
      );
      if (place === "main" && exceeds) denied.add(debit);
      else ledger = next;
    }
    const cpuCharges = [...earlierCpu].map(([workflow, cpuMs]) => ({ workflow, cpuMs }));
    ledger = billed(ledger, [...cpuCharges, ...debits.filter((debit) => !denied.has(debit))], day, nowMs);

    const reserves = place === "main" && account.isContended && debits.length > 0;
    const reservation = main.reservation ?? (reserves ? reserve(ledger, lowestLimits(debits), nowMs) : undefined);
    const [nextMain, nextBlock] = [
      { ...ledger, round: main.round, reservation },
      { round: main.round, ledger },
    ];
    return {
      denied,
      write: await (place === "main"
        ? this.#rows.writeMain(scope, book, nextMain)
        : this.#rows.writeBlock(scope, book, place, nextBlock)),
      landed: (etag: string | undefined) => {
        const { book: latest = book, atRealMs = 0 } = account.known ?? {};
        const written =
          place === "main"
            ? { ...book, main: { value: nextMain, etag } }
            : { ...latest, blocks: new Map(latest.blocks).set(place, { value: nextBlock, etag }) };
        // With no blocks, the main row is the whole ledger, so having written it is as good as a fresh read.
        account.known = { book: written, atRealMs: main.reservation ? atRealMs : Date.now() };
        // Blocks keep their rows after they are closed, and this process has not read those.
        account.isOutdated = reservation !== main.reservation;
        account.isContended = false;
        account.block = place === "main" ? undefined : place;
        account.writes++;
        account.writtenAtRealMs = Date.now();
        for (const [workflow, cpuMs] of earlierCpu) addCpu(account, workflow, -cpuMs);
        for (const debit of debits) if (!denied.has(debit)) measure("weir.cpu", debit.cpuMs ?? 0, { scope });
      },
      refused: () => {
        account.isOutdated = true;
        account.isContended = place === "main" && Date.now() - (account.known?.atRealMs ?? 0) < CACHE_MS;
        account.block = undefined;
      },
    } satisfies Posting;
  }

  async #fetch(scope: ScopeId, account: Account): Promise<Book> {
    const [atRealMs, writes] = [Date.now(), account.writes];
    const book = await this.#rows.read(scope, account.known?.book);
    const { known, block } = account;
    if (known === undefined || account.writes === writes) {
      account.known = { book, atRealMs };
      account.isOutdated = false;
    } else if (block !== undefined) {
      // This process debited its block during the read, so its own copy of that block is the newer.
      const own = known.book.blocks.get(block);
      const isSameRound = own !== undefined && own.value.round >= (book.blocks.get(block)?.value.round ?? 0);
      const blocks = isSameRound ? new Map(book.blocks).set(block, own) : book.blocks;
      account.known = { book: { ...book, blocks }, atRealMs };
    }
    return book;
  }
}
