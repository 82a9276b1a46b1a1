// Who acts for whom at one moment. Nothing of this is copied into open work, so a change covers all of it at once.
import type { RowStore } from "../../storage/row-store.ts";
import type { ScopeId } from "../../storage/store.ts";
import { isRunning } from "./periods.ts";
import { type Delegation, delegationsRow } from "./rows.ts";

export class Delegates {
  readonly #next: ReadonlyMap<string, string>;
  /** The ends of the chains followed so far, so that each link is followed once. Null for a chain that has no end. */
  readonly #ends = new Map<string, string | null>();

  constructor(delegations: readonly Delegation[], nowMs: number) {
    this.#next = new Map(delegations.filter((each) => isRunning(each, nowMs)).map(({ user, to }) => [user, to]));
  }

  /**
   * The person at the end of this user's chain of delegations, or the user if there is none. Cycles are refused, but a
   * worker whose clock is behind could see one for a moment. Everyone on it then keeps their own work.
   */
  of(user: string): string {
    const followed: string[] = [];
    let person = user;
    for (let to = this.#next.get(person); to !== undefined && !this.#ends.has(person); to = this.#next.get(person)) {
      followed.push(person);
      this.#ends.set(person, null);
      person = to;
    }
    const end = this.#next.has(person) ? (this.#ends.get(person) ?? null) : person;
    for (const each of followed) this.#ends.set(each, end);
    return end ?? user;
  }

  /** The others in whose place this person acts. */
  servedBy(person: string): string[] {
    return [...this.#next.keys()].filter((user) => user !== person && this.of(user) === person);
  }
}

export async function readDelegates(rows: RowStore, scope: ScopeId, nowMs: number): Promise<Delegates> {
  return new Delegates((await rows.readShared(scope, delegationsRow, ""))?.value ?? [], nowMs);
}
