/** The top-level scope. A worker is shared out by tenant, so that making child scopes wins a tenant no larger share. */
export function tenantOf(scope: string): string {
  return scope.split(".", 1)[0] ?? scope;
}

export type Release = () => void;

interface Waiter {
  amount: number;
  serve(release: Release): void;
}

export interface Shares {
  total?: number;
  perTenant?: number;
  /** The last so many go only to tenants that hold little, so that a few busy or stuck tenants cannot take them all. */
  kept?: number;
  /**
   * If nothing has been given back for this long, a tenant that holds nothing is served beyond the total. Once it is
   * done, the next such tenant follows at once.
   */
  stuckMs?: number;
}

/** A tenant holds little if this many times as much is free. */
const LITTLE = 8;

/**
 * Something of which a worker has a fixed amount, such as slots or bytes. It is handed to waiting tenants in rotation,
 * and within a tenant to its scopes in rotation. The last amount that is taken may reach past a limit, so that small
 * amounts cannot starve a large one.
 */
export class FairSlots {
  readonly #perTenant: number;
  readonly #kept: number;
  readonly #stuckMs?: number;
  readonly #held = new Map<string, number>();
  /** Maps keep insertion order, so moving an entry to the end makes it the last to be served. */
  readonly #waiting = new Map<string, Map<string, Waiter[]>>();
  #free: number;
  #stuckTimer?: NodeJS.Timeout;
  /** What would be free if only the stuck amounts were held. It is 1 while the pool is not stuck. */
  #stuckAt = 1;
  #timesStuck = 0;

  constructor({ total = Number.POSITIVE_INFINITY, perTenant = total, kept = 0, stuckMs }: Shares) {
    this.#free = total;
    this.#perTenant = perTenant;
    this.#kept = kept;
    this.#stuckMs = stuckMs;
  }

  tryAcquire(scope: string, amount = 1): Release | undefined {
    const tenant = tenantOf(scope);
    return this.#hasRoom(tenant) ? this.#take(tenant, amount) : undefined;
  }

  /** For what is in hand already, and so cannot wait. */
  takeAnyway(scope: string, amount: number): Release {
    return this.#take(tenantOf(scope), amount);
  }

  /** With a signal, it gives undefined if that fires first. */
  acquire(scope: string, signal?: undefined, amount?: number): Promise<Release>;
  acquire(scope: string, signal: AbortSignal, amount?: number): Promise<Release | undefined>;
  acquire(scope: string, signal?: AbortSignal, amount = 1): Promise<Release | undefined> {
    return new Promise((resolve) => {
      if (signal?.aborted) return resolve(undefined);
      const tenant = tenantOf(scope);
      if (this.#hasRoom(tenant)) return resolve(this.#take(tenant, amount));
      const scopes = this.#waiting.get(tenant) ?? new Map<string, Waiter[]>();
      const waiters = scopes.get(scope) ?? [];
      const leave = () => {
        waiters.splice(waiters.indexOf(waiter), 1);
        if (waiters.length === 0) scopes.delete(scope);
        if (scopes.size === 0) this.#waiting.delete(tenant);
        resolve(undefined);
      };
      const serve = (release: Release) => {
        signal?.removeEventListener("abort", leave);
        resolve(release);
      };
      const waiter = { amount, serve };
      signal?.addEventListener("abort", leave);
      waiters.push(waiter);
      this.#waiting.set(tenant, scopes.set(scope, waiters));
      this.#watchForStuck();
    });
  }

  #hasRoom(tenant: string): boolean {
    const held = this.#held.get(tenant) ?? 0;
    if (held === 0 && this.#free >= this.#stuckAt) return true;
    return held < this.#perTenant && this.#free > Math.min(this.#kept, held * LITTLE);
  }

  #take(tenant: string, amount: number): Release {
    this.#count(tenant, amount);
    const timesStuck = this.#timesStuck;
    return () => {
      this.#count(tenant, -amount);
      clearTimeout(this.#stuckTimer);
      this.#stuckTimer = undefined;
      // A stuck amount that comes back is not lent again, or the pool would stay too large while tenants wait.
      if (timesStuck < this.#timesStuck) this.#stuckAt += amount;
      this.#stuckAt = Math.min(Math.max(this.#stuckAt, this.#free), 1);
      for (const waiting of this.#waiting.keys()) {
        if (this.#free < this.#stuckAt) break;
        if (this.#hasRoom(waiting)) this.#serve(waiting);
      }
      this.#watchForStuck();
    };
  }

  #count(tenant: string, change: number): void {
    const held = (this.#held.get(tenant) ?? 0) + change;
    this.#free -= change;
    if (held === 0) this.#held.delete(tenant);
    else this.#held.set(tenant, held);
  }

  #serve(tenant: string): void {
    const scopes = this.#waiting.get(tenant);
    const [[scope, waiters] = []] = scopes ?? [];
    const waiter = waiters?.shift();
    if (!scopes || scope === undefined || !waiters || !waiter) return;
    waiter.serve(this.#take(tenant, waiter.amount));
    scopes.delete(scope);
    if (waiters.length > 0) scopes.set(scope, waiters);
    this.#waiting.delete(tenant);
    if (scopes.size > 0) this.#waiting.set(tenant, scopes);
  }

  #watchForStuck(): void {
    if (this.#stuckMs === undefined || this.#free > 0 || this.#waiting.size === 0) return;
    this.#stuckTimer ??= setTimeout(() => {
      this.#stuckTimer = undefined;
      const shutOut = [...this.#waiting.keys()].find((tenant) => !this.#held.has(tenant));
      if (shutOut === undefined) return;
      this.#stuckAt = this.#free;
      this.#timesStuck++;
      this.#serve(shutOut);
      this.#watchForStuck();
    }, this.#stuckMs);
  }
}
