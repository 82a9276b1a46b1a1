import { performance } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { KeyedLock } from "../../base/promises.ts";
import { FairSlots, type Release, tenantOf } from "../../quota/fair-slots.ts";
import { Sightings } from "../../quota/sightings.ts";

const STEPS_WHEN_CROWDED = 3;
const PRESENT_FOR_MS = 2000;
const BUSY_SHARE = 0.4;
const SAMPLE_MS = 200;

/** A tenant that runs more instances than this in a worker has a backlog there. One with no more is quiet. */
const QUIET_INSTANCES = 3;
/** How long heavy work is paced after a quiet tenant's run or step has begun or ended. */
const HUSH_MS = 30;
/** The same while that step goes on. It may wait for storage that does not answer. */
const LONGEST_HUSH_MS = 200;
/** While it is paced, a step is followed by this much rest, which is about ten times what it takes of the thread. */
const STEP_REST_MS = 20;
/** Rests are taken together once they add up to this, so that steps can still share a transaction. */
const SHORTEST_REST_MS = 50;

/** Whether this process's thread has been busy of late. */
function threadGauge(): () => boolean {
  let since = performance.eventLoopUtilization();
  let isBusy = false;
  return () => {
    const { active, idle, utilization } = performance.eventLoopUtilization(since);
    if (active + idle > SAMPLE_MS) [since, isBusy] = [performance.eventLoopUtilization(), utilization > BUSY_SHARE];
    return isBusy;
  };
}

/**
 * All tenants share a worker's one thread, and each `await` of a request resumes behind every step that is under way.
 * So heavy work gives way to other tenants, and a tenant that has the worker to itself is never held back.
 */
export class BacklogThrottle {
  readonly #slots = new FairSlots({ perTenant: STEPS_WHEN_CROWDED });
  readonly #isBusy: () => boolean;
  readonly #present = new Sightings();
  readonly #quiet = new Sightings();
  readonly #running = new Map<string, number>();
  /** The quiet tenants' steps that are under way. */
  readonly #quietSteps = new Set<{ tenant: string }>();
  readonly #lines = new KeyedLock();
  /** By tenant, when the rest that it owes would be over. */
  readonly #restedAtMs = new LRUCache<string, number>({ max: 1000 });

  constructor(isBusy = threadGauge()) {
    this.#isBusy = isBusy;
  }

  /** Call it as an instance begins to run, and what it gives when that ends. */
  enter(scope: string): Release {
    const tenant = tenantOf(scope);
    const count = (change: number) => {
      const running = (this.#running.get(tenant) ?? 0) + change;
      if (running === 0) this.#running.delete(tenant);
      else this.#running.set(tenant, running);
      this.#present.note(tenant);
      if (!this.#hasBacklog(tenant)) this.#quiet.note(tenant);
    };
    count(1);
    return () => count(-1);
  }

  /** Call it as any step begins, and what it gives when that ends. */
  beginStep(scope: string): Release {
    const tenant = tenantOf(scope);
    if (this.#hasBacklog(tenant)) return () => undefined;
    const step = { tenant };
    this.#quietSteps.add(step);
    this.#quiet.note(tenant);
    return () => {
      this.#quietSteps.delete(step);
      this.#quiet.note(tenant);
    };
  }

  /** A backlog's steps are paced. While the thread is busy and another tenant is present, only a few run at a time. */
  async giveWay<T>(scope: string, step: () => Promise<T>): Promise<T> {
    const tenant = tenantOf(scope);
    if (this.#present.msSinceOtherThan(tenant) > PRESENT_FOR_MS) return step();
    if (this.#hasBacklog(tenant)) await this.pace(scope, STEP_REST_MS);
    return this.#isBusy() ? this.#slots.acquire(scope).then((release) => step().finally(release)) : step();
  }

  /** Call it before a piece of heavy work. While a quiet tenant is at work, each piece costs its tenant `restMs`. */
  async pace(scope: string, restMs: number): Promise<void> {
    const tenant = tenantOf(scope);
    const isStepping = () => [...this.#quietSteps].some((step) => step.tenant !== tenant);
    const hushMs = () => (isStepping() ? LONGEST_HUSH_MS : HUSH_MS) - this.#quiet.msSinceOtherThan(tenant);
    const owedMs = () => Math.max(0, (this.#restedAtMs.get(tenant) ?? 0) - Date.now());
    if (hushMs() <= 0) return;
    await this.#lines.run(tenant, async () => {
      if (owedMs() >= SHORTEST_REST_MS)
        while (owedMs() > 0 && hushMs() > 0) await sleep(Math.ceil(Math.min(owedMs(), hushMs(), HUSH_MS)));
      if (hushMs() > 0) this.#restedAtMs.set(tenant, Date.now() + owedMs() + restMs);
    });
  }

  #hasBacklog(tenant: string): boolean {
    return (this.#running.get(tenant) ?? 0) > QUIET_INSTANCES;
  }
}
