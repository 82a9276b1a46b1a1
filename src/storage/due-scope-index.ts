import { LRUCache } from "lru-cache";
import { atMost } from "../base/at-most.ts";
import { Batcher } from "../base/batcher.ts";
import { isoTime } from "../base/time.ts";
import { MINUTE_MS } from "../quota/window.ts";
import type { Accounts } from "./accounts/accounts.ts";
import type { Clock } from "./clock.ts";
import { keysUnder } from "./rows.ts";
import { FORMAT, MAX_TRANSACTION_WRITES, type Row, type ScopeId, type Store, scopeId } from "./store.ts";

/** Longer than a commit may take, with room for clocks that differ. */
const GRACE_MS = 2 * MINUTE_MS;
/** One write of a mark serves the commits that begin this soon after it. */
const SHARED_MS = 20_000;
/** A commit that ends later than this after its mark was written writes the mark again. */
const GOOD_MS = 40_000;
/** The same, with room for clocks that differ. */
const AT_REST_MS = GOOD_MS + 5000;
const BATCHES = { most: MAX_TRANSACTION_WRITES, lingerMs: 100, isEager: true };
export const MARKS_PER_PAGE = 1000;

export interface Mark {
  scope: ScopeId;
  minuteMs: number;
  /** Formats 1 to 5 did not say. */
  writtenAtMs?: number;
}

export type ListedMark = Mark & { etag: string };

const keyOf = ({ scope, minuteMs }: Mark) => `${isoTime(minuteMs)}|${scope}`;

/** Whether a listing that begins at this time shows all the due rows that this write of the mark stands for. */
export const isAtRest = ({ writtenAtMs }: Mark, nowMs: number) =>
  writtenAtMs !== undefined && writtenAtMs + AT_REST_MS < nowMs;

/** A key may stand only once in a transaction, so the later of two writes is kept. */
const writerFor = (account: Store) =>
  new Batcher(BATCHES, (rows: Row[]) =>
    account.transact(
      "$agenda",
      [...new Map(rows.map((row) => [row.key, row])).values()].map((row) => ({ kind: "put", row })),
    ),
  );

/**
 * One mark for each scope and minute in which it has something due, so that the sweep never looks at an idle scope.
 * Each account holds the marks of its own tenants.
 */
export class DueScopeIndex {
  readonly #accounts: Pick<Accounts, "storeOf">;
  readonly #clock: Clock;
  readonly #written = new LRUCache<string, { atMs: number; landed: Promise<unknown> }>(atMost(10_000));
  readonly #writers = new Map<Store, ReturnType<typeof writerFor>>();

  constructor(accounts: Pick<Accounts, "storeOf">, clock: Clock) {
    this.#accounts = accounts;
    this.#clock = clock;
  }

  /** Comes before the commit that writes the due row: a mark too many is harmless, one too few loses a wake-up. */
  async mark(scope: ScopeId, dueAtMs: number): Promise<Required<Mark>> {
    const nowMs = this.#clock.nowMs();
    const atMs = Math.max(dueAtMs, nowMs);
    const mark = { scope, minuteMs: atMs - (atMs % MINUTE_MS) };
    const key = keyOf(mark);
    const earlier = this.#written.get(key);
    const written =
      earlier && nowMs - earlier.atMs < SHARED_MS ? earlier : { atMs: nowMs, landed: this.#write(scope, key, nowMs) };
    this.#written.set(key, written);
    await written.landed.catch((error: unknown) => {
      this.#written.delete(key);
      throw error;
    });
    return { ...mark, writtenAtMs: written.atMs };
  }

  /** Comes after the commit. If that landed late, a sweep may have finished with the mark, or have dropped it. */
  async confirm({ scope, minuteMs, writtenAtMs }: Required<Mark>): Promise<void> {
    if (this.#clock.nowMs() > writtenAtMs + GOOD_MS) await this.mark(scope, minuteMs);
  }

  /** One page of the marks up to a time, oldest first. */
  async list(account: Store, untilMs: number, after?: Mark): Promise<ListedMark[]> {
    const { before } = keysUnder(isoTime(untilMs));
    const rows = await account.list("$agenda", { after: after ? keyOf(after) : "", before, limit: MARKS_PER_PAGE });
    return rows.map(({ key, body, etag }) => {
      const [minute = "", scope] = key.split("|");
      const writtenAtMs = Number(Buffer.from(body).toString()) || undefined;
      return { scope: scopeId.parse(scope), minuteMs: Date.parse(minute), writtenAtMs, etag };
    });
  }

  /**
   * No commit still under way can add a due row to a minute that ended by this time. Ask this before listing a scope's
   * due rows: if the list then shows none in such a minute, its mark can be dropped.
   */
  settledUntilMs(): number {
    return this.#clock.steadyForMs() > GRACE_MS ? this.#clock.nowMs() - GRACE_MS : 0;
  }

  /** At most a transaction's worth. If another sweep has dropped one of them, the rest stay for the next sweep. */
  async drop(account: Store, marks: readonly Mark[]): Promise<void> {
    await account.transact(
      "$agenda",
      marks.map((mark) => ({ kind: "delete", key: keyOf(mark) })),
    );
  }

  async #write(scope: ScopeId, key: string, nowMs: number): Promise<void> {
    const account = await this.#accounts.storeOf(scope);
    const writer = this.#writers.get(account) ?? writerFor(account);
    this.#writers.set(account, writer);
    await writer.add({ key, format: FORMAT, body: Buffer.from(String(nowMs)) });
  }
}
