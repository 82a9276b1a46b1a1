import { LRUCache } from "lru-cache";
import { atMost } from "../../base/at-most.ts";
import { subjectId } from "../../kernel/commit/rows.ts";
import type { RowStore } from "../../storage/row-store.ts";
import { newestFirst } from "../../storage/rows.ts";
import { SharedReads } from "../../storage/shared-reads.ts";
import type { ScopeId } from "../../storage/store.ts";
import type { Update } from "./streak.ts";
import { updateRow } from "./watch.ts";

/** Finds the updates that workflows have made. Many workflows make none, and a burst of events shares the read that shows it. */
export class Updates {
  readonly #rows: RowStore;
  readonly #reads = new SharedReads();
  /** The workflows that have been seen to make one, by `scope/name`. */
  readonly #updating = new LRUCache<string, true>(atMost(10_000));

  constructor(rows: RowStore) {
    this.#rows = rows;
  }

  /** The workflow's last update to the subject before that time. */
  async findLast(scope: ScopeId, workflow: string, subject: string, beforeMs: number): Promise<Update | undefined> {
    if (!(await this.#hasAny(scope, workflow))) return undefined;
    const under = `${subjectId(workflow, subject)}|`;
    const afterId = under + newestFirst(Math.ceil(beforeMs));
    const [row] = await this.#rows.list(scope, updateRow, { under, afterId, limit: 1 });
    const run = row?.id.split("|").at(-2);
    return row && run ? { atMs: row.value, run } : undefined;
  }

  async #hasAny(scope: ScopeId, workflow: string): Promise<boolean> {
    const key = `${scope}/${workflow}`;
    if (this.#updating.get(key)) return true;
    const read = () => this.#rows.list(scope, updateRow, { under: `${workflow}|`, limit: 1 });
    const hasAny = (await this.#reads.read(key, read)).length > 0;
    if (hasAny) this.#updating.set(key, true);
    return hasAny;
  }
}
