import { z } from "zod";
import { own } from "../../base/json.ts";
import { jsonObject } from "../../language/model/parts.ts";
import type { RowStore } from "../../storage/row-store.ts";
import type { RowType } from "../../storage/rows.ts";
import type { ScopeId } from "../../storage/store.ts";
import { mayUse, readAlong, type Seeker } from "../../tenancy/inheritance.ts";
import { lineageOf } from "../../tenancy/scope-record.ts";

/**
 * By the connection's name: its settings as they were given. Only a token request reads them. They are not leased, since
 * a worker that has seen a new revision would then cache the old credential's token under it.
 */
export const credentialRow: RowType<z.infer<typeof jsonObject>> = {
  prefix: "credential",
  schema: jsonObject,
  isSealed: () => true,
};

const entry = z.object({
  name: z.string(),
  kind: z.string(),
  revision: z.string(),
  facts: jsonObject,
  tokenUrl: z.string(),
  expiresAtMs: z.number().optional(),
  updatedAtMs: z.number(),
  /** Descendants' own definitions may use it. */
  shared: z.boolean().optional(),
  /** The service has asked for no requests before this time. */
  pausedUntilMs: z.number().optional(),
});
type Entry = z.infer<typeof entry>;
export type Connection = Entry & { inheritedFrom?: ScopeId };

/** One row for all that is not secret of a scope's connections, since every step that uses one reads it. */
export const connectionsRow: RowType<Record<string, Entry>> = {
  prefix: "connections",
  schema: z.record(z.string(), entry),
  isLeased: true,
};

/** For each name, the nearest connection that the seeker may use. */
export async function readConnections(rows: RowStore, seeker: Seeker): Promise<Record<string, Connection>> {
  const usable = (await readAlong(rows, seeker, connectionsRow, "")).flatMap(({ value: all, inheritedFrom }) =>
    Object.entries(all).flatMap(([id, value]) =>
      mayUse(seeker, { id, value, inheritedFrom }) ? [[id, { ...value, inheritedFrom }] as const] : [],
    ),
  );
  return Object.fromEntries(usable.reverse());
}

export const readConnection = async (rows: RowStore, seeker: Seeker, name: string) =>
  own(await readConnections(rows, seeker), name);

/** The scope that has the connection which a request names. A sandbox wrote that, so it counts only within the tenant's line. */
export const ownerOf = (scope: ScopeId, { inheritedFrom }: { inheritedFrom?: string }): ScopeId =>
  lineageOf(scope).find((each) => each === inheritedFrom) ?? scope;
