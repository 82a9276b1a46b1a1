import { LRUCache } from "lru-cache";
import { FairSlots, type Release, tenantOf } from "../../quota/fair-slots.ts";
import { Busy, CALL_TIMEOUT_MS, LONGEST_WAIT_TO_SEND_MS, Outage } from "../store.ts";
import { noteCall, withDeadline } from "./calls.ts";

/** A tenant gets half. At 10 ms a call, that is three times what one partition can serve. */
const CALLS_IN_FLIGHT = 128;
/** Storage answers far sooner, so slots that stay taken for this long are those of silent partitions. */
const STUCK_MS = 250;

const unserved = () => new Busy("Storage is unavailable: it did not serve the calls ahead of this one.");

/**
 * The calls to one storage service, of which few are in flight at a time. Sent together, a burst would take a
 * connection each, overrun the server's backlog and miss its deadlines, although storage is well.
 */
export class StorageLimiter {
  readonly #slots: FairSlots;
  /** By tenant, since one partition can fail while the others answer. */
  readonly #failedAtMs = new LRUCache<string, number>({ max: 1000 });
  #answeredAtMs = 0;

  constructor(total = CALLS_IN_FLIGHT) {
    this.#slots = new FairSlots({ total, perTenant: total / 2, kept: total / 4, stuckMs: STUCK_MS });
  }

  async send<T>(
    owner: string,
    call: (abortSignal: AbortSignal) => Promise<T>,
    { timeoutMs = CALL_TIMEOUT_MS, rows = 0 } = {},
  ): Promise<T> {
    const askedAtMs = performance.now();
    // The timeout counts from storage's last answer to any call. Queueing behind calls that are being answered
    // therefore uses none of it, while queueing when storage is silent does.
    const leftMs = () => Math.max(askedAtMs, this.#answeredAtMs) + timeoutMs - performance.now();
    const patienceMs = () => Math.min(leftMs(), askedAtMs + LONGEST_WAIT_TO_SEND_MS - performance.now());
    const release = this.#slots.tryAcquire(owner) ?? (await this.#wait(owner, patienceMs));
    if (patienceMs() <= 0 || (this.#failedAtMs.get(tenantOf(owner)) ?? 0) > askedAtMs) {
      release();
      throw unserved();
    }
    try {
      noteCall(rows);
      const answer = await withDeadline(call, leftMs());
      this.#answeredAtMs = performance.now();
      return answer;
    } catch (error) {
      if (error instanceof Outage) this.#failedAtMs.set(tenantOf(owner), performance.now());
      throw error;
    } finally {
      release();
    }
  }

  #wait(owner: string, patienceMs: () => number): Promise<Release> {
    return new Promise((resolve, reject) => {
      let timer: NodeJS.Timeout | undefined;
      const check = () => {
        const waitMs = patienceMs();
        timer = waitMs > 0 ? setTimeout(check, waitMs) : undefined;
        if (timer === undefined) reject(unserved());
      };
      check();
      void this.#slots.acquire(owner).then((release) => {
        if (timer === undefined) return release();
        clearTimeout(timer);
        resolve(release);
      });
    });
  }
}
