import { LRUCache } from "lru-cache";
import { atMost } from "../../../base/at-most.ts";
import { allEnded } from "../../../base/promises.ts";
import type { TreeLimit, TreeUse } from "../../../quota/tree.ts";
import type { Clock } from "../../clock.ts";
import type { ScopeId } from "../../store.ts";
import type { Debit } from "../book.ts";
import { Keeper } from "./keeper.ts";
import { type Payment, Purse } from "./purse.ts";
import type { TreeRows } from "./rows.ts";

/** The trees' part in one transaction. */
export interface Cover {
  /** The debits that some tree has no room for. */
  denied: Set<Debit>;
  /** For those of the other debits that go ahead. */
  pay(debits: readonly Debit[]): Promise<Payment[]>;
}

const requestsOf = ({ amounts }: Debit) => amounts?.requests ?? 0;
const sumOf = (debits: readonly Debit[]) => debits.reduce((sum, debit) => sum + requestsOf(debit), 0);
const refundsOf = (debits: readonly Debit[]) => debits.flatMap(({ refundedAtMs = [] }) => refundedAtMs);

/** The tree limits that the debit counts against. */
const treesOf = (debit: Debit) => (requestsOf(debit) > 0 || debit.refundedAtMs?.length ? (debit.trees ?? []) : []);

const under = (root: ScopeId, debits: readonly Debit[]) =>
  debits.filter((debit) => treesOf(debit).some((tree) => tree.root === root));

/** The limits on whole trees of scopes. A scope that is under none causes no storage call here. */
export class Trees {
  readonly #rows: TreeRows;
  readonly #clock: Clock;
  readonly #keepers: LRUCache<ScopeId, Keeper>;
  readonly #purses = new LRUCache<string, Purse>(atMost(10_000));

  constructor(rows: TreeRows, clock: Clock) {
    this.#rows = rows;
    this.#clock = clock;
    this.#keepers = new LRUCache({ ...atMost(2000), memoMethod: (root) => new Keeper(root, rows, clock) });
  }

  readFresh(limits: readonly TreeLimit<ScopeId>[]): Promise<TreeUse[]> {
    return Promise.all(limits.map(async (tree) => ({ ...tree, used: await this.#keepers.memo(tree.root).readUsed() })));
  }

  /** For a warning. It must follow a debit of this process in that tree. */
  hasUsed(root: ScopeId, amount: number): Promise<boolean> {
    return this.#keepers.memo(root).hasUsed(amount);
  }

  /** Comes before a deleted scope's rows are removed, so that its trees count exactly what it spent. */
  async withdraw(scope: ScopeId): Promise<void> {
    for (const root of await this.#rows.rootsOf(scope)) await this.#keepers.memo(root).withdraw(scope);
  }

  /** Gets grants for these debits from every tree that the scope is in. */
  async cover(scope: ScopeId, debits: readonly Debit[]): Promise<Cover> {
    const trees = debits.flatMap(treesOf);
    const denied = new Set<Debit>();
    const fill = async (root: ScopeId) => {
      const [keeper, purse, own] = [this.#keepers.memo(root), this.#purse(root, scope), under(root, debits)];
      const limit = Math.min(...trees.filter((tree) => tree.root === root).map((tree) => tree.limit));
      let left = await purse.fill(keeper, { limit, needed: sumOf(own), hasRefunds: refundsOf(own).length > 0 });
      for (const debit of own) {
        if (requestsOf(debit) > left) denied.add(debit);
        else left -= requestsOf(debit);
      }
      return { root, keeper, purse };
    };
    const filling = [...new Set(trees.map(({ root }) => root))].map(fill);
    // A purse serves one transaction at a time, so none may still be filling when a failure is thrown.
    await allEnded(filling);
    const filled = await Promise.all(filling);
    const pay = (going: readonly Debit[]) =>
      filled.flatMap(({ root, keeper, purse }) => {
        const own = under(root, going);
        return own.length > 0 ? purse.pay(keeper, sumOf(own), refundsOf(own)) : [];
      });
    return { denied, pay: (going) => Promise.all(pay(going)) };
  }

  #purse(root: ScopeId, scope: ScopeId): Purse {
    const key = `${root} ${scope}`;
    const purse = this.#purses.get(key) ?? new Purse(root, scope, this.#rows, this.#clock);
    this.#purses.set(key, purse);
    return purse;
  }
}
