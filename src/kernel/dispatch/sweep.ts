import { LRUCache } from "lru-cache";
import { atMost } from "../../base/at-most.ts";
import { logProblem } from "../../base/log.ts";
import { allEnded, inLanes } from "../../base/promises.ts";
import { measure } from "../../base/telemetry.ts";
import { MINUTE_MS } from "../../quota/window.ts";
import type { Accounts } from "../../storage/accounts/accounts.ts";
import type { DueScopeIndex, Mark } from "../../storage/due-scope-index.ts";
import { FIRST_ACCOUNT } from "../../storage/names.ts";
import { Outage, type ScopeId, type Store } from "../../storage/store.ts";
import { HORIZON_MS } from "../../storage/wake-queue.ts";
import { isPassing } from "../execute/stepper.ts";
import type { ScopeSource } from "../instance/scope.ts";
import type { SignalNeeds } from "./backlog-signal.ts";
import { signalBacklog } from "./backlog-signal.ts";

const SCOPES_AT_ONCE = 16;
/**
 * If a scope has more due rows than one listing returns, the sweep cannot see when the others are due. It then sends
 * the scope a message at this interval until the next sweep.
 */
const CATCH_UP_STEP_MS = 5000;

interface Needs extends SignalNeeds {
  accounts: Pick<Accounts, "all">;
  dueScopes: DueScopeIndex;
  scopes: ScopeSource;
  batchSize: number;
}

/** Queues a message for each scope that has something due, or will have before the next sweep. It reads no idle scope. */
export class Sweeper {
  readonly #needs: Needs;
  /** Scopes whose last sweep failed. They go last, since their calls may each take until a timeout. */
  readonly #failing = new LRUCache<ScopeId, true>(atMost(10_000));

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /** Accounts are swept side by side, so that one which hangs makes no other's timers late. */
  async sweep(): Promise<void> {
    const { clock, accounts } = this.#needs;
    await clock.sync(0);
    const sweeps = [...accounts.all].map(([name, account]) =>
      this.#sweepAccount(account).catch((error: unknown) => {
        if (name === FIRST_ACCOUNT || !(error instanceof Outage)) throw error;
        logProblem("sweep-delayed", { account: name }, error.message);
        measure("weir.account_outages", 1, { account: name });
      }),
    );
    await allEnded(sweeps);
    measure("weir.sweeps", 1);
  }

  async #sweepAccount(account: Store): Promise<void> {
    const { clock, dueScopes } = this.#needs;
    const settledUntilMs = dueScopes.settledUntilMs();
    const sweepAll = (scopes: [ScopeId, Mark[]][]) =>
      inLanes(SCOPES_AT_ONCE, scopes, ([scope, marks]) => this.#sweepOrLog(account, scope, marks, settledUntilMs));
    const last = new Map<ScopeId, Mark[]>();
    for await (const page of dueScopes.upTo(account, clock.nowMs() + HORIZON_MS)) {
      const first = new Map<ScopeId, Mark[]>();
      for (const mark of page) {
        const marksByScope = this.#failing.has(mark.scope) ? last : first;
        marksByScope.set(mark.scope, [...(marksByScope.get(mark.scope) ?? []), mark]);
      }
      await sweepAll([...first]);
    }
    await sweepAll([...last]);
  }

  async #sweepOrLog(account: Store, scope: ScopeId, marks: Mark[], settledUntilMs: number): Promise<void> {
    try {
      await this.#sweepScope(account, scope, marks, settledUntilMs);
      this.#failing.delete(scope);
    } catch (error) {
      this.#failing.set(scope, true);
      if (isPassing(error)) logProblem("sweep-delayed", { scope }, error.message);
      else logProblem("sweep-failed", { scope }, error);
    }
  }

  async #sweepScope(account: Store, scope: ScopeId, marks: Mark[], settledUntilMs: number): Promise<void> {
    const { clock, dueRows, dueScopes, wakeQueue, scopes, batchSize } = this.#needs;
    const nowMs = clock.nowMs();
    const due = await dueRows.list(scope, nowMs + HORIZON_MS, batchSize);
    await Promise.all(due.map(({ atMs }) => wakeQueue.wake(scope, atMs)));
    const lastMs = due[batchSize - 1]?.atMs;
    if (lastMs !== undefined) {
      const fromMs = Math.ceil(Math.max(lastMs, nowMs) / CATCH_UP_STEP_MS) * CATCH_UP_STEP_MS;
      for (let atMs = fromMs; atMs <= nowMs + HORIZON_MS; atMs += CATCH_UP_STEP_MS) await wakeQueue.wake(scope, atMs);
      const backlogged = lastMs <= nowMs ? await scopes.get(scope) : undefined;
      if (backlogged) await signalBacklog(this.#needs, scope, backlogged.limits.maxActive);
    }
    const firstDueMs = due[0]?.atMs ?? Number.POSITIVE_INFINITY;
    const spent = marks.filter(({ minuteMs }) => minuteMs + MINUTE_MS <= Math.min(settledUntilMs, firstDueMs));
    for (const mark of spent) await dueScopes.drop(account, mark);
  }
}
