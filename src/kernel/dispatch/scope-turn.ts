import type { LRUCache } from "lru-cache";
import { earliest } from "../../base/time.ts";
import type { Release } from "../../quota/fair-slots.ts";
import { MINUTE_MS } from "../../quota/window.ts";
import type { Due } from "../../storage/due-rows.ts";
import type { Ledgers } from "../../storage/ledger/ledgers.ts";
import type { ScopeId } from "../../storage/store.ts";
import { INSTANCE_PREFIX } from "../commit/rows.ts";
import type { Capacity } from "../execute/capacity.ts";
import type { Executor } from "../execute/executor.ts";
import { cpuThrottledUntilMs } from "../execute/scope-cpu.ts";
import type { Scope, ScopeSource } from "../instance/scope.ts";
import type { SignalNeeds } from "./backlog-signal.ts";
import type { DueWork } from "./due-work.ts";
import type { LeaseNeeds } from "./leases.ts";
import { Leases, STALE_LISTING_MS } from "./leases.ts";
import type { Pace } from "./pace.ts";
import { Recruiter } from "./recruiter.ts";

/** An invocation has to end. After this long, the rest of the backlog is left to a new message. */
const LONGEST_TURN_MS = MINUTE_MS;
/** While it waits for a slot, a turn checks this often whether the scope has changed or a reserved slot is free. */
const SLOT_PATIENCE_MS = 500;
const CROWD_PATIENCE_MS = 20_000;
/** The work on one due row makes about this many times the storage calls of the reads that find it. */
const WORK_PER_OPENING = 3;
/** The time at which to check on other workers' leases is rounded up to this, so that many turns share one message. */
const LEASE_CHECK_SLOT_MS = 5000;

/** The due rows that this process is working on, by `scope/kind|id`. */
export type InHand = Map<string, { key: string; hasNewerRow: boolean }>;

export interface TurnNeeds extends LeaseNeeds, SignalNeeds {
  ledgers: Ledgers;
  scopes: ScopeSource;
  capacity: Capacity;
  executor: Pick<Executor, "poke">;
  dueWork: Pick<DueWork, "run">;
  inHand: InHand;
  /** The due rows that this process has taken without a lease, by `scope/key`. */
  unleased: LRUCache<string, true>;
  /** How many rows one listing is for. */
  batchSize: number;
  stopping: AbortSignal;
}

/** The message that begins a turn. */
export interface Occasion {
  pace: Pace;
  /** It names several scopes. */
  isShared: boolean;
  /** Another worker is at work in the scope. */
  isInvitation: boolean;
}

/**
 * One worker's turn at one scope's due rows. Whenever it has free slots it leases that many rows and starts on them.
 * It leases nothing that it cannot start at once, so the rest is always there for other workers. A scope's only due
 * row needs no lease, since there is nothing to share.
 */
export class ScopeTurn {
  readonly #needs: TurnNeeds;
  readonly #scope: ScopeId;
  readonly #occasion: Occasion;
  readonly #leases: Leases;
  readonly #recruiter: Recruiter;
  readonly #started = new Set<Promise<unknown>>();
  /** A handler may leave its row due. That row is not taken again until another message comes. */
  #tried = new Set<string>();
  /** Rows of the last listing that nobody had taken. */
  #waiting: Due[] = [];
  #listedAtRealMs = 0;
  /** How many rows of the last listing were taken, and so stood in front of the waiting ones. */
  #takenCount = 0;
  #mustList = true;
  #othersDoneAtRealMs?: number;
  #usesLeases: boolean;

  constructor(needs: TurnNeeds, scope: ScopeId, occasion: Occasion) {
    this.#occasion = occasion;
    this.#usesLeases = occasion.isInvitation && !occasion.isShared;
    this.#needs = needs;
    this.#scope = scope;
    this.#leases = new Leases(needs, scope);
    this.#recruiter = new Recruiter(needs);
  }

  /** Another message for the scope has come, so there may be new due rows. */
  lookAgain(): void {
    this.#mustList = true;
    this.#tried.clear();
  }

  /** A message came after the last listing. */
  get hasUnseenRows(): boolean {
    return this.#mustList;
  }

  get waitsForOneSlot(): boolean {
    return !this.#usesLeases && this.#waiting.length > 0;
  }

  /** Makes the turn's first reads, when the account's pace allows. False if the scope does not exist. */
  open(): Promise<boolean> {
    const { scopes, stopping } = this.#needs;
    const read = async () => {
      if (stopping.aborted) return true;
      const isLive = (await scopes.get(this.#scope)) !== undefined;
      if (isLive) await this.#list();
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
      let hasTaken = this.#takenCount > 0;
      hasTaken || this.#mustList || this.#waiting.length > 0;
      hasTaken = false
    ) {
      const scope = await scopes.get(this.#scope);
      if (scope === undefined || stopping.aborted || Date.now() > endRealMs) return 0;
      const throttledUntilMs = await this.#throttledUntilMs(scope);
      if (throttledUntilMs !== undefined) {
        this.#mustList = false;
        return throttledUntilMs;
      }
      // List before asking for a slot, so that a full worker does not wait for one when nothing is due.
      if (this.#waiting.length === 0 && this.#mustList) await this.#list();
      if (this.#waiting.length === 0) continue;
      const slot = this.#needs.capacity.tryAcquire(scope) ?? (await this.#awaitSlot(scope));
      if (slot && this.#usesLeases) await this.#leaseAndStart(scope, slot);
      else if (slot) this.#startOnly(scope, slot);
      else if (this.#mustList || Date.now() - this.#listedAtRealMs > LEASE_CHECK_SLOT_MS) await this.#list();
      if (this.#waiting.length === 0 && !this.#mustList) this.#recruiter.noteBacklog(scope, 0);
    }
    // If one of the other workers has died, its rows need a worker once its lease ends.
    const checkAtMs = this.#othersDoneAtRealMs && clock.fromReal(this.#othersDoneAtRealMs);
    return checkAtMs && Math.ceil(checkAtMs / LEASE_CHECK_SLOT_MS) * LEASE_CHECK_SLOT_MS;
  }

  /** Waits for all the work that was started. */
  async finish(): Promise<void> {
    await this.#recruiter.stop();
    while (this.#started.size > 0) await Promise.all(this.#started);
    if (!this.#needs.stopping.aborted) return;
    if (this.#usesLeases) await this.#leases.releaseAll();
    await this.#needs.wakeQueue.invite(this.#scope);
  }

  /**
   * The scopes of a shared message may wait by the thousand, each with one row. Those make no storage call meanwhile,
   * and the dispatcher offers them to other workers together.
   */
  async #awaitSlot(scope: Scope): Promise<Release | undefined> {
    const { capacity, stopping } = this.#needs;
    const isInCrowd = this.#occasion.isShared && !this.#usesLeases;
    if (!isInCrowd) this.#recruiter.noteBacklog(scope, this.#waiting.length);
    const untilRealMs = Date.now() + (isInCrowd ? CROWD_PATIENCE_MS : 0);
    for (;;) {
      const slot = await capacity.acquire(scope, AbortSignal.timeout(SLOT_PATIENCE_MS));
      if (slot || this.#mustList || stopping.aborted || Date.now() >= untilRealMs) return slot;
    }
  }

  async #throttledUntilMs(scope: Scope): Promise<number | undefined> {
    const { ledgers, scopes, clock } = this.#needs;
    const ledger = await ledgers.read(scope.id);
    if (cpuThrottledUntilMs(ledger, scope, clock.nowMs()) === undefined) return undefined;
    return cpuThrottledUntilMs(ledger, (await scopes.getFresh(scope.id)) ?? scope, clock.nowMs());
  }

  async #list(): Promise<void> {
    const { dueRows, clock, batchSize } = this.#needs;
    this.#mustList = false;
    this.#othersDoneAtRealMs = undefined;
    this.#listedAtRealMs = Date.now();
    const limit = batchSize + this.#takenCount;
    const listed = await dueRows.list(this.#scope, clock.nowMs(), limit);
    // A row that is long overdue may be a leftover, and only the leases show that.
    this.#usesLeases ||= listed.length > 1 || listed.some(({ atMs }) => atMs < clock.nowMs() - LONGEST_TURN_MS * 2);
    if (listed.length > 0 && this.#usesLeases) await this.#leases.read();
    this.#leases.prune(listed, this.#listedAtRealMs);
    const keys = new Set(listed.map(({ key }) => key));
    this.#tried = new Set([...this.#tried].filter((key) => keys.has(key)));
    this.#waiting = listed.filter((due) => !this.#tried.has(due.key) && this.#isFree(due));
    this.#takenCount = listed.length - this.#waiting.length;
    this.#mustList ||= listed.length === limit;
  }

  /**
   * Whether nobody is working on this due row. If this process is already working on the row that it points to, that
   * work is told to look again instead.
   */
  #isFree(due: Due): boolean {
    const { inHand, executor } = this.#needs;
    const held = inHand.get(this.#ownerOf(due));
    if (held?.key === due.key) return false;
    if (due.kind === INSTANCE_PREFIX && executor.poke(this.#scope, due.id)) return false;
    if (held) {
      held.hasNewerRow = true;
      return false;
    }
    const untilRealMs = this.#leases.heldUntilRealMs(due);
    this.#othersDoneAtRealMs = earliest([this.#othersDoneAtRealMs, untilRealMs]);
    return untilRealMs === undefined;
  }

  #startOnly(scope: Scope, slot: Release): void {
    const { unleased } = this.#needs;
    const due = this.#waiting.pop();
    if (due === undefined || !this.#isFree(due)) {
      slot();
      return;
    }
    this.#start(scope, due, unleased.has(`${scope.id}/${due.key}`), slot);
    unleased.set(`${scope.id}/${due.key}`, true);
  }

  async #leaseAndStart(scope: Scope, first: Release): Promise<void> {
    const slots = [first];
    try {
      if (Date.now() - this.#listedAtRealMs > STALE_LISTING_MS) await this.#list();
      for (;;) {
        this.#waiting = this.#waiting.filter((due) => this.#isFree(due));
        while (slots.length < this.#waiting.length) {
          const slot = this.#needs.capacity.tryAcquire(scope);
          if (slot === undefined) break;
          slots.push(slot);
        }
        const batch = this.#waiting
          .slice(0, slots.length)
          .map((due) => ({ due, wasTaken: this.#leases.wasTaken(due) }));
        if (batch.length === 0) return;
        if (batch.length < this.#waiting.length)
          this.#recruiter.noteBacklog(scope, this.#waiting.length - batch.length);
        if (await this.#leases.take(batch.map(({ due }) => due))) {
          this.#waiting = this.#waiting.slice(batch.length);
          for (const { due, wasTaken } of batch) if (this.#isFree(due)) this.#start(scope, due, wasTaken, slots.pop());
          return;
        }
        await this.#leases.read();
      }
    } finally {
      for (const release of slots) release();
    }
  }

  #start(scope: Scope, due: Due, wasTaken: boolean, release: Release | undefined): void {
    const { inHand, dueWork, wakeQueue } = this.#needs;
    const held = { key: due.key, hasNewerRow: false };
    inHand.set(this.#ownerOf(due), held);
    this.#tried.add(due.key);
    const slots = release ? [release] : [];
    const takeSlot = (id: ScopeId) => (id === scope.id ? slots.pop() : undefined);
    const outlast = (work: Promise<unknown>) => this.#keep(work);
    const work = dueWork.run(scope, due, { wasTaken, pace: this.#occasion.pace, takeSlot, outlast });
    this.#keep(
      work.finally(async () => {
        inHand.delete(this.#ownerOf(due));
        slots.pop()?.();
        if (held.hasNewerRow) await wakeQueue.wake(scope.id);
      }),
    );
  }

  #keep(work: Promise<unknown>): void {
    const kept = work.finally(() => this.#started.delete(kept));
    this.#started.add(kept);
  }

  #ownerOf({ kind, id }: Due): string {
    return `${this.#scope}/${kind}|${id}`;
  }
}
