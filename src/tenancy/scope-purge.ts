// Empties a deleted scope's partition and its folder of blobs.

import { z } from "zod";
import { READ_CACHE_MS } from "../base/read-cache.ts";
import type { DueHandler } from "../kernel/feature/handlers.ts";
import { deleteWhenDue } from "../kernel/feature/handlers.ts";
import { purgePage } from "../storage/purge.ts";
import type { RowType } from "../storage/rows.ts";
import { keysUnder } from "../storage/rows.ts";
import type { Storage } from "../storage/storage.ts";
import type { ScopeId } from "../storage/store.ts";
import { CALL_TIMEOUT_MS, LONGEST_WAIT_TO_SEND_MS } from "../storage/store.ts";
import { tallyRow } from "../storage/tallies.ts";
import { meteringRow } from "../storage/usage/rows.ts";
import type { AuditTrail } from "./audit.ts";

/** Until then a worker may still have the scope cached, and would trip over rows that vanish under it. */
const NOTICED_AFTER_MS = READ_CACHE_MS + 1000;
/** A write that such a worker began may be slow to land, so the purge looks once more after this. */
const LAST_WRITE_AFTER_MS = NOTICED_AFTER_MS + LONGEST_WAIT_TO_SEND_MS + CALL_TIMEOUT_MS;
const ID = "scope";

/** Keeps queue messages coming for a deleted scope until its partition is empty. */
const purgeRow: RowType<{ atMs: number }> = {
  prefix: "purge",
  schema: z.object({ atMs: z.number() }),
  dueAtMs: ({ atMs }) => atMs,
};

const isPurgeRow = (key: string) => /^(d\|[^|]+\|)?purge\|scope$/.test(key);

/** In order, how the keys begin of the rows that hold usage. They stay until no debit can land any more. */
const USAGE_KEYS = ["ledger", `${tallyRow.prefix}|`, `${meteringRow.prefix}|`].map(keysUnder);
const EVERY_KEY = keysUnder("");
const OTHER_KEYS = [EVERY_KEY.after, ...USAGE_KEYS.map(({ before }) => before)].map((after, index) => ({
  after,
  before: USAGE_KEYS[index]?.after ?? EVERY_KEY.before,
}));

interface Needs extends Pick<Storage, "rows" | "store" | "clock" | "ledgers" | "trees" | "usageDays"> {
  audit: Pick<AuditTrail, "dropUnmoved">;
}

export class ScopePurge {
  /** The row is due although its scope lives, so the deletion that wrote it was cut short. */
  readonly dueHandler: DueHandler;
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
    this.dueHandler = deleteWhenDue(needs, purgeRow);
  }

  /** Comes before the scope is marked as deleted, so that no crash can leave its data behind. */
  async schedule(scope: ScopeId): Promise<void> {
    const { rows, clock, usageDays } = this.#needs;
    await usageDays.adopt(scope);
    await rows.update(scope, purgeRow, ID, () => ({ atMs: clock.nowMs() + LAST_WRITE_AFTER_MS }));
  }

  /** Does one page. Gives when to go on, unless the purge's own row will see to that. */
  async advance(scope: ScopeId, deletedAtMs: number): Promise<number | undefined> {
    const { rows, clock, ledgers, usageDays, audit } = this.#needs;
    if (clock.nowMs() < deletedAtMs + NOTICED_AFTER_MS) return deletedAtMs + NOTICED_AFTER_MS;
    const isLast = clock.nowMs() >= ((await rows.read(scope, purgeRow, ID))?.value.atMs ?? 0);
    if (isLast) await usageDays.push(scope, { isDeleted: true });
    for (const keys of isLast ? [EVERY_KEY] : OTHER_KEYS) if (!(await this.#page(scope, keys))) return 0;
    await audit.dropUnmoved(scope);
    // CPU that is still to be written would join the next commit, and so bring the ledger back.
    ledgers.forget(scope);
    if (isLast) await this.#removeOwnRows(scope);
    return undefined;
  }

  /** Before the id is used again. */
  async complete(scope: ScopeId): Promise<void> {
    await this.#needs.usageDays.push(scope, { isDeleted: true });
    while (!(await this.#page(scope, EVERY_KEY)));
    await this.#needs.audit.dropUnmoved(scope);
    this.#needs.ledgers.forget(scope);
  }

  /** A due row that was postponed does not go with its owner, and no worker takes it up in a deleted scope. */
  async #removeOwnRows(scope: ScopeId): Promise<void> {
    await this.#needs.rows.update(scope, purgeRow, ID, () => undefined);
    await purgePage(this.#needs.store, scope, EVERY_KEY, undefined, (key) => !isPurgeRow(key));
  }

  async #page(scope: ScopeId, keys: typeof EVERY_KEY): Promise<boolean> {
    await this.#needs.trees.withdraw(scope);
    return purgePage(this.#needs.store, scope, keys, `${scope}/`, isPurgeRow);
  }
}
