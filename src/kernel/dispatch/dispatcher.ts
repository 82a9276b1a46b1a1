import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { atMost } from "../../base/at-most.ts";
import { logProblem } from "../../base/log.ts";
import { allEnded } from "../../base/promises.ts";
import { FairSlots } from "../../quota/fair-slots.ts";
import type { Accounts } from "../../storage/accounts/accounts.ts";
import type { ScopeId } from "../../storage/store.ts";
import type { WakeMessage } from "../../storage/wake-queue.ts";
import type { Executor } from "../execute/executor.ts";
import { isPassing } from "../execute/stepper.ts";
import { type Pace, Paces } from "./pace.ts";
import type { Occasion, TurnNeeds } from "./scope-turn.ts";
import { ScopeTurn } from "./scope-turn.ts";
import { SEATS, Seat } from "./seat.ts";

const LONGEST_EARLY_ARRIVAL_MS = 1500;
const RETRY_AFTER_OUTAGE_MS = 2000;
/** How long a dead worker's leased rows wait for another. */
const LONGEST_LEASE_MS = 15_000;
/** When the scopes of a shared message that have no slot yet are first offered to other workers. The pause doubles. */
const FIRST_OFFER_MS = 2000;

export interface DispatcherNeeds extends Omit<TurnNeeds, "inHand" | "unleased" | "worker" | "leaseMs"> {
  accounts: Pick<Accounts, "storeOf">;
  executor: Pick<Executor, "poke" | "drive">;
  workTimeoutMs: number;
  /** Does a page of the work that a deleted scope still needs, and gives when to go on. */
  purgeScope(scope: ScopeId): Promise<number | undefined>;
}

/** Answers queue messages. A message names only scopes, and the worker finds the work in their due rows. */
export class Dispatcher {
  readonly #needs: DispatcherNeeds & TurnNeeds;
  /** The scopes whose rows this process is handing out just now. */
  readonly #turns = new Map<ScopeId, ScopeTurn>();
  readonly #paces = new Paces();
  readonly #seats = new FairSlots(SEATS);

  constructor(needs: DispatcherNeeds) {
    const leaseMs = Math.min(needs.workTimeoutMs, LONGEST_LEASE_MS);
    const unleased = new LRUCache<string, true>(atMost(10_000));
    this.#needs = { ...needs, inHand: new Map(), unleased, worker: randomUUID().slice(0, 8), leaseMs };
  }

  /** Never throws for an outage: the message would end as poison, and the due rows are still there for the sweep. */
  async take({ scope, more = [], atMs, instance }: WakeMessage): Promise<void> {
    const { accounts, clock, executor } = this.#needs;
    const ofDirectory = this.#paces.of(clock);
    await this.#orAgainLater([scope, ...more], ofDirectory, async () => {
      await ofDirectory.run(scope, () => clock.sync(0), { isUrgent: true });
      const earlyMs = atMs - clock.nowMs();
      if (earlyMs > 0) await sleep(Math.min(earlyMs + 1, LONGEST_EARLY_ARRIVAL_MS));
      if (instance !== undefined) return executor.drive(scope, instance);
      const pace = this.#paces.of(await accounts.storeOf(scope));
      const occasion = { pace, seat: new Seat(this.#seats), isShared: more.length > 0, isInvitation: atMs === 0 };
      await (occasion.isShared ? this.#takeTurns([scope, ...more], occasion) : this.#takeTurn(scope, occasion));
    });
  }

  async #orAgainLater(scopes: readonly ScopeId[], pace: Pace, work: () => Promise<void>): Promise<void> {
    const { clock, wakeQueue } = this.#needs;
    const sinceMs = performance.now();
    try {
      await work();
    } catch (error) {
      if (!isPassing(error)) throw error;
      if (!pace.bears(error, sinceMs)) logProblem("turn-delayed", { scope: scopes[0] }, error.message);
      await wakeQueue.wakeAll(scopes, clock.nowMs() + RETRY_AFTER_OUTAGE_MS);
    }
  }

  /** A scope that fails gets a message of its own, so that only it can end as poison. */
  async #takeTurns(scopes: readonly ScopeId[], occasion: Occasion): Promise<void> {
    const { clock, wakeQueue } = this.#needs;
    let timer: NodeJS.Timeout | undefined;
    const offerAfter = (pauseMs: number) => {
      timer = setTimeout(() => {
        const [scope, ...more] = scopes.filter((each) => this.#turns.get(each)?.waitsForOneSlot);
        if (scope)
          wakeQueue.invite(scope, 0, more).catch((error) => logProblem("invitation-not-sent", { scope }, error));
        offerAfter(2 * pauseMs);
      }, pauseMs);
    };
    const takeOrSplitOff = (scope: ScopeId) =>
      this.#takeTurn(scope, occasion).catch((error: unknown) => {
        logProblem("turn-failed", { scope }, error);
        return wakeQueue.send({ scope, atMs: clock.nowMs() });
      });
    offerAfter(FIRST_OFFER_MS);
    await allEnded(scopes.map(takeOrSplitOff)).finally(() => clearTimeout(timer));
  }

  #takeTurn(scope: ScopeId, occasion: Occasion): Promise<void> {
    const { wakeQueue, purgeScope } = this.#needs;
    return this.#orAgainLater([scope], occasion.pace, async () => {
      const running = this.#turns.get(scope);
      if (running) return running.lookAgain();
      const turn = new ScopeTurn(this.#needs, scope, occasion);
      this.#turns.set(scope, turn);
      let againAtMs: number | undefined;
      try {
        const isLive = await turn.open();
        againAtMs = isLive ? await turn.handOut() : await purgeScope(scope);
        if (isLive && turn.hasUnseenRows) againAtMs = 0;
      } finally {
        this.#turns.delete(scope);
        occasion.seat.leave(scope);
        await allEnded([turn.finish(), Promise.resolve(againAtMs === undefined || wakeQueue.wake(scope, againAtMs))]);
      }
    });
  }
}
