import { Batcher } from "../../base/batcher.ts";
import { logProblem } from "../../base/log.ts";
import { allEnded, inLanes } from "../../base/promises.ts";
import { measure } from "../../base/telemetry.ts";
import { MINUTE_MS } from "../../quota/window.ts";
import type { Accounts } from "../../storage/accounts/accounts.ts";
import { type DueScopeIndex, type ListedMark, MARKS_PER_PAGE, type Mark } from "../../storage/due-scope-index.ts";
import { FIRST_ACCOUNT } from "../../storage/names.ts";
import { MAX_TRANSACTION_WRITES, Outage, type ScopeId, type Store } from "../../storage/store.ts";
import { HORIZON_MS, type Post } from "../../storage/wake-queue.ts";
import { isPassing } from "../execute/stepper.ts";
import type { ScopeSource } from "../instance/scope.ts";
import type { SignalNeeds } from "./backlog-signal.ts";
import { signalBacklog } from "./backlog-signal.ts";
import { Looks, type MarkedScope } from "./looks.ts";
import { type Pace, Paces } from "./pace.ts";

/** More than the pace ever lets in at once, since some of them are pausing before another try. */
const SCOPES_IN_HAND = 40;
/** A sweep begins no scope after this, so that it ends before the next is due. That one carries on. */
const LONGEST_SWEEP_MS = 45_000;
const DROPS = { most: MAX_TRANSACTION_WRITES, lingerMs: 5000 };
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

/** One sweep of one account. */
interface Pass {
  pace: Pace;
  settledUntilMs: number;
  post: Post;
  drop(mark: Mark): Promise<void>;
}

/** Queues a message for each scope that has something due, or will have before the next sweep. It reads no idle scope. */
export class Sweeper {
  readonly #needs: Needs;
  readonly #looks: Looks;
  readonly #paces = new Paces();

  constructor(needs: Needs) {
    this.#needs = needs;
    this.#looks = new Looks(needs.clock);
  }

  /** Accounts are swept side by side, so that one which hangs makes no other's timers late. */
  async sweep(): Promise<void> {
    const { clock, accounts } = this.#needs;
    await this.#paces.of(clock).run("$directory", () => clock.sync(0));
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
    const { dueScopes, wakeQueue } = this.#needs;
    const endRealMs = Date.now() + LONGEST_SWEEP_MS;
    const [pace, settledUntilMs] = [this.#paces.of(account), dueScopes.settledUntilMs()];
    const messages = wakeQueue.gather();
    const drops = new Batcher(DROPS, (marks: Mark[]) => pace.run("$agenda", () => dueScopes.drop(account, marks)));
    const pass = { pace, settledUntilMs, post: messages.post, drop: (mark: Mark) => drops.add(mark) };
    const chosen = this.#looks.choose(await this.#markedScopes(account, pace), settledUntilMs);
    const endings: Promise<void>[] = [];
    await inLanes(SCOPES_IN_HAND, chosen, async (marked) => {
      if (Date.now() > endRealMs) return;
      // A lane waits only for the listing, because what follows waits for other scopes to fill its batch.
      await new Promise<void>((onListed) => endings.push(this.#sweepOrLog(pass, marked, onListed).finally(onListed)));
    });
    messages.flush();
    drops.flush();
    await allEnded(endings);
  }

  async #markedScopes(account: Store, pace: Pace): Promise<MarkedScope[]> {
    const { clock, dueScopes } = this.#needs;
    const untilMs = clock.nowMs() + HORIZON_MS;
    const byScope = new Map<ScopeId, ListedMark[]>();
    let last: Mark | undefined;
    do {
      const page = await pace.run("$agenda", () => dueScopes.list(account, untilMs, last), { isUrgent: true });
      for (const mark of page) byScope.get(mark.scope)?.push(mark) ?? byScope.set(mark.scope, [mark]);
      last = page[MARKS_PER_PAGE - 1];
    } while (last);
    return [...byScope];
  }

  async #sweepOrLog(pass: Pass, marked: MarkedScope, onListed: () => void): Promise<void> {
    const [scope] = marked;
    try {
      await this.#sweepScope(pass, marked, onListed);
    } catch (error) {
      this.#looks.noteFailure(scope);
      if (isPassing(error)) logProblem("sweep-delayed", { scope }, error.message);
      else logProblem("sweep-failed", { scope }, error);
    }
  }

  async #sweepScope({ pace, settledUntilMs, post, drop }: Pass, marked: MarkedScope, onListed: () => void) {
    const { clock, dueRows, wakeQueue, batchSize } = this.#needs;
    const [scope, marks] = marked;
    const remember = this.#looks.begin(marked);
    // The last marked minute may reach past the horizon.
    const due = await pace.run(scope, () => dueRows.list(scope, clock.nowMs() + HORIZON_MS + MINUTE_MS, batchSize));
    const firstDueMs = due[0]?.atMs ?? Number.POSITIVE_INFINITY;
    const spent = marks.filter(({ minuteMs }) => minuteMs + MINUTE_MS <= Math.min(settledUntilMs, firstDueMs));
    const waking = Promise.all(due.map(({ atMs }) => wakeQueue.wake(scope, atMs, post)));
    const lastMs = due[batchSize - 1]?.atMs;
    const ended = allEnded([
      waking,
      ...spent.map(drop),
      ...(lastMs === undefined ? [] : [this.#catchUp(pace, scope, lastMs)]),
    ]);
    if (lastMs === undefined) onListed();
    await ended;
    if (lastMs === undefined && !(await waking).includes(false)) remember(due);
  }

  /** For a scope with more due rows than the listing, which ended at `lastMs`. */
  async #catchUp(pace: Pace, scope: ScopeId, lastMs: number): Promise<void> {
    const { clock, wakeQueue, scopes } = this.#needs;
    const nowMs = clock.nowMs();
    const fromMs = Math.ceil(Math.max(lastMs, nowMs) / CATCH_UP_STEP_MS) * CATCH_UP_STEP_MS;
    for (let atMs = fromMs; atMs <= nowMs + HORIZON_MS; atMs += CATCH_UP_STEP_MS) await wakeQueue.wake(scope, atMs);
    const sinceMs = performance.now();
    try {
      const backlogged = lastMs <= nowMs ? await scopes.get(scope) : undefined;
      if (backlogged) await signalBacklog(this.#needs, scope, backlogged.limits.maxActive);
    } catch (error) {
      if (!pace.bears(error, sinceMs)) throw error;
    }
  }
}
