import { EventEmitter, once } from "node:events";
import type { Release } from "../../quota/fair-slots.ts";
import { FairSlots } from "../../quota/fair-slots.ts";
import type { Scope } from "../instance/scope.ts";
import type { BacklogThrottle } from "./backlog-throttle.ts";

/**
 * Each running instance may keep a queue invocation open, and the Functions host stops polling once `newBatchThreshold`
 * invocations are open. One tenant must not be able to reach that number.
 */
const MAX_PER_TENANT = 400;

/**
 * How many instances this worker drives at once. A scope gets its `maxActive`, and a tenant nine tenths of the whole.
 * A twentieth is kept for scopes that have nothing running here, one slot each, so that slow calls cannot shut them out.
 */
export class Capacity {
  readonly #shared: FairSlots;
  readonly #kept: FairSlots;
  readonly #throttle: Pick<BacklogThrottle, "enter">;
  readonly #active = new Map<string, number>();
  /** By the function that frees it, the scope that holds each slot. */
  readonly #holders = new Map<Release, string>();
  readonly #released = new EventEmitter().setMaxListeners(0);

  constructor(total: number, throttle: Pick<BacklogThrottle, "enter">) {
    const kept = Math.round(total / 20);
    const perTenant = Math.min(total - Math.floor(total / 10), MAX_PER_TENANT);
    this.#shared = new FairSlots({ total: total - kept, perTenant });
    this.#kept = new FairSlots({ total: kept, kept: Math.floor(kept / 2) });
    this.#throttle = throttle;
  }

  tryAcquire(scope: Scope): Release | undefined {
    const active = this.#activeIn(scope);
    if (active >= scope.limits.maxActive) return undefined;
    const release = this.#shared.tryAcquire(scope.id) ?? (active === 0 ? this.#kept.tryAcquire(scope.id) : undefined);
    return release && this.#counted(scope, release);
  }

  /** Waits for a slot, but gives undefined once the signal fires or if another took the slot first. */
  async acquire(scope: Scope, signal: AbortSignal): Promise<Release | undefined> {
    const ready = this.tryAcquire(scope);
    if (ready) return ready;
    if (this.#activeIn(scope) >= scope.limits.maxActive) {
      await once(this.#released, `in ${scope.id}`, { signal }).catch((error: unknown) => {
        if (!signal.aborted) throw error;
      });
      return this.tryAcquire(scope);
    }
    const release = await this.#shared.acquire(scope.id, signal);
    if (release && this.#activeIn(scope) < scope.limits.maxActive) return this.#counted(scope, release);
    release?.();
    return undefined;
  }

  /**
   * Frees the worker's slots that these scopes hold, for others to use. A driver with an answer in hand waits minutes
   * for its storage account to come back, and does no work meanwhile. It still counts for its scope's `maxActive`.
   */
  setAside(isAffected: (scope: string) => boolean): void {
    for (const [release, scope] of this.#holders) if (isAffected(scope)) this.#free(release);
  }

  #free(release: Release): void {
    if (this.#holders.delete(release)) release();
  }

  #activeIn({ id }: Scope): number {
    return this.#active.get(id) ?? 0;
  }

  #counted(scope: Scope, release: Release): Release {
    this.#count(scope, 1);
    const leave = this.#throttle.enter(scope.id);
    this.#holders.set(release, scope.id);
    return () => {
      this.#free(release);
      this.#count(scope, -1);
      leave();
      this.#released.emit(`in ${scope.id}`);
    };
  }

  #count(scope: Scope, change: number): void {
    const active = this.#activeIn(scope) + change;
    if (active === 0) this.#active.delete(scope.id);
    else this.#active.set(scope.id, active);
  }
}
