// The audit trail. An entry is stored in the same transaction as the change that it tells of.

import { z } from "zod";
import type { JsonObject } from "../base/json.ts";
import { logProblem } from "../base/log.ts";
import { jsonObject } from "../language/model/parts.ts";
import { DAY_MS } from "../quota/window.ts";
import type { Clock } from "../storage/clock.ts";
import type { Page } from "../storage/row-reader.ts";
import type { RowStore } from "../storage/row-store.ts";
import { type Change, newestFirstId, type RowType, type Stored } from "../storage/rows.ts";
import type { ScopeId } from "../storage/store.ts";
import { Outage } from "../storage/store.ts";

const KEEP_MS = 365 * DAY_MS;

const entry = z.object({ atMs: z.number(), by: z.string(), action: z.string(), details: jsonObject });
type Entry = z.infer<typeof entry>;

export const auditRow: RowType<Entry> = { prefix: "audit", schema: entry, dueAtMs: ({ atMs }) => atMs + KEEP_MS };

/**
 * A scope's own row is in the directory's partition, which no transaction can share with the scope's. So the entry for a
 * change to it is stored in the directory as `scope|id`, and moved afterwards, at the latest when the trail is next read.
 */
const unmovedRow: RowType<Entry> = { prefix: "audit", schema: entry };

/** The entry for one request. `details` adds what only the change itself knows, such as a new id. */
export interface Audit {
  /** For a change in the scope's partition. */
  inScope(details?: JsonObject): Change[];
  /** For a change to the scope's own row. */
  inDirectory(details?: JsonObject): Change[];
}

export class AuditTrail {
  readonly #rows: RowStore;
  readonly #clock: Clock;

  constructor(rows: RowStore, clock: Clock) {
    this.#rows = rows;
    this.#clock = clock;
  }

  /** Call `finish` once the request has succeeded. If it had nothing to change, that stores the entry by itself. */
  begin(scope: ScopeId, what: Omit<Entry, "atMs">): Audit & { finish(details: JsonObject): Promise<void> } {
    let last: { id: string; after: Entry; isInDirectory: boolean } | undefined;
    const next = (isInDirectory: boolean, details?: JsonObject) => {
      const atMs = this.#clock.nowMs();
      const id = newestFirstId(atMs);
      last = { id, after: { ...what, atMs, details: { ...details, ...what.details } }, isInDirectory };
      return { id, after: last.after };
    };
    return {
      inScope: (details) => [{ type: auditRow, ...next(false, details) }],
      inDirectory(details) {
        const { id, after } = next(true, details);
        return [{ type: unmovedRow, id: `${scope}|${id}`, after }];
      },
      finish: async (details) => {
        if (last === undefined) await this.#rows.commitIfUnchanged(scope, { type: auditRow, ...next(false, details) });
        else if (last.isInDirectory) await this.#tryToMove(scope, last.id);
      },
    };
  }

  async list(scope: ScopeId, page: Page): Promise<Stored<Entry>[]> {
    for await (const unmoved of this.#unmoved(scope)) await this.#move(scope, unmoved);
    return this.#rows.list(scope, auditRow, page);
  }

  /** For a deleted scope, whose trail goes with its partition. */
  async dropUnmoved(scope: ScopeId): Promise<void> {
    for await (const before of this.#unmoved(scope))
      await this.#rows.commitIfUnchanged("$directory", { type: unmovedRow, id: before.id, before });
  }

  #unmoved(scope: ScopeId): AsyncGenerator<Stored<Entry>> {
    return this.#rows.walk("$directory", unmovedRow, { under: `${scope}|`, limit: 100 });
  }

  /** The change and its entry are stored, so an outage now must not make the request look failed. */
  async #tryToMove(scope: ScopeId, id: string): Promise<void> {
    try {
      const unmoved = await this.#rows.read("$directory", unmovedRow, `${scope}|${id}`);
      if (unmoved) await this.#move(scope, unmoved);
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      logProblem("audit-delayed", { scope }, error.message);
    }
  }

  async #move(scope: ScopeId, before: Stored<Entry>): Promise<void> {
    const id = before.id.slice(scope.length + 1);
    await this.#rows.commitIfUnchanged(scope, { type: auditRow, id, after: before.value });
    await this.#rows.commitIfUnchanged("$directory", { type: unmovedRow, id: before.id, before });
  }
}
