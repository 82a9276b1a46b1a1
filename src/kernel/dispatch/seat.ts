import type { FairSlots, Release, Shares } from "../../quota/fair-slots.ts";
import type { ScopeId } from "../../storage/store.ts";

/**
 * The queue invocations that may wait for a slot. The Functions host stops polling once 512 are open, and one tenant's
 * running instances can hold 400 of those.
 */
export const SEATS: Shares = { total: 256, perTenant: 96, kept: 64 };

/** One invocation's place among those that wait. The scopes of its message share it. */
export class Seat {
  readonly #seats: FairSlots;
  readonly #waiting = new Set<ScopeId>();
  #release?: Release;

  constructor(seats: FairSlots) {
    this.#seats = seats;
  }

  /** False if there is no place, and the scope must not wait. */
  take(scope: ScopeId): boolean {
    this.#release ??= this.#seats.tryAcquire(scope);
    if (this.#release) this.#waiting.add(scope);
    return this.#release !== undefined;
  }

  leave(scope: ScopeId): void {
    this.#waiting.delete(scope);
    if (this.#waiting.size > 0) return;
    this.#release?.();
    this.#release = undefined;
  }
}
