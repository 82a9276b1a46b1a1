import { LRUCache } from "lru-cache";
import { atMost } from "../base/at-most.ts";
import { isoTime } from "../base/time.ts";
import { MINUTE_MS } from "../quota/window.ts";
import type { Accounts } from "./accounts/accounts.ts";
import type { Clock } from "./clock.ts";
import { keysUnder } from "./rows.ts";
import { FORMAT, type ScopeId, type Store, scopeId } from "./store.ts";

/** Longer than a commit may take, with room for clocks that differ. */
const GRACE_MS = 2 * MINUTE_MS;
const PAGE_ROWS = 1000;

export interface Mark {
  scope: ScopeId;
  minuteMs: number;
}

const keyOf = ({ scope, minuteMs }: Mark) => `${isoTime(minuteMs)}|${scope}`;

/**
 * One mark for each scope and minute in which it has something due, so that the sweep never looks at an idle scope.
 * Each account holds the marks of its own tenants.
 */
export class DueScopeIndex {
  readonly #accounts: Pick<Accounts, "storeOf">;
  readonly #clock: Clock;
  readonly #written = new LRUCache<string, Promise<unknown>>(atMost(10_000));

  constructor(accounts: Pick<Accounts, "storeOf">, clock: Clock) {
    this.#accounts = accounts;
    this.#clock = clock;
  }

  /** Comes before the commit that writes the due row: a mark too many is harmless, one too few loses a wake-up. */
  async mark(scope: ScopeId, dueAtMs: number): Promise<Mark> {
    const atMs = Math.max(dueAtMs, this.#clock.nowMs());
    const mark = { scope, minuteMs: atMs - (atMs % MINUTE_MS) };
    const key = keyOf(mark);
    const row = { key, format: FORMAT, body: new Uint8Array() };
    const written =
      this.#written.get(key) ??
      this.#accounts.storeOf(scope).then((account) => account.transact("$agenda", [{ kind: "put", row }]));
    this.#written.set(key, written);
    await written.catch((error: unknown) => {
      this.#written.delete(key);
      throw error;
    });
    return mark;
  }

  /** Comes after the commit. If that landed late, a sweep may have seen nothing due and dropped the mark. */
  async confirm({ scope, minuteMs }: Mark): Promise<void> {
    const nowMs = this.#clock.nowMs();
    if (nowMs > minuteMs + MINUTE_MS + GRACE_MS / 2) await this.mark(scope, nowMs);
  }

  async *upTo(account: Store, untilMs: number): AsyncGenerator<Mark[]> {
    const { before } = keysUnder(isoTime(untilMs));
    for (let after = ""; ; ) {
      const rows = await account.list("$agenda", { after, before, limit: PAGE_ROWS });
      yield rows.map(({ key }) => {
        const [minute = "", scope] = key.split("|");
        return { scope: scopeId.parse(scope), minuteMs: Date.parse(minute) };
      });
      const last = rows[PAGE_ROWS - 1];
      if (last === undefined) return;
      after = last.key;
    }
  }

  /**
   * No commit still under way can add a due row to a minute that ended by this time. Ask this before listing a scope's
   * due rows: if the list then shows none in such a minute, its mark can be dropped.
   */
  settledUntilMs(): number {
    return this.#clock.steadyForMs() > GRACE_MS ? this.#clock.nowMs() - GRACE_MS : 0;
  }

  async drop(account: Store, mark: Mark): Promise<void> {
    await account.transact("$agenda", [{ kind: "delete", key: keyOf(mark) }]);
  }
}
