import { LRUCache } from "lru-cache";
import { atMost } from "./at-most.ts";

/** No value is served from a cache longer than this after its read began. */
export const READ_CACHE_MS = 4000;

/**
 * Remembers what was found for a short time, and shares reads that overlap. What was not found is read again, so that
 * a scope or key made on another worker works at once.
 */
export class ReadCache<T> {
  readonly #reads = new LRUCache<string, { value: Promise<T | undefined>; atMs: number }>(atMost(10_000));

  async get(key: string, read: () => Promise<T | undefined>, maxAgeMs = READ_CACHE_MS): Promise<T | undefined> {
    const atMs = performance.now();
    const cached = this.#reads.get(key);
    const shared = cached && atMs - cached.atMs < maxAgeMs ? await cached.value : undefined;
    if (shared !== undefined) return shared;
    const reading = read();
    // Whoever shares a failed read makes one of their own, and gets their own error.
    this.#reads.set(key, { value: reading.catch(() => undefined), atMs });
    return reading;
  }

  forget(key: string): void {
    this.#reads.delete(key);
  }
}
