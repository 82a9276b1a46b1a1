import { LRUCache } from "lru-cache";
import type { Partition, StoredRow } from "./store.ts";

const MAX_BYTES = 16 * 1024 * 1024;
const ENTRY_BYTES = 512;
/** A larger row would push out many, and saves no more than a small one. */
const MAX_ENTRY_BYTES = 16 * 1024;

const MAX_TRUST = 12;
/** A wrong guess costs a transaction, and delays the commits that shared it. A right one saves only a read. */
const WRONG_GUESS_COST = 3;

/**
 * The rows that this worker wrote last. A change to one can skip the read, since its ETag refuses the commit if another
 * worker has written the row meanwhile. Among many workers that is the usual case, so guesses stop while they fail.
 */
export class LastWritten {
  readonly #rows = new LRUCache<string, StoredRow>({
    maxSize: MAX_BYTES,
    maxEntrySize: MAX_ENTRY_BYTES,
    sizeCalculation: ({ body }) => body.length + ENTRY_BYTES,
  });
  #trust = WRONG_GUESS_COST;

  guess(partition: Partition, key: string): StoredRow | undefined {
    return this.#trust > 0 ? this.#rows.get(`${partition}/${key}`) : undefined;
  }

  /** A read found this ETag. */
  check(partition: Partition, key: string, etag: string | undefined): void {
    const kept = this.#rows.peek(`${partition}/${key}`);
    if (kept && kept.etag !== etag) this.replace(partition, key, etag);
  }

  /** The row had this ETag, and is now `next`. */
  replace(partition: Partition, key: string, etag: string | undefined, next?: StoredRow): void {
    const name = `${partition}/${key}`;
    const kept = this.#rows.peek(name);
    // A small buffer is a slice of a larger one, all of which it would keep in memory.
    if (next && next.blob === undefined) this.#rows.set(name, { ...next, body: new Uint8Array(next.body) });
    else this.#rows.delete(name);
    if (kept === undefined) return;
    const trust = this.#trust + (kept.etag === etag ? 1 : -WRONG_GUESS_COST);
    this.#trust = Math.max(-MAX_TRUST, Math.min(MAX_TRUST, trust));
  }
}
