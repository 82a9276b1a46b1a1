import { z } from "zod";
import { ReadCache } from "../base/read-cache.ts";
import type { Clock } from "../storage/clock.ts";
import type { Page } from "../storage/row-reader.ts";
import type { RowStore } from "../storage/row-store.ts";
import type { RowType } from "../storage/rows.ts";
import type { ScopeId } from "../storage/store.ts";
import type { Audit } from "./audit.ts";
import { hashOfToken, isTextOf, mintToken, parseToken } from "./tokens.ts";

export const keyRole = z.enum(["assignee", "reader", "member", "admin"]);
export const ROLES = [...keyRole.options, "operator"] as const;
export type Role = (typeof ROLES)[number];

export interface Caller {
  role: Role;
  /** The operator has none, and reaches all. */
  scope?: ScopeId;
  /** A bearer token has these in place of a scope, and its role follows from the scope that it asks for. */
  principals?: string[];
  /** A person's token may have this id, which stays when the name changes and is never given to another. */
  oid?: string;
  /** A token that also has the role `assignee`, which lets a reader answer its own work. */
  isAlsoAssignee?: boolean;
  name: string;
  user?: string;
}

const keyRecord = z.object({
  id: z.string(),
  role: keyRole,
  user: z.string().optional(),
  hash: z.string(),
  createdAtMs: z.number(),
});
export type Key = z.infer<typeof keyRecord>;

const keyRow: RowType<Key> = { prefix: "key", isNamedByToken: true, schema: keyRecord };

export class Keys {
  readonly #rows: RowStore;
  readonly #clock: Clock;
  readonly #operatorHash: string;
  readonly #cache = new ReadCache<Key>();

  constructor(rows: RowStore, clock: Clock, operatorKey: string) {
    this.#rows = rows;
    this.#clock = clock;
    this.#operatorHash = hashOfToken(operatorKey);
  }

  async identify(text: string): Promise<Caller | undefined> {
    if (isTextOf(this.#operatorHash, text)) return { role: "operator", name: "operator" };
    const { scope, id = "" } = parseToken("weir", text) ?? {};
    if (scope === undefined) return undefined;
    const key = await this.#cache.get(`${scope}|${id}`, async () => (await this.#rows.read(scope, keyRow, id))?.value);
    if (key === undefined || !isTextOf(key.hash, text)) return undefined;
    return { role: key.role, scope, name: `key ${id}`, user: key.user };
  }

  async create(scope: ScopeId, grant: Pick<Key, "role" | "user">, audit: Audit): Promise<{ key: Key; text: string }> {
    const { id, text, hash } = mintToken("weir", scope);
    const key = { id, ...grant, hash, createdAtMs: this.#clock.nowMs() };
    await this.#rows.update(
      scope,
      keyRow,
      id,
      () => key,
      () => audit.inScope({ id }),
    );
    return { key, text };
  }

  async list(scope: ScopeId, page: Page): Promise<Key[]> {
    return (await this.#rows.list(scope, keyRow, page)).map(({ value }) => value);
  }

  async revoke(scope: ScopeId, id: string, audit: Audit): Promise<boolean> {
    const { before } = await this.#rows.update(scope, keyRow, id, () => undefined, audit.inScope);
    this.#cache.forget(`${scope}|${id}`);
    return before !== undefined;
  }
}
