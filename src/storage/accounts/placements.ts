import { LRUCache } from "lru-cache";
import { atMost } from "../../base/at-most.ts";
import { tenantOf } from "../../quota/fair-slots.ts";
import { ACCOUNT_TAG, FIRST_ACCOUNT, SCOPE_PREFIX } from "../names.ts";
import type { Row } from "../store.ts";

export const isScopeKey = (key: string) => key.startsWith(`${SCOPE_PREFIX}|`);

/**
 * Which account each tenant lives in. That is a tag on the tenant's row in the directory. The row outlives a deletion
 * and its tag never changes, so what a worker has seen once stays true. That a tenant does not exist is never kept.
 */
export class Placements {
  readonly #known = new LRUCache<string, string>(atMost(100_000));

  /** Takes any row of the directory. */
  learnFrom({ key, tags }: Row): void {
    if (isScopeKey(key) && !key.includes("."))
      this.#known.set(key.slice(SCOPE_PREFIX.length + 1), tags?.[ACCOUNT_TAG] ?? FIRST_ACCOUNT);
  }

  known(scope: string): string | undefined {
    return this.#known.get(tenantOf(scope));
  }
}

export const tenantKeyOf = (scope: string) => `${SCOPE_PREFIX}|${tenantOf(scope)}`;
