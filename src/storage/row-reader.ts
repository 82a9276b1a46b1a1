import { fromJson } from "../base/json.ts";
import type { Accounts } from "./accounts/accounts.ts";
import { type Codec, Superseded } from "./codec.ts";
import { LastWritten } from "./last-written.ts";
import { LeasedReads } from "./leased-reads.ts";
import { meteredOf } from "./meter.ts";
import { isLeased, keysUnder, type RowType, rowKey, type Stored } from "./rows.ts";
import { Outage, type Partition, type Range, type Store, type StoredRow } from "./store.ts";

export interface Page {
  /** Only ids that start with this. */
  under?: string;
  afterId?: string;
  beforeId?: string;
  limit: number;
  tags?: Range["tags"];
}

/** A row is damaged, or this release has a bug in reading it. Unlike an outage, waiting will not help. */
export class Unreadable extends Error {}

export interface ReaderNeeds {
  accounts: Pick<Accounts, "requireListed">;
  store: Store;
  codec: Codec;
}

/** Reads typed rows: decodes them, upgrades those of earlier formats, and checks them against their schemas. */
export class RowReader {
  protected readonly lastWritten = new LastWritten();
  /** What `guess` has given out. */
  protected readonly guesses = new WeakSet<object>();
  readonly #needs: ReaderNeeds;
  readonly #reads = new LeasedReads();

  constructor(needs: ReaderNeeds) {
    this.#needs = needs;
  }

  async read<T>(partition: Partition, type: RowType<T>, id: string): Promise<Stored<T> | undefined> {
    for (let seenEtag: string | undefined; ; ) {
      const row = await this.#needs.store.get(partition, rowKey(type, id));
      if (type.awaitsChange) this.lastWritten.check(partition, rowKey(type, id), row?.etag);
      if (row === undefined && type.isNamedByToken) await this.#needs.accounts.requireListed(partition);
      try {
        return row && (await this.#decode(partition, type, row));
      } catch (error) {
        if (!(error instanceof Superseded)) throw error;
        if (row?.etag === seenEtag) throw new Unreadable(error.message);
        seenEtag = row?.etag;
      }
    }
  }

  /** The row as this worker last wrote it, with no call to storage. Only a commit that lands on it shows that it is right. */
  async guess<T>(partition: Partition, type: RowType<T>, id: string): Promise<Stored<T> | undefined> {
    const row = this.lastWritten.guess(partition, rowKey(type, id));
    const stored = row && (await this.#decode(partition, type, row, { isOwn: true }));
    if (stored) this.guesses.add(stored);
    return stored;
  }

  /** As fresh as `read`, for rows that many requests ask for at once. The value is shared, so it must not be changed. */
  readShared<T>(partition: Partition, type: RowType<T>, id: string): Promise<Stored<T> | undefined> {
    const read = () => this.read(partition, type, id);
    return this.#reads.read(`${partition}/${rowKey(type, id)}`, read, (stored) => isLeased(type, stored));
  }

  async list<T>(partition: Partition, type: RowType<T>, page: Page): Promise<Stored<T>[]> {
    const { under = "", afterId, beforeId, limit, tags } = page;
    const range = keysUnder(rowKey(type, under));
    const after = afterId === undefined || afterId < under ? range.after : rowKey(type, afterId);
    const before = beforeId === undefined ? range.before : rowKey(type, beforeId);
    const rows = await this.#needs.store.list(partition, { after, before, limit, tags });
    return Promise.all(rows.map((row) => this.#decode(partition, type, row)));
  }

  /** Every row that `list` would give, read a page at a time. `limit` is the size of a page. */
  async *walk<T>(partition: Partition, type: RowType<T>, page: Page): AsyncGenerator<Stored<T>> {
    for (let { afterId } = page; ; ) {
      const rows = await this.list(partition, type, { ...page, afterId });
      yield* rows;
      afterId = rows[page.limit - 1]?.id;
      if (afterId === undefined) return;
    }
  }

  /** A row that this worker wrote itself needs no check. */
  async #decode<T>(partition: Partition, type: RowType<T>, row: StoredRow, { isOwn = false } = {}): Promise<Stored<T>> {
    try {
      const stored: unknown = fromJson(await this.#needs.codec.fromRow(row));
      const own = isOwn ? (stored as T) : type.schema.parse(type.upgrade ? type.upgrade(stored, row.format) : stored);
      const value = type.split ? await type.split.whole(own, partition) : own;
      const id = row.key.slice(type.prefix.length + 1);
      return {
        id,
        value,
        etag: row.etag,
        commits: row.commits?.split(" ") ?? [],
        blob: row.blob,
        metered: meteredOf(row),
      };
    } catch (error) {
      if (error instanceof Outage || error instanceof Superseded) throw error;
      // A parser's message may quote the row, and a tenant's data must stay out of the log.
      const why = error instanceof Error ? error.name : "unknown";
      throw new Unreadable(`The row ${row.key} cannot be read (${why}).`, { cause: error });
    }
  }
}
