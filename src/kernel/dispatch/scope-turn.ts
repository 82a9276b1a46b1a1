import type { LRUCache } from "lru-cache";
import type { Release } from "../../quota/fair-slots.ts";
import { MINUTE_MS } from "../../quota/window.ts";
import type { Due } from "../../storage/due-rows.ts";
import type { Ledgers } from "../../storage/ledger/ledgers.ts";
import type { ScopeId } from "../../storage/store.ts";
import type { Capacity } from "../execute/capacity.ts";
import { cpuThrottledUntilMs } from "../execute/scope-cpu.ts";
import type { Scope, ScopeSource } from "../instance/scope.ts";
import type { SignalNeeds } from "./backlog-signal.ts";
import type { DueWork } from "./due-work.ts";
import type { LeaseNeeds } from "./leases.ts";
import { Leases, STALE_LISTING_MS } from "./leases.ts";
import { type OpenRowNeeds, OpenRows } from "./open-rows.ts";
import type { Pace } from "./pace.ts";
import { Recruiter } from "./recruiter.ts";
import type { Seat } from "./seat.ts";

/** An invocation has to end. After this long, the rest of the backlog is left to a new message. */
const LONGEST_TURN_MS = MINUTE_MS;
/** While it waits for a slot, a turn checks this often whether the scope has changed or a reserved slot is free. */
const SLOT_PATIENCE_MS = 500;
const CROWD_PATIENCE_MS = 20_000;
/** A turn that may not wait for a slot has its scope woken after this long, or up to twice that. */
const COME_BACK_MS = 5000;
/** The work on one due row makes about this many times the storage calls of the reads that find it. */
const WORK_PER_OPENING = 3;
/** The time at which to check on other workers' leases is rounded up to this, so that many turns share one message. */
const LEASE_CHECK_SLOT_MS = 5000;

export interface TurnNeeds extends LeaseNeeds, SignalNeeds, OpenRowNeeds {
  ledgers: Ledgers;
  scopes: ScopeSource;
  capacity: Capacity;
  dueWork: Pick<DueWork, "run">;
  /** The due rows that this process has taken without a lease, by `scope/key`. */
  unleased: LRUCache<string, true>;
  stopping: AbortSignal;
}

/** The message that begins a turn. */
export interface Occasion {
  pace: Pace;
  /** It names several scopes. */
  isShared: boolean;
  /** Another worker is at work in the scope. */
  isInvitation: boolean;
  seat: Seat;
}

/**
 * One worker's turn at one scope's due rows. Whenever it has free slots it leases that many rows and starts on them.
 * It leases nothing that it cannot start at once, so the rest is always there for other workers.
 */
export class ScopeTurn {
  readonly #needs: TurnNeeds;
  readonly #scope: ScopeId;
  readonly #occasion: Occasion;
  readonly #leases: Leases;
  readonly #recruiter: Recruiter;
  readonly #started = new Set<Promise<unknown>>();
  readonly #rows: OpenRows;

  constructor(needs: TurnNeeds, scope: ScopeId, occasion: Occasion) {
    this.#occasion = occasion;
    this.#needs = needs;
    this.#scope = scope;
    this.#leases = new Leases(needs, scope);
    this.#rows = new OpenRows(needs, scope, this.#leases, occasion.isInvitation && !occasion.isShared);
    this.#recruiter = new Recruiter(needs);
  }

  /** Another message for the scope has come, so there may be new due rows. */
  lookAgain(): void {
    this.#rows.lookAgain();
  }

  /** A message came after the last listing. */
  get hasUnseenRows(): boolean {
    return this.#rows.mustList;
  }

  get waitsForOneSlot(): boolean {
    return !this.#rows.usesLeases && this.#rows.waiting.length > 0;
  }

  /** Makes the turn's first reads, when the account's pace allows. False if the scope does not exist. */
  open(): Promise<boolean> {
    const { scopes, stopping } = this.#needs;
    const read = async () => {
      if (stopping.aborted) return true;
      const isLive = (await scopes.get(this.#scope)) !== undefined;
      if (isLive) await this.#rows.list();
      return isLive;
    };
    return this.#occasion.pace.run(this.#scope, read, {
      isUrgent: !this.#occasion.isShared,
      leadsTo: WORK_PER_OPENING,
    });
  }

  /** Starts work until nothing is waiting. Gives when the scope needs its next message, if it does. */
  async handOut(): Promise<number | undefined> {
    const { scopes, stopping, clock } = this.#needs;
    const endRealMs = Date.now() + LONGEST_TURN_MS;
    // Rows that are in hand may be held up by the scope's CPU limit too, and then need a message for when that ends.
    for (
      let hasTaken = this.#rows.takenCount > 0;
      hasTaken || this.#rows.mustList || this.#rows.waiting.length > 0;
      hasTaken = false
    ) {
      const scope = await scopes.get(this.#scope);
      if (scope === undefined || stopping.aborted || Date.now() > endRealMs) return 0;
      const throttledUntilMs = await this.#throttledUntilMs(scope);
      if (throttledUntilMs !== undefined) return this.#leaveUntil(throttledUntilMs);
      // List before asking for a slot, so that a full worker does not wait for one when nothing is due.
      if (this.#rows.waiting.length === 0 && this.#rows.mustList) await this.#rows.list();
      if (this.#rows.waiting.length === 0) continue;
      let slot = this.#needs.capacity.tryAcquire(scope);
      if (slot === undefined && !this.#occasion.seat.take(scope.id))
        return this.#leaveUntil(clock.nowMs() + COME_BACK_MS * (1 + Math.random()));
      slot ??= await this.#awaitSlot(scope);
      if (slot && this.#rows.usesLeases) await this.#leaseAndStart(scope, slot);
      else if (slot) this.#startOnly(scope, slot);
      else if (this.#rows.mustList || this.#rows.ageMs > LEASE_CHECK_SLOT_MS) await this.#rows.list();
      if (this.#rows.waiting.length === 0 && !this.#rows.mustList) this.#recruiter.noteBacklog(scope, 0);
    }
    // If one of the other workers has died, its rows need a worker once its lease ends.
    const checkAtMs = this.#rows.othersDoneAtRealMs && clock.fromReal(this.#rows.othersDoneAtRealMs);
    return checkAtMs && Math.ceil(checkAtMs / LEASE_CHECK_SLOT_MS) * LEASE_CHECK_SLOT_MS;
  }

  /** Waits for all the work that was started. */
  async finish(): Promise<void> {
    await this.#recruiter.stop();
    while (this.#started.size > 0) await Promise.all(this.#started);
    if (!this.#needs.stopping.aborted) return;
    if (this.#rows.usesLeases) await this.#leases.releaseAll();
    await this.#needs.wakeQueue.invite(this.#scope);
  }

  /**
   * The scopes of a shared message may wait by the thousand, each with one row. Those make no storage call meanwhile,
   * and the dispatcher offers them to other workers together.
   */
  async #awaitSlot(scope: Scope): Promise<Release | undefined> {
    const { capacity, stopping } = this.#needs;
    const isInCrowd = this.#occasion.isShared && !this.#rows.usesLeases;
    if (!isInCrowd) this.#recruiter.noteBacklog(scope, this.#rows.waiting.length);
    const untilRealMs = Date.now() + (isInCrowd ? CROWD_PATIENCE_MS : 0);
    for (;;) {
      const slot = await capacity.acquire(scope, AbortSignal.timeout(SLOT_PATIENCE_MS));
      if (slot || this.#rows.mustList || stopping.aborted || Date.now() >= untilRealMs) return slot;
    }
  }

  #leaveUntil(atMs: number): number {
    this.#rows.mustList = false;
    return atMs;
  }

  async #throttledUntilMs(scope: Scope): Promise<number | undefined> {
    const { ledgers, scopes, clock } = this.#needs;
    const ledger = await ledgers.read(scope.id);
    if (cpuThrottledUntilMs(ledger, scope, clock.nowMs()) === undefined) return undefined;
    return cpuThrottledUntilMs(ledger, (await scopes.getFresh(scope.id)) ?? scope, clock.nowMs());
  }

  #startOnly(scope: Scope, slot: Release): void {
    const { unleased } = this.#needs;
    const due = this.#rows.waiting.pop();
    if (due === undefined || !this.#rows.isFree(due)) {
      slot();
      return;
    }
    this.#start(scope, due, unleased.has(`${scope.id}/${due.key}`), slot);
    unleased.set(`${scope.id}/${due.key}`, true);
  }

  async #leaseAndStart(scope: Scope, first: Release): Promise<void> {
    const slots = [first];
    try {
      if (this.#rows.ageMs > STALE_LISTING_MS) await this.#rows.list();
      for (;;) {
        this.#rows.waiting = this.#rows.waiting.filter((due) => this.#rows.isFree(due));
        while (slots.length < this.#rows.waiting.length) {
          const slot = this.#needs.capacity.tryAcquire(scope);
          if (slot === undefined) break;
          slots.push(slot);
        }
        const batch = this.#rows.waiting
          .slice(0, slots.length)
          .map((due) => ({ due, wasTaken: this.#leases.wasTaken(due) }));
        if (batch.length === 0) return;
        if (batch.length < this.#rows.waiting.length)
          this.#recruiter.noteBacklog(scope, this.#rows.waiting.length - batch.length);
        if (await this.#leases.take(batch.map(({ due }) => due))) {
          this.#rows.waiting = this.#rows.waiting.slice(batch.length);
          for (const { due, wasTaken } of batch)
            if (this.#rows.isFree(due)) this.#start(scope, due, wasTaken, slots.pop());
          return;
        }
        await this.#leases.read();
      }
    } finally {
      for (const release of slots) release();
    }
  }

  #start(scope: Scope, due: Due, wasTaken: boolean, release: Release | undefined): void {
    const { dueWork, wakeQueue } = this.#needs;
    const letGo = this.#rows.take(due);
    const slots = release ? [release] : [];
    const takeSlot = (id: ScopeId) => (id === scope.id ? slots.pop() : undefined);
    const outlast = (work: Promise<unknown>) => this.#keep(work);
    const work = dueWork.run(scope, due, { wasTaken, pace: this.#occasion.pace, takeSlot, outlast });
    this.#keep(
      work.finally(async () => {
        const { hasNewerRow } = letGo();
        slots.pop()?.();
        if (hasNewerRow) await wakeQueue.wake(scope.id);
      }),
    );
  }

  #keep(work: Promise<unknown>): void {
    const kept = work.finally(() => this.#started.delete(kept));
    this.#started.add(kept);
  }
}
