import { randomBytes } from "node:crypto";
import type { z } from "zod";
import type { Metered } from "./meter.ts";
import type { Partition, Range } from "./store.ts";

/** Sorts after every character that a key holds. */
const LAST = "\u00ff";

/** One kind of row. Its key is `prefix|id`. */
export interface RowType<T> {
  prefix: string;
  schema: z.ZodType<T>;
  /**
   * Brings what an earlier release stored up to `schema`, for example by filling in a new field. It runs on every read,
   * before the schema is checked. `format` is the one that the row was written in.
   */
  upgrade?(stored: unknown, format: number): unknown;
  /**
   * For a value of which a part is kept in other rows. `own` gives what this row holds, and `whole` puts the rest back
   * on every read. It throws `Superseded` if one of those rows is gone.
   */
  split?: { own(value: T): T; whole(own: T, partition: Partition): Promise<T> };
  /** Index rows are a function of the value and change in its commit, so they cannot disagree with it. */
  indexes?(value: T, id: string): IndexRow[];
  /**
   * For a row that is read often and changed seldom. `readShared` may reuse it for a quarter of a second, and a change
   * waits that long before it returns, so nobody sees the old value afterwards. With `even-if-missing` the same
   * holds while there is no such row, so creating it waits too.
   */
  isLeased?: true | "even-if-missing";
  /** Whether someone is expected to change the row next, so that the worker which wrote it keeps a copy to `guess` from. */
  awaitsChange?(value: T): boolean;
  /** A token names the row and its scope, so the row is read before anything is known of that scope. */
  isNamedByToken?: true;
  /** The group that the row counts in, if any. See tallies.ts. */
  member?(value: T): Member | undefined;
  /** For a row that counts towards the scope's storage. A deletion is not guarded, so its bytes must be settled by then. */
  meter?: {
    /** `textBytes` is the size of its JSON and its parts' JSON. */
    bytes(value: T, textBytes: number): number;
    /** Whether a small change may wait for a later commit to be counted. */
    mayLag?(value: T): boolean;
  };
  /** It counts for the metered row that heads each commit in which it is written, and lives as long as that does. */
  isPart?: true;
  tags?(value: T): Record<string, string>;
  isSealed?(value: T): boolean | undefined;
  /** The row's own clean-up empties its folder of blobs, so a failed change to it leaves nothing behind for good. */
  purgesItsBlobs?: true;
  /** When a worker must next look at the row. Its commit then writes a due row, and sees to it that a worker wakes. */
  dueAtMs?(value: T): number | undefined;
}

export interface Member {
  group: string;
  /** A time that never changes, such as when the row was created. */
  atMs: number;
  /** The workflow in whose usage the row's creation counts as a start. */
  workflow?: string;
}

export interface IndexRow {
  key: string;
  /** The row is rewritten only when this changes. */
  revision?: string;
  value?: () => unknown;
  tags?: Record<string, string>;
  /** The commit is blocked if the key is taken. */
  isUnique?: true;
}

export interface Stored<T> {
  id: string;
  value: T;
  etag: string;
  commits: readonly string[];
  metered?: Metered;
  blob?: string;
}

/** Creates, replaces or deletes one row. A replacement is guarded by the ETag of `before`; a deletion is not. */
export interface Change<T = unknown> {
  type: RowType<T>;
  id: string;
  before?: Stored<T>;
  after?: T;
  /** Overrides the type's `isSealed`, for a row whose value does not show whether it holds a secret. */
  isSealed?: boolean;
}

/** Gives further changes for the same transaction, such as an audit entry. It is called only if something is written. */
export type Alongside = () => Change[];

export const isLeased = (type: Pick<RowType<unknown>, "isLeased">, stored: Stored<unknown> | undefined): boolean =>
  stored ? type.isLeased !== undefined : type.isLeased === "even-if-missing";

const LATEST_MS = 10 ** 15 - 1;

/** The start of an id that sorts later times first. */
export const newestFirst = (atMs: number) => String(LATEST_MS - atMs).padStart(15, "0");

/** A new id, for a kind of row that is listed newest first. */
export const newestFirstId = (atMs: number) => `${newestFirst(atMs)}-${randomBytes(4).toString("hex")}`;

export function rowKey({ prefix }: { prefix: string }, id: string): string {
  return `${prefix}|${id}`;
}

/** The keys that start with a prefix. */
export function keysUnder(prefix: string): Pick<Range, "after" | "before"> {
  return { after: prefix, before: prefix + LAST };
}
