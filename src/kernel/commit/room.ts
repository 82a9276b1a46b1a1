// Says whether a scope with a `storageBytes` limit has room. For a scope without one, nothing here calls storage.

import { LRUCache } from "lru-cache";
import { atMost } from "../../base/at-most.ts";
import { describeBytes } from "../../base/bytes.ts";
import { READ_CACHE_MS } from "../../base/read-cache.ts";
import { Refusal } from "../../base/refusal.ts";
import type { RowStore } from "../../storage/row-store.ts";
import { SharedReads } from "../../storage/shared-reads.ts";
import type { ScopeId } from "../../storage/store.ts";
import { bytesIn } from "../../storage/tallies.ts";
import type { ScopeSource } from "../instance/scope.ts";
import { readSlots } from "./index/search.ts";

/** A worker reads the meter again once it has used this share of the room that it last saw. */
const SHARE_ON_TRUST = 1 / 16;

export interface Fill {
  usedBytes: number;
  limitBytes: number;
}

export class StorageFull extends Refusal {
  constructor(what: string, { usedBytes, limitBytes }: Fill) {
    const fill = `The scope stores ${describeBytes(usedBytes)}, and its limit is ${describeBytes(limitBytes)}.`;
    super("storage-full", `There is no room for ${what}. ${fill} An admin can make room, or have storageBytes raised.`);
  }
}

/** What this process knows of one scope. */
interface Account {
  /** What was let in, and is not stored yet. */
  claims: Set<{ bytes: number; ended: Promise<void> }>;
  /** The sum of this process's own changes to the meter. */
  changed: number;
  reading?: Reading;
}

interface Reading {
  usedBytes: number;
  atMs: number;
  /** `changed` as the read began. A change since then may or may not be in the figure. */
  changed: number;
}

const isRecent = (reading?: Reading): reading is Reading =>
  reading !== undefined && performance.now() - reading.atMs < READ_CACHE_MS;

const unseenBytes = ({ claims, changed }: Account, reading: Reading) =>
  [...claims].reduce((sum, { bytes }) => sum + bytes, Math.max(0, changed - reading.changed));

function hold({ claims }: Account, bytes: number): () => void {
  let end = () => {};
  const ended = new Promise<void>((resolve) => {
    end = resolve;
  });
  const claim = { bytes, ended };
  claims.add(claim);
  return () => {
    claims.delete(claim);
    end();
  };
}

/** Something that asks for room. */
interface Claim {
  /** For the refusal, such as "a new instance". */
  what: string;
  bytes: number;
  /** Otherwise it is let in while there is any room at all. */
  mustFit?: boolean;
}

interface RoomObserver {
  beforeReading(scope: ScopeId): Promise<void>;
  /** Is given each reading of a scope that has a limit. */
  onReading(scope: ScopeId, fill: Fill, hasRefused: boolean): Promise<void>;
  /** The fills, as shares of the limit, that it should hear of promptly. */
  marks: readonly number[];
}

export class Room {
  observer: RoomObserver | undefined;
  readonly #rows: RowStore;
  readonly #scopes: ScopeSource;
  readonly #reads = new SharedReads();
  readonly #accounts = new LRUCache<ScopeId, Account>({
    ...atMost(10_000),
    memoMethod: () => ({ claims: new Set(), changed: 0 }),
  });

  constructor(rows: RowStore, scopes: ScopeSource) {
    this.#rows = rows;
    this.#scopes = scopes;
    rows.afterMetering = (scope, bytes) => this.#noteChange(scope, bytes);
  }

  async usedBytes(scope: ScopeId): Promise<number> {
    return (await this.#read(scope)).usedBytes;
  }

  async hasLimit(scope: ScopeId): Promise<boolean> {
    return (await this.#limitOf(scope)) !== undefined;
  }

  /**
   * Throws `StorageFull`, or keeps the room from this process's other callers until the function that it gives is
   * called. Call that once the bytes are stored or given up. Only a fresh meter and a fresh limit lead to a refusal.
   */
  async claim(scope: ScopeId, { what, bytes, mustFit }: Claim): Promise<() => void> {
    const cachedLimit = await this.#limitOf(scope);
    if (cachedLimit === undefined) return () => {};
    const account = this.#accounts.memo(scope);
    if (this.#isTrusted(account, cachedLimit, bytes)) return hold(account, bytes);
    const needed = mustFit ? bytes : 1;
    for (let limitBytes = cachedLimit; ; await Promise.all([...account.claims].map(({ ended }) => ended))) {
      const reading = await this.#read(scope);
      const isFull = () => reading.usedBytes + needed > limitBytes;
      if (isFull()) limitBytes = (await this.#scopes.getFresh(scope))?.limits.storageBytes ?? Number.POSITIVE_INFINITY;
      const [unseen, room] = [unseenBytes(account, reading), limitBytes - reading.usedBytes];
      // Other workers see the same room. So near the limit this one lets in one at a time, and reads again after each.
      const mustWait = account.claims.size > 0 ? unseen + bytes > room * SHARE_ON_TRUST : unseen + needed > room;
      if (mustWait && !isFull()) continue;
      const fill = { usedBytes: reading.usedBytes, limitBytes };
      const release = isFull() ? undefined : hold(account, bytes);
      await this.observer?.onReading(scope, fill, release === undefined);
      if (release) return release;
      throw new StorageFull(what, fill);
    }
  }

  /** Refuses if the scope is past its limit now. This finds what other workers let in at the same moment. */
  async requireWithinLimit(scope: ScopeId, what: string, ownBytes: number): Promise<void> {
    const usedBytes = await this.usedBytes(scope);
    if (usedBytes <= ((await this.#limitOf(scope)) ?? usedBytes)) return;
    const limitBytes = (await this.#scopes.getFresh(scope))?.limits.storageBytes ?? usedBytes;
    if (usedBytes > limitBytes) throw new StorageFull(what, { usedBytes: usedBytes - ownBytes, limitBytes });
  }

  async #limitOf(scope: ScopeId): Promise<number | undefined> {
    return (await this.#scopes.get(scope))?.limits.storageBytes;
  }

  /** Whether the last reading is recent, and so far below the limit that these bytes cannot matter. */
  #isTrusted(account: Account, limit: number, bytes: number): boolean {
    const { reading } = account;
    return isRecent(reading) && unseenBytes(account, reading) + bytes < (limit - reading.usedBytes) * SHARE_ON_TRUST;
  }

  #read(scope: ScopeId): Promise<Reading> {
    return this.#reads.read(scope, async () => {
      await this.observer?.beforeReading(scope);
      const account = this.#accounts.memo(scope);
      const began = { atMs: performance.now(), changed: account.changed };
      account.reading = { ...began, usedBytes: bytesIn(await readSlots(this.#rows, scope)) };
      return account.reading;
    });
  }

  async #noteChange(scope: ScopeId, bytes: number): Promise<void> {
    const account = this.#accounts.memo(scope);
    account.changed += bytes;
    const limitBytes = await this.#limitOf(scope);
    if (limitBytes === undefined || this.observer === undefined) return;
    const { usedBytes: seen = 0, changed = 0 } = account.reading ?? {};
    const expected = seen + account.changed - changed;
    const isPast = (used: number, share: number) => used >= share * limitBytes;
    const hasCrossed = this.observer.marks.some((share) => isPast(seen, share) !== isPast(expected, share));
    if (!hasCrossed && isRecent(account.reading)) return;
    await this.observer.onReading(scope, { usedBytes: await this.usedBytes(scope), limitBytes }, false);
  }
}
