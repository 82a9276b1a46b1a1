import { LRUCache } from "lru-cache";
import { atMost } from "../base/at-most.ts";

/** So many a second for each name, with a second's worth in hand for a burst. */
export class RateLimit {
  readonly perSecond: number;
  readonly #buckets = new LRUCache<string, { left: number; atMs: number }>(atMost(10_000));

  constructor(perSecond: number) {
    this.perSecond = perSecond;
  }

  admits(name: string, nowMs: number): boolean {
    const { left, atMs } = this.#buckets.get(name) ?? { left: this.perSecond, atMs: nowMs };
    const filled = Math.min(this.perSecond, left + ((nowMs - atMs) * this.perSecond) / 1000);
    this.#buckets.set(name, { left: filled >= 1 ? filled - 1 : filled, atMs: nowMs });
    return filled >= 1;
  }
}
