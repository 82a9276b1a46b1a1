import { z } from "zod";

const SEGMENT = "[a-z0-9-]{1,63}";

export const scopeId = z
  .string()
  .regex(
    new RegExp(`^${SEGMENT}(\\.${SEGMENT}){0,4}$`),
    "A scope id is up to five segments of lower-case letters, digits and hyphens, joined by dots.",
  )
  .brand("ScopeId");
export type ScopeId = z.infer<typeof scopeId>;

export type Partition = ScopeId | "$agenda" | "$directory";

export const isScope = (partition: Partition): partition is ScopeId => !partition.startsWith("$");

/** The version of every row, blob and message that this build writes. */
export const FORMAT = 6;

export interface Row {
  key: string;
  format: number;
  body: Uint8Array;
  /** Where the body is, when it is too large for a row. */
  blob?: string;
  /** The ids of the latest commits to this row. */
  commits?: string;
  /** What the row counts for in the scope's storage. See meter.ts. */
  meter?: string;
  /** What a listing can filter on. */
  tags?: Record<string, string>;
}

export interface StoredRow extends Row {
  etag: string;
}

export type Write =
  | { kind: "create" | "put"; row: Row }
  | { kind: "replace"; row: Row; etag: string }
  /** Unconditional, and refused if the row is missing. */
  | { kind: "delete"; key: string };

export function keyOf(write: Write): string {
  return write.kind === "delete" ? write.key : write.row.key;
}

/** Keys above `after` and below `before`, in order. */
export interface Range {
  after: string;
  before: string;
  limit: number;
  tags?: Record<string, string>;
}

export type Transaction = { kind: "landed"; etags: (string | undefined)[] } | { kind: "refused"; index: number };

export interface StoredBlob {
  format: number;
  body: Uint8Array;
}

/** All that Weir asks of a storage account. Any call may throw an `Outage`, and a write that did may still have landed. */
export interface Store {
  get(partition: Partition, key: string): Promise<StoredRow | undefined>;
  /** Returns fewer rows than the limit only at the end of the range. */
  list(partition: Partition, range: Range): Promise<StoredRow[]>;
  /** All or nothing. A refusal may be of this very transaction, repeated after it had landed. */
  transact(partition: Partition, writes: readonly Write[]): Promise<Transaction>;
  /** Once this has ended, the caller may overwrite the body. */
  putBlob(name: string, blob: StoredBlob): Promise<void>;
  /** With `into`, which must be large enough, the body is read into its start. */
  getBlob(name: string, into?: Uint8Array): Promise<StoredBlob | undefined>;
  deleteBlob(name: string): Promise<void>;
  listBlobs(prefix: string, limit: number): Promise<string[]>;
  /**
   * Uses the queue of the scope's account. The local host polls at once for a message that it sent itself, unless that
   * is meant for other workers.
   */
  send(message: string, delaySeconds: number, options?: { isForOthers: boolean; scope?: ScopeId }): Promise<void>;
  /** Of the scope's account, or else of the first. */
  queueLengths(scope?: ScopeId): Promise<{ work: number; poison: number }>;
}

export const MAX_TRANSACTION_WRITES = 100;
/** Bodies travel as base64, and the whole transaction must stay under 4 MiB. */
export const MAX_TRANSACTION_BODY_BYTES = 2 * 1024 * 1024;

/** A call on rows or the queue ends within the sum of these. */
export const LONGEST_WAIT_TO_SEND_MS = 30_000;
export const CALL_TIMEOUT_MS = 10_000;

/** Storage cannot serve this now. It is nobody's fault, suspends nothing, and is tried again later. */
export class Outage extends Error {}

/** An outage that more load would make worse: storage says that it is busy, or does not answer in time. */
export class Busy extends Outage {}

/** Background work slows down for busy storage, and reports it only once it has served nothing for this long. */
export const BUSY_PATIENCE_MS = 30_000;

/** A newer release wrote this. It is left untouched for a worker that can read it. */
export function requireKnownFormat(format: number, what: string): void {
  if (format > FORMAT) throw new Outage(`${what} has format ${format}, and this release reads up to ${FORMAT}.`);
}
