// Who acts for whom at one moment. Nothing of this is copied into open work, so a change covers all of it at once.
import type { RowStore } from "../../storage/row-store.ts";
import type { ScopeId } from "../../storage/store.ts";
import { type Delegation, delegationsRow } from "./rows.ts";

export class Delegates {
  readonly #next: ReadonlyMap<string, string>;

  constructor(delegations: readonly Delegation[], nowMs: number) {
    const running = delegations.filter(
      ({ fromMs = nowMs, untilMs }) => fromMs <= nowMs && nowMs < (untilMs ?? Infinity),
    );
    this.#next = new Map(running.map(({ user, to }) => [user, to]));
  }

  /** The person at the end of this user's chain of delegations, or the user if there is none. */
  of(user: string): string {
    const next = this.#next.get(user);
    return next === undefined ? user : this.of(next);
  }

  /** The others in whose place this person acts. */
  servedBy(person: string): string[] {
    return [...this.#next.keys()].filter((user) => this.of(user) === person);
  }
}

export async function readDelegates(rows: RowStore, scope: ScopeId, nowMs: number): Promise<Delegates> {
  return new Delegates((await rows.readShared(scope, delegationsRow, ""))?.value ?? [], nowMs);
}
