import { LRUCache } from "lru-cache";
import { atMost } from "../../base/at-most.ts";
import { toJson } from "../../base/json.ts";
import type { RowType } from "../../storage/rows.ts";
import { SharedReads } from "../../storage/shared-reads.ts";
import type { Storage } from "../../storage/storage.ts";
import type { ScopeId } from "../../storage/store.ts";
import type { Scopes } from "../../tenancy/scopes.ts";
import type { Gate } from "./gate.ts";
import { gate, NEW_GATE, withDueTime, withoutLapsed, withThrottles } from "./gate.ts";

/** By host. The row outlives its throttles: a deletion has no ETag guard, and could wipe out a waiter's joining. */
export const gateRow: RowType<Gate> = { prefix: "gate", schema: gate, dueAtMs: ({ dueAtMs }) => dueAtMs };

/** Names a gate. `host` is as its throttles give it. */
export interface GateId {
  scope: ScopeId;
  host: string;
}

/** The function is called again if another worker writes the gate first, and only its last result is stored. */
export type GateChange = (gate: Gate, nowMs: number) => Gate;

interface Needs extends Pick<Storage, "rows" | "clock"> {
  scopes: Pick<Scopes, "get">;
}

const keyOf = ({ scope, host }: GateId) => `${scope} ${host}`;

/** Changes gates. The changes that wait in this process go as one write, so a crowd does not fight over the row. */
export class Gates {
  readonly #needs: Needs;
  readonly #waiting = new Map<string, GateChange[]>();
  readonly #writes = new SharedReads();
  readonly #pausedUntilMs = new LRUCache<string, number>(atMost(10_000));

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /** Gives the gate as it is afterwards. In a deleted scope the change does not run. */
  change(id: GateId, change: GateChange = (gate) => gate): Promise<Gate> {
    const key = keyOf(id);
    const waiting = this.#waiting.get(key) ?? [];
    this.#waiting.set(key, waiting);
    waiting.push(change);
    return this.#writes.read(key, async () => {
      const changes = this.#waiting.get(key) ?? [];
      this.#waiting.delete(key);
      const knownMs = this.pausedUntilMs(id);
      const after = await this.#write(id, changes);
      // A pause that was noted during this write is stored only by the next one.
      if (this.pausedUntilMs(id) === knownMs) this.#pausedUntilMs.set(key, after.pausedUntilMs ?? 0);
      return after;
    });
  }

  /** Makes a pause known in this process at once. The caller stores it with its next change. */
  notePause(id: GateId, untilMs: number): void {
    this.#pausedUntilMs.set(keyOf(id), Math.max(untilMs, this.pausedUntilMs(id)));
  }

  /** When the gate's pause ends, as far as this process knows. */
  pausedUntilMs(id: GateId): number {
    return this.#pausedUntilMs.get(keyOf(id)) ?? 0;
  }

  async #write({ scope, host }: GateId, changes: readonly GateChange[]): Promise<Gate> {
    const { rows, clock, scopes } = this.#needs;
    const throttling = (await scopes.get(scope))?.throttling;
    if (throttling === undefined) return NEW_GATE;
    const { after = NEW_GATE } = await rows.update(scope, gateRow, host, (stored) => {
      const nowMs = clock.nowMs();
      const present = withoutLapsed(withThrottles(stored ?? NEW_GATE, host, throttling), nowMs);
      const changed = withDueTime(
        changes.reduce((gate, change) => change(gate, nowMs), present),
        nowMs,
      );
      return stored && toJson(changed) === toJson(stored) ? stored : changed;
    });
    return after;
  }
}
