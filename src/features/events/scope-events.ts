// Events sent to a scope. Each is stored before it is delivered, or with its delivery. Whoever stores one also delivers
// it, and if that worker is lost, the event's due row has another take over.

import { isDeepStrictEqual } from "node:util";
import { toJson } from "../../base/json.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import type { CloudEvent } from "../../language/cloud-event.ts";
import type { Change, Stored } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import { Outage } from "../../storage/store.ts";
import { type NewEvent, type StartWithEvent, storeAsDelivered } from "./at-once.ts";
import { type Attempt, Delivery, type DeliveryNeeds, type Routing, type Started, startedBy } from "./delivery.ts";
import { type Accepted, eventId, eventRow, tagsOf } from "./rows.ts";
import { listSubscribers } from "./subscriptions.ts";
import { nowOrLater, TAKE_OVER_MS } from "./take-over.ts";

interface Needs extends DeliveryNeeds, Pick<Storage, "wakeQueue"> {
  startWithEvent: StartWithEvent;
}

/** An event is accepted even if its routing or start fails. Its delivery then meets the failure, and reports it. */
function leaveToDelivery(error: unknown): undefined {
  if (error instanceof Outage) throw error;
  return undefined;
}

export class ScopeEvents {
  readonly #needs: Needs;
  readonly #delivery: Delivery;

  constructor(needs: Needs) {
    this.#needs = needs;
    this.#delivery = new Delivery(needs);
  }

  /** Gives the starts that were made meanwhile. That is none for a repeat, or if the delivery is left to a worker. */
  async accept(
    scope: Scope,
    event: CloudEvent,
    from: Pick<Accepted, "origin" | "credentials"> = {},
  ): Promise<Started[]> {
    const { rows, wakeQueue } = this.#needs;
    const { started, earlier } = await this.#acceptAtOnce(scope, this.stage(event, from));
    if (started) return started;
    const staged = this.stage(event, from);
    const { dueAtMs } = staged.after;
    const result = await rows.commitIfUnchanged(scope.id, staged, { isAttended: true });
    const deliver = (row: Stored<Accepted>, attempt: Attempt) =>
      nowOrLater(wakeQueue, scope.id, dueAtMs, this.#delivery.page(scope, row, attempt));
    if (result.kind === "landed" && result.stored)
      return (await deliver(result.stored, { isFirstTry: true, earlier })) ?? [];
    if (result.kind !== "conflict" || result.current === undefined) return [];
    // The sender repeats what it got no answer to, so the worker that stored it may be gone.
    if (!result.current.value.isDelivered) await deliver(result.current, { isFirstTry: false });
    else await this.#delivery.offerAgain(scope, result.current);
    return [];
  }

  /** Whether some of these events are new and call for a start, and no instance is listening for any of them. */
  async onlyStart(scope: Scope, events: readonly CloudEvent[]): Promise<boolean> {
    const { rows, router } = this.#needs;
    const filters = await router.filtersOf(scope);
    let starts = false;
    for (const event of filters.triggers.length > 0 ? events : []) {
      const routed = await router.route(scope, filters, toJson(event));
      if ("retryAfterMs" in routed) return false;
      if ((await listSubscribers(rows, scope.id, routed.keys, { limit: 1 })).length > 0) return false;
      starts ||= routed.starts.length > 0 && (await rows.read(scope.id, eventRow, eventId(event))) === undefined;
    }
    return starts;
  }

  /** The change that accepts an event, for a transaction of the caller's. That is blocked if the event is a repeat. */
  stage(event: CloudEvent, from: Pick<Accepted, "origin" | "credentials" | "authorship">) {
    const atMs = this.#needs.clock.nowMs();
    const dueAtMs = atMs + TAKE_OVER_MS;
    const after: Accepted = { event: toJson(event), tags: tagsOf(event), atMs, ...from, isDelivered: false, dueAtMs };
    return { type: eventRow, id: eventId(event), after } satisfies Change<Accepted>;
  }

  /** Follows the transaction that stored what `stage` gave. If a crash skips it, a worker delivers the event later. */
  async deliverStaged(scope: Scope, id: string): Promise<void> {
    const { rows, wakeQueue } = this.#needs;
    const row = await rows.read(scope.id, eventRow, id);
    if (row === undefined || row.value.isDelivered) return;
    await nowOrLater(wakeQueue, scope.id, row.value.dueAtMs, this.#delivery.page(scope, row, { isFirstTry: true }));
  }

  /** An event is due to have its delivery taken over, or to be forgotten. */
  async tend(scope: Scope, before: Stored<Accepted>): Promise<void> {
    if (!before.value.isDelivered) await this.#delivery.page(scope, before, { isFirstTry: false });
    else await this.#needs.rows.commitIfUnchanged(scope.id, { type: eventRow, id: before.id, before });
  }

  async #acceptAtOnce(scope: Scope, staged: NewEvent): Promise<{ started?: Started[]; earlier?: Routing }> {
    const { id, after: accepted } = staged;
    const earlier = await this.#delivery.route(scope, accepted).catch(leaveToDelivery);
    if (earlier === undefined || "retryAfterMs" in earlier.routed) return {};
    const isStored = await storeAsDelivered(this.#needs, scope, staged, earlier.routed).catch(leaveToDelivery);
    if (!isStored) return { earlier };
    await nowOrLater(this.#needs.wakeQueue, scope.id, accepted.dueAtMs, this.#reachNewListeners(scope, id, earlier));
    return { started: startedBy(earlier.routed, id, accepted) };
  }

  /** A workflow that was published while the event was being stored may be listening already. */
  async #reachNewListeners(scope: Scope, id: string, { filters }: Routing): Promise<void> {
    const { rows, router } = this.#needs;
    if (isDeepStrictEqual((await router.filtersOf(scope)).shapes, filters.shapes)) return;
    const row = await rows.read(scope.id, eventRow, id);
    if (row) await this.#delivery.page(scope, row, { isFirstTry: true });
  }
}
