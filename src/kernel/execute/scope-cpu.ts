// The scope's limit of CPU per minute, which holds work back without suspending anything.
import { FairSlots } from "../../quota/fair-slots.ts";
import type { ScopeLedger } from "../../quota/ledger.ts";
import { MINUTE } from "../../quota/window.ts";
import type { SandboxPool } from "../../sandbox/pool.ts";
import type { Job, ReportOf } from "../../sandbox/protocol.ts";
import type { Storage } from "../../storage/storage.ts";
import type { Scope } from "../instance/scope.ts";

/** When the scope may use CPU again, if it may not now. */
export function cpuThrottledUntilMs({ cpu }: ScopeLedger, { limits }: Scope, nowMs: number): number | undefined {
  const roomAtMs = MINUTE.roomAtMs(cpu, limits.scopeCpuMsPerMinute, nowMs);
  return roomAtMs === nowMs ? undefined : roomAtMs;
}

export interface Throttled {
  retryAfterMs: number;
}

interface Needs extends Pick<Storage, "ledgers" | "clock"> {
  sandboxes: SandboxPool;
}

/** Runs tenant code that belongs to no instance, such as event filters, and charges it to the scope. */
export class MeteredJobs {
  readonly #needs: Needs;
  readonly #name: string;
  readonly #slots: FairSlots;

  /** `name` stands in the usage in place of a workflow's. `atOnce` bounds how far a tenant can overshoot its limit. */
  constructor(needs: Needs, { name, atOnce }: { name: string; atOnce: number }) {
    this.#needs = needs;
    this.#name = name;
    this.#slots = new FairSlots({ perTenant: atOnce });
  }

  charge({ id }: Scope, cpuMs: number): void {
    this.#needs.ledgers.noteCpu(id, this.#name, cpuMs);
  }

  /** Undefined if the job took more than the limit of one step. */
  async run<J extends Job>(
    scope: Scope,
    job: J,
    loadText?: (hash: string) => Promise<string>,
  ): Promise<ReportOf<J> | undefined> {
    const { stepCpuMs } = scope.limits;
    const outcome = await this.#needs.sandboxes.run(scope.id, job, stepCpuMs, loadText);
    this.charge(scope, "cpuMs" in outcome ? outcome.cpuMs : stepCpuMs);
    return outcome.kind === "done" ? outcome.report : undefined;
  }

  /**
   * Runs `work`, unless the scope is over its CPU limit and jobs of this kind have used more than `heavyMs` in one
   * clock hour of the last day. Light users are let through because a scope that runaway instances have throttled must
   * still be able to publish a mended version, and to take its events in order.
   */
  async admit<T>(scope: Scope, heavyMs: number, work: () => Promise<T>): Promise<T | Throttled> {
    const { ledgers, clock } = this.#needs;
    const release = await this.#slots.acquire(scope.id);
    try {
      const ledger = await ledgers.read(scope.id);
      const nowMs = clock.nowMs();
      const untilMs = cpuThrottledUntilMs(ledger, scope, nowMs);
      if (untilMs && ledger.hours.some(({ workflow, cpuMs }) => workflow === this.#name && cpuMs > heavyMs))
        return { retryAfterMs: untilMs - nowMs };
      return await work();
    } finally {
      release();
    }
  }
}
