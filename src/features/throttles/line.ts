// The line at a gate. Each waiting request has an index row, which its instance's commit writes and deletes. A waiter
// costs nothing more until it is called, and only as many are called as there is room for.

import { z } from "zod";
import { allEnded } from "../../base/promises.ts";
import { isoTime } from "../../base/time.ts";
import type { Instances } from "../../kernel/commit/instances.ts";
import { unlessGone } from "../../kernel/commit/instances.ts";
import type { Draft } from "../../kernel/instance/draft.ts";
import { holdRequests } from "../../kernel/instance/holds.ts";
import type { Hold, Instance } from "../../kernel/instance/record.ts";
import type { Scope, ScopeSource } from "../../kernel/instance/scope.ts";
import { hashOf } from "../../sandbox/protocol.ts";
import { Unreadable } from "../../storage/row-reader.ts";
import type { RowType, Stored } from "../../storage/rows.ts";
import { rowKey } from "../../storage/rows.ts";
import { SharedReads } from "../../storage/shared-reads.ts";
import type { Storage } from "../../storage/storage.ts";
import type { Gate } from "./gate.ts";
import { callForMs, withCall, withoutCalls } from "./gate.ts";
import type { GateChange, GateId, Gates } from "./gates.ts";

const PAGE = 25;
/** After so many pages, the rest is left to the gate's due time. */
const MAX_PAGES = 8;

/** Its id is the waiter's place. */
export const waiterRow: RowType<number> = { prefix: "waiter", schema: z.number() };

/**
 * Places sort by when their requests began to wait. The count of effects rises with each joining, so a request that
 * has to join again keeps its position under a new name, and a place that has been left is never taken again.
 */
export const placeFor = ({ id, effects }: Instance, host: string, { sinceMs, bookmark }: Hold) =>
  [host, isoTime(sinceMs), String(bookmark).padStart(9, "0"), effects, id].join("|");

export const hostAt = (place: string) => place.slice(0, place.indexOf("|"));
const instanceAt = (place: string) => place.slice(place.lastIndexOf("|") + 1);

/** What a gate calls the waiter at this place. */
export const callId = (place: string) => hashOf(place).slice(0, 12);

export const placesInLine = ({ holds = [] }: Instance) =>
  holds.flatMap(({ place, untilMs }) => (untilMs === undefined && place) || []);

export const isCalled = (hold: Hold | undefined): hold is Hold & { place: string } =>
  hold?.place !== undefined && hold.untilMs !== undefined;

interface Call {
  waiter: Stored<number>;
  forMs: number;
}

interface Needs extends Pick<Storage, "rows" | "clock"> {
  gates: Gates;
  instances: Instances;
  scopes: ScopeSource;
}

export class Lines {
  readonly #needs: Needs;
  readonly #callings = new SharedReads();

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /** Changes a gate, and calls the waiters that it then has room for. */
  async changeAndCall(id: GateId, change?: GateChange): Promise<void> {
    const { gates, clock } = this.#needs;
    const gate = await gates.change(id, change);
    if (callForMs(gate, clock.nowMs()) === undefined) return;
    await this.#callings.read(`${id.scope} ${id.host}`, () => this.#callWaiters(id, gate));
  }

  /** `seen` may be out of date. That costs a page more at most, since each call is decided in the gate's own commit. */
  async #callWaiters(id: GateId, seen: Gate): Promise<void> {
    const { gates, scopes, clock } = this.#needs;
    const scope = await scopes.get(id.scope);
    for (let page = 0, gate = seen; scope && page < MAX_PAGES && callForMs(gate, clock.nowMs()) !== undefined; page++) {
      const chosen = await this.#choose(id, gate);
      const absent: string[] = [];
      const instances = new Set(chosen.calls.map(({ waiter }) => instanceAt(waiter.id)));
      await allEnded(
        [...instances].map(async (instance) => {
          const own = chosen.calls.filter(({ waiter }) => instanceAt(waiter.id) === instance);
          absent.push(...(await this.#tell(scope, instance, own)));
        }),
      );
      gate = absent.length > 0 ? await gates.change(id, (each) => withoutCalls(each, absent.map(callId))) : chosen.gate;
    }
  }

  /** Notes in the gate which of the first waiters are called, so that no other worker gives their room away. */
  async #choose(id: GateId, { joins, called }: Gate): Promise<{ gate: Gate; calls: Call[] }> {
    const { rows, gates } = this.#needs;
    const limit = PAGE + called.length;
    const first = await rows.list(id.scope, waiterRow, { under: `${id.host}|`, limit });
    let calls: Call[] = [];
    const gate = await gates.change(id, (given, nowMs) => {
      let gate = given;
      calls = [];
      for (const waiter of first) {
        const name = callId(waiter.id);
        if (gate.called.some((each) => each.id === name)) continue;
        const forMs = callForMs(gate, nowMs);
        if (forMs === undefined) return gate;
        calls.push({ waiter, forMs });
        gate = withCall(gate, name, forMs);
      }
      // Calls that the gate did not note would be lost in a crash, so then the line counts as empty only once it is.
      const areAllNoted = gate.called.length === given.called.length + calls.length;
      return first.length < limit && gate.joins === joins && areAllNoted ? { ...gate, hasLine: false } : gate;
    });
    return { gate, calls };
  }

  /** Gives the instance the times at which to come. Returns the places at which it turns out not to wait. */
  async #tell(scope: Scope, id: string, calls: readonly Call[]): Promise<string[]> {
    const { rows, instances } = this.#needs;
    const times = new Map(calls.map(({ waiter, forMs }) => [waiter.id, forMs]));
    const setTimes = (draft: Draft) =>
      holdRequests(
        draft,
        (draft.instance.holds ?? []).flatMap((hold) => {
          const untilMs = hold.untilMs === undefined ? times.get(hold.place ?? "") : undefined;
          return untilMs === undefined ? [] : { ...hold, untilMs };
        }),
      );
    let instance: Instance | undefined;
    try {
      instance = await unlessGone(instances.update(scope, id, setTimes));
    } catch (error) {
      // The instance is about to be quarantined. Its calls lapse, and by the next ones a stand-in has its id.
      if (error instanceof Unreadable) return [];
      throw error;
    }
    const absent = calls.filter(({ waiter }) => !instance?.holds?.some(({ place }) => place === waiter.id));
    // A stand-in does not know the rows of the instance that it replaces, so nothing else would delete them.
    const unowned = absent.filter(({ waiter }) => instance?.indexed[rowKey(waiterRow, waiter.id)] === undefined);
    await allEnded(
      unowned.map(({ waiter }) => rows.commitIfUnchanged(scope.id, { type: waiterRow, id: waiter.id, before: waiter })),
    );
    return absent.map(({ waiter }) => waiter.id);
  }
}
