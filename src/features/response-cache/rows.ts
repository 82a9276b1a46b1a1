import { z } from "zod";
import { outboundResponse } from "../../engine/exchange.ts";
import type { RowStore } from "../../storage/row-store.ts";
import type { RowType } from "../../storage/rows.ts";
import type { ScopeId } from "../../storage/store.ts";

const cached = z.object({ response: outboundResponse, untilMs: z.number() });
export type Cached = z.infer<typeof cached>;

export const cachedRow: RowType<Cached> = {
  prefix: "answer",
  schema: cached,
  isSealed: () => true,
  isLeased: true,
  dueAtMs: ({ untilMs }) => untilMs,
};

/** Gives an expired entry too, so the caller must check `untilMs`. */
export const readCached = async (rows: RowStore, scope: ScopeId, key: string): Promise<Cached | undefined> =>
  (await rows.readShared(scope, cachedRow, key))?.value;

export async function storeCached(rows: RowStore, scope: ScopeId, key: string, value: Cached): Promise<void> {
  await rows.update(scope, cachedRow, key, () => value);
}
