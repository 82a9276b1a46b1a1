import { DAY_MS } from "../../quota/window.ts";
import { Superseded } from "../../storage/codec.ts";
import { purgePage } from "../../storage/purge.ts";
import { Unreadable } from "../../storage/row-reader.ts";
import type { CommitOptions } from "../../storage/row-store.ts";
import type { RowType } from "../../storage/rows.ts";
import { keysUnder, rowKey } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import type { ScopeId } from "../../storage/store.ts";
import type { Feature } from "../feature/feature.ts";
import { historyRow } from "../instance/history.ts";
import { hasUpkeep } from "../instance/next-work.ts";
import type { Instance, Tombstone } from "../instance/record.ts";
import { unlessUnreadable } from "./index/earlier.ts";
import type { Snapshot } from "./rows.ts";
import { instanceFolder, receiptRow } from "./rows.ts";

const TOMBSTONE_LIFE_MS = 365 * DAY_MS;
const INDEXED_ROWS_AT_ONCE = 10;

interface Needs extends Pick<Storage, "rows" | "store" | "clock"> {
  instanceRow: RowType<Instance | Tombstone>;
  features: readonly Feature[];
}

/** Deletes an instance whose retention is over, with all its rows and blobs. */
export class CleanUp {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  isDue({ value }: Snapshot): boolean {
    const nowMs = this.#needs.clock.nowMs();
    if (value.status === "gone") return value.dueAtMs <= nowMs;
    if (value.ended === undefined || value.ended.cleanUpAtMs > nowMs) return false;
    return value.outbox.length === 0 && !hasUpkeep(value, this.#needs.features, nowMs);
  }

  /**
   * Does one page of the work. A tombstone replaces the snapshot first, so that nobody reads or retries an instance
   * whose parts are being deleted. The tombstone is due again until they are all gone, and is itself deleted after a year.
   */
  async run(scope: ScopeId, snapshot: Snapshot): Promise<void> {
    const { rows, clock, instanceRow } = this.#needs;
    const { id, value } = snapshot;
    const nowMs = clock.nowMs();
    const replace = (before: Snapshot, after?: Tombstone, options?: CommitOptions) =>
      rows.commitIfUnchanged(scope, { type: instanceRow, id, before, after }, options);
    if (value.status === "gone" && value.isPurged) {
      await replace(snapshot);
      return;
    }
    let buried: Snapshot | undefined = snapshot;
    if (value.status !== "gone") {
      const result = await replace(snapshot, { status: "gone", isPurged: false, dueAtMs: nowMs }, { isAttended: true });
      buried = result.kind === "landed" ? result.stored : undefined;
    }
    if (buried === undefined) return;
    const isPurged = await this.#purge(scope, id);
    await replace(buried, { status: "gone", isPurged, dueAtMs: nowMs + (isPurged ? TOMBSTONE_LIFE_MS : 1) });
  }

  async #purge(scope: ScopeId, id: string): Promise<boolean> {
    const { store, features } = this.#needs;
    const rowsOf = (type: RowType<unknown>) => keysUnder(rowKey(type, `${id}|`));
    for (const type of [receiptRow, ...features.flatMap(({ instanceRows = [] }) => instanceRows)])
      if (!(await (type.indexes ? this.#purgeWithIndexes(scope, type, id) : purgePage(store, scope, rowsOf(type)))))
        return false;
    return purgePage(store, scope, rowsOf(historyRow), instanceFolder(scope, id));
  }

  /** Only a row's value tells which index rows it has, so each is read, and deleted in a commit of its own. */
  async #purgeWithIndexes(scope: ScopeId, type: RowType<unknown>, id: string): Promise<boolean> {
    const { rows } = this.#needs;
    try {
      const page = await rows.list(scope, type, { under: `${id}|`, limit: INDEXED_ROWS_AT_ONCE });
      for (const before of page) await rows.commitIfUnchanged(scope, { type, id: before.id, before });
      return page.length < INDEXED_ROWS_AT_ONCE;
    } catch (error) {
      if (!(error instanceof Unreadable || error instanceof Superseded)) throw error;
      await this.#purgeUnreadable(scope, type, id);
      return false;
    }
  }

  /** A row that is damaged, or sealed with a lost key, must not keep the rest of the instance. Its index rows stay. */
  async #purgeUnreadable(scope: ScopeId, type: RowType<unknown>, id: string): Promise<void> {
    const { rows, store } = this.#needs;
    const range = keysUnder(rowKey(type, `${id}|`));
    const unreadable = new Set<string>();
    for (const { key } of await store.list(scope, { ...range, limit: INDEXED_ROWS_AT_ONCE }))
      if (!(await rows.read(scope, type, key.slice(type.prefix.length + 1)).catch(unlessUnreadable)))
        unreadable.add(key);
    await purgePage(store, scope, range, undefined, (key) => !unreadable.has(key));
  }
}
