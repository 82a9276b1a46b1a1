import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { logProblem } from "../base/log.ts";
import type { Clock } from "./clock.ts";
import { blobFolder, type NewBlob } from "./codec.ts";
import type { DueScopeIndex } from "./due-scope-index.ts";
import type { GroupCommit } from "./group-commit.ts";
import { READ_LEASE_MS } from "./leased-reads.ts";
import type { Debit } from "./ledger/book.ts";
import { meteredOf } from "./meter.ts";
import { type ReaderNeeds, RowReader } from "./row-reader.ts";
import { type Alongside, type Change, isLeased, type RowType, rowKey, type Stored } from "./rows.ts";
import { isScope, keyOf, Outage, type Partition, type ScopeId } from "./store.ts";
import { announceBlobs, removeStrayBlobs, strayBlobsRow } from "./stray-blobs.ts";
import { bytesShifted, type Shift } from "./tallies.ts";
import type { WakeQueue } from "./wake-queue.ts";
import { dueOf, type Writes, writesFor } from "./writes.ts";

/**
 * How many commit ids a row keeps. A worker whose commit reported failure looks for its id among them, to see whether
 * it landed after all, even if others have written the row since.
 */
const REMEMBERED_COMMITS = 16;

export interface CommitOptions {
  /** Other rows of the partition, changed in the same transaction. */
  also?: readonly Change[];
  /** Blobs that the rows name. They are stored first. */
  blobs?: readonly NewBlob[];
  debit?: Debit;
  /** The committer goes on working on the row, so its due time is only a deadline and needs no queue message. */
  isAttended?: boolean;
}

export type Committed<T> =
  /** `stored` is missing after a deletion, or if another commit has followed already. */
  | { kind: "landed"; stored?: Stored<T> }
  /** Someone else changed the row. Decide again from `current`. */
  | { kind: "conflict"; current?: Stored<T> }
  /** The row is as expected, but another row of the commit is not. */
  | { kind: "blocked"; key: string }
  | { kind: "over-quota" };

interface Needs extends ReaderNeeds {
  clock: Clock;
  groups: Pick<GroupCommit, "submit">;
  dueScopes: DueScopeIndex;
  wakeQueue: WakeQueue;
}

/** Typed rows. A commit changes a row and its index rows in one transaction, if nobody has changed it meanwhile. */
export class RowStore extends RowReader {
  /** Runs once a commit has changed what a scope stores, by so many bytes. A crash can skip it. */
  afterMetering: ((scope: ScopeId, bytes: number) => Promise<void>) | undefined;
  readonly #needs: Needs;

  constructor(needs: Needs) {
    super(needs);
    this.#needs = needs;
  }

  async commitIfUnchanged<T>(
    partition: Partition,
    head: Change<T>,
    options: CommitOptions = {},
  ): Promise<Committed<T>> {
    const { codec, clock } = this.#needs;
    const writes = await writesFor(codec, partition, [head, ...(options.also ?? [])]);
    const blobs = [...(options.blobs ?? []), ...writes.blobs];
    if (blobs.length === 0) return this.#commit(partition, head, writes, options);
    // A guessed row may have been purged long ago, and then nothing would delete these blobs.
    if (head.before && this.guesses.has(head.before)) {
      const current = await this.read(partition, head.type, head.id);
      if (current?.etag !== head.before.etag) return { kind: "conflict", current };
    }

    const storeAndCommit = async () => {
      await Promise.all(blobs.map((blob) => codec.putBlob(blob)));
      return this.#commit(partition, head, writes, options);
    };
    const names = blobs.map(({ name }) => name);
    const folder = blobFolder(partition, rowKey(head.type, head.id));
    const arePurgedAnyway = head.before && head.type.purgesItsBlobs && names.every((name) => name.startsWith(folder));
    if (!isScope(partition) || arePurgedAnyway) return storeAndCommit();
    const note = await announceBlobs(this, partition, names, clock.nowMs());
    const withdrawal = await writesFor(codec, partition, [{ type: strayBlobsRow, id: note.id, before: note }]);
    writes.own.push(...withdrawal.own);
    writes.indexes.push(...withdrawal.indexes);
    const result = await storeAndCommit();
    if (result.kind === "landed") return result;
    await removeStrayBlobs(this, partition, note);
    if (result.kind === "blocked" && result.key === rowKey(strayBlobsRow, note.id))
      throw new Outage("The commit took so long that its blobs were removed.");
    return result;
  }

  /**
   * Applies `change` to the row until it lands. Returning the value it was given writes nothing, and undefined deletes
   * the row. Changes pushed to `also`, and those of `alongside`, land in the same transaction.
   */
  async update<T>(
    partition: Partition,
    type: RowType<T>,
    id: string,
    change: (value: T | undefined, also: Change[]) => T | undefined | Promise<T | undefined>,
    alongside?: Alongside,
  ): Promise<{ before?: T; after?: T }> {
    for (let before = await this.read(partition, type, id); ; ) {
      const also: Change[] = [];
      const after = await change(before?.value, also);
      if (after === before?.value) return { before: after, after };
      also.push(...(alongside?.() ?? []));
      const result = await this.commitIfUnchanged(partition, { type, id, before, after }, { also });
      if (result.kind === "landed") return { before: before?.value, after };
      if (result.kind === "conflict") before = result.current;
    }
  }

  async deleteBlobs(names: readonly string[]): Promise<void> {
    await Promise.all(names.map((name) => this.#needs.store.deleteBlob(name)));
  }

  /** For blobs that a landed commit no longer names. An outage must not make that commit look failed. */
  async discardBlobs(names: readonly string[]): Promise<void> {
    try {
      await this.deleteBlobs(names);
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      logProblem("blob-not-deleted", {}, error.message);
    }
  }

  /** Marks the scope as due, transacts, and then queues a message for each new due time. */
  async #commit<T>(partition: Partition, head: Change<T>, writes: Writes, options: CommitOptions) {
    const { dueScopes, wakeQueue } = this.#needs;
    const changes = [head, ...(options.also ?? [])];
    const dues = changes.flatMap((change) => {
      const atMs = dueOf(change.type, change.after);
      const isNew = atMs !== undefined && atMs !== dueOf(change.type, change.before?.value);
      return isNew && isScope(partition) ? { scope: partition, atMs, isHead: change === head } : [];
    });
    const marks = await Promise.all(dues.map(({ scope, atMs }) => dueScopes.mark(scope, atMs)));
    const result = await this.#transact(partition, head, writes, options.debit);
    if (result.kind !== "landed") return result;

    await Promise.all(marks.map((mark) => dueScopes.confirm(mark)));
    await Promise.all([
      ...dues.map(({ scope, atMs, isHead }) => (isHead && options.isAttended) || wakeQueue.wake(scope, atMs)),
      changes.some(({ type, before }) => isLeased(type, before)) && sleep(READ_LEASE_MS),
      this.discardBlobs(changes.flatMap(({ before }) => before?.blob ?? [])),
      this.#tellOfMetering(partition, writes.shifts),
    ]);
    return result;
  }

  /** A failure here must not make a landed commit look failed. */
  async #tellOfMetering(partition: Partition, shifts: readonly Shift[]): Promise<void> {
    const bytes = bytesShifted(shifts);
    if (bytes === 0 || !isScope(partition)) return;
    await this.afterMetering?.(partition, bytes).catch((error: unknown) =>
      logProblem(error instanceof Outage ? "alert-delayed" : "alert-failed", { scope: partition }, String(error)),
    );
  }

  /** Storage may refuse a repeat of a transaction that has landed, so each commit has an id to recognise it by. */
  async #transact<T>(partition: Partition, head: Change<T>, given: Writes, debit?: Debit): Promise<Committed<T>> {
    const { id, type, before, after } = head;
    const commitId = randomUUID().slice(-12);
    const commits = [commitId, ...(before?.commits ?? [])].slice(0, REMEMBERED_COMMITS);
    const row = given.own[0]?.kind === "delete" ? undefined : given.own[0]?.row;
    if (row) row.commits = commits.join(" ");

    for (let writes = [...given.own, ...given.indexes]; ; ) {
      const result = await this.#needs.groups.submit(partition, writes, debit, given.shifts);
      if (result.kind === "over-quota") return result;
      if (result.kind === "landed") {
        const { etag } = result;
        if (type.awaitsChange) {
          const isKept = row && etag && after !== undefined && type.awaitsChange(after);
          this.lastWritten.replace(partition, rowKey(type, id), before?.etag, isKept ? { etag, ...row } : undefined);
        }
        const notes = row && { commits, blob: row.blob, metered: meteredOf(row) };
        const stored = after !== undefined && notes && etag ? { id, value: after, etag, ...notes } : undefined;
        return { kind: "landed", stored };
      }
      const current = await this.read(partition, type, id);
      if (after === undefined ? current === undefined : current?.commits.includes(commitId))
        return { kind: "landed", stored: current?.commits[0] === commitId ? current : undefined };
      if (current?.etag !== before?.etag) return { kind: "conflict", current };
      if (result.write.kind !== "delete" || !given.indexes.includes(result.write))
        return { kind: "blocked", key: keyOf(result.write) };
      // An index row is already gone, as a due row is once it has been postponed. That must not hold its owner back.
      writes = writes.filter((write) => write !== result.write);
    }
  }
}
