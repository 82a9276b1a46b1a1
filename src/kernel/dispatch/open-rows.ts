import { earliest } from "../../base/time.ts";
import { MINUTE_MS } from "../../quota/window.ts";
import type { Due } from "../../storage/due-rows.ts";
import type { Storage } from "../../storage/storage.ts";
import type { ScopeId } from "../../storage/store.ts";
import { INSTANCE_PREFIX } from "../commit/rows.ts";
import type { Executor } from "../execute/executor.ts";
import type { Leases } from "./leases.ts";

/** A row that is so long overdue may be a leftover, and only the leases show that. */
const LEFTOVER_AFTER_MS = 2 * MINUTE_MS;

/** The due rows that this process is working on, by `scope/kind|id`. */
export type InHand = Map<string, { key: string; hasNewerRow: boolean }>;

export interface OpenRowNeeds extends Pick<Storage, "dueRows" | "clock"> {
  executor: Pick<Executor, "poke">;
  inHand: InHand;
  /** How many rows one listing is for. */
  batchSize: number;
}

/** What one turn knows of its scope's due rows: which of them nobody is working on, and whether to list them again. */
export class OpenRows {
  /** Rows of the last listing that nobody had taken. */
  waiting: Due[] = [];
  /** How many rows of the last listing were taken, and so stood in front of the waiting ones. */
  takenCount = 0;
  mustList = true;
  /** A scope's only due row needs no lease, since there is nothing to share. */
  usesLeases: boolean;
  /** When the first lease of another worker ends. */
  othersDoneAtRealMs?: number;
  readonly #needs: OpenRowNeeds;
  readonly #scope: ScopeId;
  readonly #leases: Leases;
  /** A handler may leave its row due. That row is not taken again until another message comes. */
  #tried = new Set<string>();
  #listedAtRealMs = 0;

  constructor(needs: OpenRowNeeds, scope: ScopeId, leases: Leases, usesLeases: boolean) {
    this.#needs = needs;
    this.#scope = scope;
    this.#leases = leases;
    this.usesLeases = usesLeases;
  }

  get ageMs(): number {
    return Date.now() - this.#listedAtRealMs;
  }

  lookAgain(): void {
    this.mustList = true;
    this.#tried.clear();
  }

  async list(): Promise<void> {
    const { dueRows, clock, batchSize } = this.#needs;
    this.mustList = false;
    this.othersDoneAtRealMs = undefined;
    this.#listedAtRealMs = Date.now();
    const limit = batchSize + this.takenCount;
    const listed = await dueRows.list(this.#scope, clock.nowMs(), limit);
    this.usesLeases ||= listed.length > 1 || listed.some(({ atMs }) => atMs < clock.nowMs() - LEFTOVER_AFTER_MS);
    if (listed.length > 0 && this.usesLeases) await this.#leases.read();
    this.#leases.prune(listed, this.#listedAtRealMs);
    const keys = new Set(listed.map(({ key }) => key));
    this.#tried = new Set([...this.#tried].filter((key) => keys.has(key)));
    this.waiting = listed.filter((due) => !this.#tried.has(due.key) && this.isFree(due));
    this.takenCount = listed.length - this.waiting.length;
    this.mustList ||= listed.length === limit;
  }

  /**
   * Whether nobody is working on this due row. If this process is already working on the row that it points to, that
   * work is told to look again instead.
   */
  isFree(due: Due): boolean {
    const { inHand, executor } = this.#needs;
    const held = inHand.get(this.#ownerOf(due));
    if (held?.key === due.key) return false;
    if (due.kind === INSTANCE_PREFIX && executor.poke(this.#scope, due.id)) return false;
    if (held) {
      held.hasNewerRow = true;
      return false;
    }
    const untilRealMs = this.#leases.heldUntilRealMs(due);
    this.othersDoneAtRealMs = earliest([this.othersDoneAtRealMs, untilRealMs]);
    return untilRealMs === undefined;
  }

  /** Notes that work on the row has begun. Call what it gives at the end, to learn if its owner has fallen due again. */
  take(due: Due): () => { hasNewerRow: boolean } {
    const { inHand } = this.#needs;
    const held = { key: due.key, hasNewerRow: false };
    inHand.set(this.#ownerOf(due), held);
    this.#tried.add(due.key);
    return () => {
      inHand.delete(this.#ownerOf(due));
      return held;
    };
  }

  #ownerOf({ kind, id }: Due): string {
    return `${this.#scope}/${kind}|${id}`;
  }
}
