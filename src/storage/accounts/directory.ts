// Every request needs its scope's row, and the directory's partition serves only 2,000 rows a second. So with several
// accounts a worker keeps the rows that it has read, and asks one journal row which of them have changed since.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { atMost } from "../../base/at-most.ts";
import { fromJson, toJson } from "../../base/json.ts";
import { HOUR_MS } from "../../quota/window.ts";
import { SharedReads } from "../shared-reads.ts";
import type { Row, Store, StoredRow, Transaction, Write } from "../store.ts";
import { FORMAT, keyOf, requireKnownFormat } from "../store.ts";
import { isScopeKey } from "./placements.ts";

const KEY = "journal";
const REMEMBERED_CHANGES = 100;
/** A busy worker reads the journal once in this time, so the partition can serve 200 of them. */
const PACE_MS = 100;
/** So many reads in a row need not wait for the pace. */
const BURST = 10;

/** `keys` are the last of the `count` scope rows that were written in this `epoch`, the newest first. */
const journal = z.object({ epoch: z.string(), count: z.number(), keys: z.array(z.string()) });
type Journal = z.infer<typeof journal>;

const NO_JOURNAL: Journal = { epoch: "", count: 0, keys: [] };

const toRow = (value: Journal): Row => ({ key: KEY, format: FORMAT, body: Buffer.from(toJson(value)) });

const withoutJournal = (result: Transaction): Transaction =>
  result.kind === "landed" ? { kind: "landed", etags: result.etags.slice(0, -1) } : result;

export interface Directory {
  get(key: string): Promise<StoredRow | undefined>;
  transact(writes: readonly Write[]): Promise<Transaction>;
}

/**
 * For a worker with one account, which keeps no rows. While a second account is being rolled out, other workers do.
 * A new epoch tells them to forget all, and needs no read.
 */
export const plainDirectory = (store: Store): Directory => ({
  get: (key) => store.get("$directory", key),
  async transact(writes) {
    if (!writes.map(keyOf).some(isScopeKey)) return store.transact("$directory", writes);
    const row = toRow({ ...NO_JOURNAL, epoch: randomUUID() });
    return withoutJournal(await store.transact("$directory", [...writes, { kind: "put", row }]));
  },
});

/** Its reads are as fresh as the store's: a kept row is given only after a read of the journal that began later. */
export class CachedDirectory implements Directory {
  readonly #store: Store;
  /** The age limit is for rows that were changed without the journal, as by hand. */
  readonly #kept = new LRUCache<string, { row: Promise<StoredRow | undefined>; atMs: number }>(atMost(20_000));
  readonly #reads = new SharedReads();
  #seen?: Journal & { etag?: string };
  #nextReadAtMs = Number.NEGATIVE_INFINITY;

  constructor(store: Store) {
    this.#store = store;
  }

  async get(key: string): Promise<StoredRow | undefined> {
    if (!isScopeKey(key)) return this.#store.get("$directory", key);
    if (this.#seen === undefined || this.#kept.has(key)) await this.#catchUp();
    const kept = this.#kept.get(key);
    if (kept && performance.now() - kept.atMs < HOUR_MS) return kept.row;
    // It is kept from the start of the read, so that a change which the journal shows meanwhile drops it.
    const row = this.#store.get("$directory", key);
    this.#kept.set(key, { row, atMs: performance.now() });
    return row.catch((error: unknown) => {
      this.#kept.delete(key);
      throw error;
    });
  }

  async transact(writes: readonly Write[]): Promise<Transaction> {
    const changed = writes.map(keyOf).filter(isScopeKey);
    if (changed.length === 0) return this.#store.transact("$directory", writes);
    for (;;) {
      const { epoch, count, keys, etag } = await this.#catchUp();
      const row = toRow({
        epoch,
        count: count + changed.length,
        keys: [...changed, ...keys].slice(0, REMEMBERED_CHANGES),
      });
      const entry: Write = etag ? { kind: "replace", row, etag } : { kind: "create", row };
      const result = await this.#store.transact("$directory", [...writes, entry]);
      if (result.kind === "landed" || result.index < writes.length) return withoutJournal(result);
    }
  }

  #catchUp(): Promise<Journal & { etag?: string }> {
    return this.#reads.read(KEY, async () => {
      await this.#pace();
      const row = await this.#store.get("$directory", KEY);
      if (row) requireKnownFormat(row.format, "The directory's journal");
      const now = row ? journal.parse(fromJson(Buffer.from(row.body).toString())) : NO_JOURNAL;
      const missed = now.epoch === this.#seen?.epoch ? now.count - this.#seen.count : -1;
      if (missed < 0 || missed > now.keys.length) this.#kept.clear();
      else for (const key of now.keys.slice(0, missed)) this.#kept.delete(key);
      this.#seen = { ...now, etag: row?.etag };
      return this.#seen;
    });
  }

  async #pace(): Promise<void> {
    const nowMs = performance.now();
    this.#nextReadAtMs = Math.max(this.#nextReadAtMs + PACE_MS, nowMs - BURST * PACE_MS);
    if (this.#nextReadAtMs > nowMs) await sleep(this.#nextReadAtMs - nowMs);
  }
}
