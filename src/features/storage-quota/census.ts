// Counts what earlier releases stored. It goes through a scope once, when the scope's meter is first read.

import { LRUCache } from "lru-cache";
import { z } from "zod";
import { atMost } from "../../base/at-most.ts";
import { fromJson } from "../../base/json.ts";
import { inLanes } from "../../base/promises.ts";
import { instanceRowFor } from "../../kernel/commit/rows.ts";
import type { Feature } from "../../kernel/feature/feature.ts";
import { historyRow } from "../../kernel/instance/history.ts";
import { HOUR_MS } from "../../quota/window.ts";
import { meterShifts, meterText } from "../../storage/meter.ts";
import { keysUnder, type RowType, rowKey, type Stored } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import { Outage, type ScopeId, type StoredRow } from "../../storage/store.ts";
import { definitionRow } from "../../tenancy/workflows.ts";
import { eventRow } from "../events/rows.ts";
import { fileRow } from "../files/rows.ts";

const PAGE = 100;
const AT_ONCE = 13;

const instanceRow = instanceRowFor([]);
/** In the order of their keys. */
const METERED: RowType<unknown>[] = [definitionRow, eventRow, fileRow, instanceRow];

/** Without a time, the census is over. */
const progress = z.object({ afterKey: z.string(), atMs: z.number().optional() });
type Progress = z.infer<typeof progress>;

export const censusRow: RowType<Progress> = { prefix: "census", schema: progress, dueAtMs: ({ atMs }) => atMs };

export interface CensusNeeds extends Pick<Storage, "rows" | "store" | "codec" | "clock" | "groups"> {
  features: readonly Feature[];
}

export class Census {
  readonly #needs: CensusNeeds;
  readonly #begun = new LRUCache<ScopeId, true>(atMost(10_000));

  constructor(needs: CensusNeeds) {
    this.#needs = needs;
  }

  /** Counts the first page, which in a small scope is all there is. Workers do the rest. */
  async begin(scope: ScopeId): Promise<void> {
    if (this.#begun.get(scope)) return;
    if ((await this.#needs.rows.read(scope, censusRow, "")) === undefined) await this.advance(scope);
    this.#begun.set(scope, true);
  }

  async advance(scope: ScopeId, before?: Stored<Progress>): Promise<void> {
    const { rows, clock } = this.#needs;
    const afterKey = await this.#countPage(scope, before?.value.afterKey ?? "");
    const after = afterKey === undefined ? { afterKey: "" } : { afterKey, atMs: clock.nowMs() };
    await rows.commitIfUnchanged(scope, { type: censusRow, id: "", before, after });
  }

  /** Gives the key after which to go on, unless it has reached the end. */
  async #countPage(scope: ScopeId, afterKey: string): Promise<string | undefined> {
    for (const type of METERED) {
      const { after, before } = keysUnder(rowKey(type, ""));
      if (afterKey > before) continue;
      const page = await this.#needs.store.list(scope, {
        after: afterKey > after ? afterKey : after,
        before,
        limit: PAGE,
      });
      await inLanes(AT_ONCE, page, (row) => this.#count(scope, type, row));
      if (page.length === PAGE) return page.at(-1)?.key;
    }
    return undefined;
  }

  /** The row is written back as it is, with its note. Its ETag makes sure that it counts once, and at its present size. */
  async #count(scope: ScopeId, type: RowType<unknown>, listed: StoredRow): Promise<void> {
    const { store, groups } = this.#needs;
    for (let stored: StoredRow | undefined = listed; stored && stored.meter === undefined; ) {
      const { etag, ...row }: StoredRow = stored;
      const metered = await this.#measure(scope, type, stored);
      const write = metered && ({ kind: "replace", row: { ...row, meter: meterText(metered) }, etag } as const);
      const result =
        write && (await groups.submit(scope, [write], undefined, meterShifts(row.key, undefined, metered)));
      if (result?.kind === "landed") return;
      stored = await store.get(scope, row.key);
      if (stored?.etag === etag) return;
    }
  }

  /** Undefined for a row that is to stay uncounted. */
  async #measure(scope: ScopeId, type: RowType<unknown>, row: StoredRow) {
    const { codec, clock } = this.#needs;
    try {
      const text = await codec.fromRow(row);
      const value = type.schema.parse(fromJson(text));
      // A deletion is not guarded. One that had read the row before it was counted would leave its bytes in the meter.
      const event = type === eventRow ? eventRow.schema.parse(value) : undefined;
      if (event?.isDelivered && event.dueAtMs < clock.nowMs() + HOUR_MS) return undefined;
      const parts = type === instanceRow ? await this.#partBytes(scope, row.key.slice(type.prefix.length + 1)) : 0;
      return { counted: type.meter?.bytes(value, Buffer.byteLength(text) + parts) ?? 0, parts };
    } catch (error) {
      if (error instanceof Outage) throw error;
      // A damaged row must not keep the others from being counted.
      return undefined;
    }
  }

  async #partBytes(scope: ScopeId, instance: string): Promise<number> {
    const { store, codec, features } = this.#needs;
    const types = [historyRow, ...features.flatMap(({ instanceRows = [] }) => instanceRows)];
    let bytes = 0;
    for (const type of types.filter(({ isPart }) => isPart)) {
      const range = keysUnder(rowKey(type, `${instance}|`));
      for (let after: string | undefined = range.after; after !== undefined; ) {
        const page = await store.list(scope, { ...range, after, limit: PAGE });
        for (const row of page) bytes += Buffer.byteLength(await codec.fromRow(row));
        after = page[PAGE - 1]?.key;
      }
    }
    return bytes;
  }
}
