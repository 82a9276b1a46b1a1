import { setTimeout as sleep } from "node:timers/promises";
import { Wakeup } from "../../base/wakeup.ts";
import { FairSlots } from "../../quota/fair-slots.ts";
import { BUSY_PATIENCE_MS, Busy } from "../../storage/store.ts";

const AT_ONCE = { least: 2, first: 8, most: 32 };
/** Work is slow if it takes longer than this, and also several times as long as it does without a crowd. */
const SLOW = { ms: 250, times: 3 };
/**
 * Work hangs if it takes longer than this, and also several times as long as the latest that succeeded. It then frees
 * its place, so that a few silent partitions cannot stop all the others.
 */
const HANGS = { ms: 2000, times: 3 };
/** After a busy answer the place stays empty this long, since a refusal comes back sooner than a result. */
const REST_MS = 100;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5000;
/** Storage counts as strained for a while after a busy answer, or after work that took this long. */
const STRAINED = { byMs: 1000, forMs: 10_000 };

interface Options {
  /** It goes ahead of the line, unless storage is strained. */
  isUrgent?: boolean;
  /** So many times as many storage calls will follow from it. Its place stays taken for about as long as they need. */
  leadsTo?: number;
}

/**
 * Bounds the background work that is under way on one storage account. The bound is halved when storage is slow or
 * busy, and grows by one for each round of prompt answers. Tenants that wait take turns.
 */
export class Pace {
  /** Whoever holds this is the next to get a place. */
  readonly #front = new FairSlots({ total: 1 });
  readonly #freed = new Wakeup();
  #atOnce = AT_ONCE.first;
  #running = 0;
  #quickestMs = Number.POSITIVE_INFINITY;
  #latestMs = 0;
  #halvedAtMs = Number.NEGATIVE_INFINITY;
  #strainedAtMs = Number.NEGATIVE_INFINITY;
  /** The first busy answer since any work last succeeded. */
  #unservedSinceMs?: number;

  /** Does work that is safe to repeat, and repeats it while storage is busy. */
  async run<T>(owner: string, work: () => Promise<T>, { isUrgent = false, leadsTo = 0 }: Options = {}): Promise<T> {
    for (let [failures, spentMs] = [0, 0]; ; failures++) {
      const goesAhead = isUrgent && performance.now() - this.#strainedAtMs > STRAINED.forMs;
      const leaveIn = goesAhead ? undefined : await this.#enter(owner);
      const sinceMs = performance.now();
      try {
        const result = await work();
        this.#unservedSinceMs = undefined;
        if (performance.now() - sinceMs > STRAINED.byMs) this.#strainedAtMs = performance.now();
        if (leaveIn) this.#noteSpeed(sinceMs);
        leaveIn?.(leadsTo * (performance.now() - sinceMs));
        return result;
      } catch (error) {
        leaveIn?.(error instanceof Busy ? REST_MS : 0);
        if (!this.bears(error, sinceMs) || spentMs + performance.now() - sinceMs > BUSY_PATIENCE_MS) throw error;
      }
      await sleep(Math.min(FIRST_PAUSE_MS * 2 ** failures, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2));
      spentMs += performance.now() - sinceMs;
    }
  }

  /** Slows down if work that began at this time found storage busy. False if the error must be reported. */
  bears(error: unknown, sinceMs: number): boolean {
    if (!(error instanceof Busy)) return false;
    this.#halve(sinceMs);
    this.#strainedAtMs = performance.now();
    this.#unservedSinceMs ??= this.#strainedAtMs;
    return this.#strainedAtMs - this.#unservedSinceMs < BUSY_PATIENCE_MS;
  }

  /** Waits for a place, and gives the function that frees it after so many milliseconds. */
  async #enter(owner: string): Promise<(afterMs: number) => void> {
    const leaveFront = await this.#front.acquire(owner);
    while (this.#running >= Math.floor(this.#atOnce)) await this.#freed.next(HANGS.ms);
    this.#running++;
    leaveFront();
    let isHeld = true;
    const leave = () => {
      if (isHeld) this.#running--;
      isHeld = false;
      this.#freed.wake();
    };
    const sinceMs = performance.now();
    const giveUpOn = () => {
      this.#halve(sinceMs);
      leave();
    };
    const timer = setTimeout(giveUpOn, Math.max(HANGS.ms, HANGS.times * this.#latestMs));
    return (afterMs) => {
      clearTimeout(timer);
      if (afterMs < 1) leave();
      else setTimeout(leave, afterMs);
    };
  }

  #noteSpeed(sinceMs: number): void {
    const tookMs = performance.now() - sinceMs;
    // Storage that is slow even at the lowest pace is not slow because of this worker, so that speed is the new normal.
    const isUncrowded = this.#atOnce === AT_ONCE.least && sinceMs >= this.#halvedAtMs;
    this.#quickestMs = isUncrowded ? tookMs : Math.min(this.#quickestMs, tookMs);
    this.#latestMs = tookMs;
    if (tookMs > Math.min(Math.max(SLOW.ms, SLOW.times * this.#quickestMs), HANGS.ms)) this.#halve(sinceMs);
    else this.#atOnce = Math.min(this.#atOnce + 1 / this.#atOnce, AT_ONCE.most);
  }

  /** Work that began before the last halving says nothing about the pace since. */
  #halve(sinceMs: number): void {
    if (sinceMs < this.#halvedAtMs) return;
    this.#atOnce = Math.max(this.#atOnce / 2, AT_ONCE.least);
    this.#halvedAtMs = performance.now();
  }
}

/** One for each account, so that a slow account holds back no other. The clock has one too, for its row. */
export class Paces {
  readonly #byAccount = new Map<object, Pace>();

  of(account: object): Pace {
    const pace = this.#byAccount.get(account) ?? new Pace();
    this.#byAccount.set(account, pace);
    return pace;
  }
}
