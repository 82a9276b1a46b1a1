// Takes events in: one or a batch, for a scope or for one instance. A batch is accepted whole, by storing one row.

import { randomUUID } from "node:crypto";
import { fromJson, toJson } from "../../base/json.ts";
import { Refusal } from "../../base/refusal.ts";
import { unlessGone } from "../../kernel/commit/instances.ts";
import { StorageFull } from "../../kernel/commit/room.ts";
import { receiptRow } from "../../kernel/commit/rows.ts";
import type { Draft } from "../../kernel/instance/draft.ts";
import { addInput } from "../../kernel/instance/inputs.ts";
import type { Instance } from "../../kernel/instance/record.ts";
import { isFinal } from "../../kernel/instance/record.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import type { CloudEvent } from "../../language/cloud-event.ts";
import { MAX_STATE_BYTES, MAX_UNCONSUMED_EVENTS, MIB } from "../../language/sizes.ts";
import type { Stored } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import type { Started } from "./delivery.ts";
import type { Offered } from "./offering.ts";
import { eventFields, giveOnce, hasRoomFor, hideCredentials, sizeOf } from "./offering.ts";
import type { Batch } from "./rows.ts";
import { batchRow, eventId } from "./rows.ts";
import type { ScopeEvents } from "./scope-events.ts";
import { nowOrLater, TAKE_OVER_MS } from "./take-over.ts";

/** The sender of a batch is answered once all is delivered, so that its next event cannot overtake, or after this long. */
const LONGEST_STAY_MS = 60_000;

interface Needs extends Pick<Storage, "rows" | "clock" | "wakeQueue">, Pick<Kernel, "instances" | "executor" | "room"> {
  scopeEvents: ScopeEvents;
}

function refusalOf(instance: Instance, events: readonly string[]): Refusal | undefined {
  if (isFinal(instance))
    return new Refusal("wrong-state", `The instance is ${instance.status}, and takes no more events.`);
  if (hasRoomFor(instance, events)) return undefined;
  return new Refusal(
    "inbox-full",
    `An instance holds up to ${MAX_UNCONSUMED_EVENTS} unconsumed events, and ${MAX_STATE_BYTES / MIB} MiB in all.`,
  );
}

function keep(draft: Draft, event: string): Offered {
  if (isFinal(draft.instance)) return "unwanted";
  addInput(draft, { kind: "event", atMs: draft.nowMs, event, isKept: true });
  return "kept";
}

/** Reserves room in the instance for these events of a batch. It replaces any earlier reservation for that batch. */
function expect(draft: Draft, batch: string, events: readonly string[]): void {
  const { [batch]: present, ...others } = eventFields.of(draft.instance).expectedEvents ?? {};
  if (present === undefined && events.length === 0) return;
  const all = events.length > 0 ? { ...others, [batch]: sizeOf(events) } : others;
  eventFields.set(draft, { expectedEvents: Object.keys(all).length > 0 ? all : undefined });
}

export class EventIntake {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /** Gives the starts that a single event made. `credentials` are what a single event holds of its sender's. */
  async acceptForScope(scope: Scope, events: readonly CloudEvent[], credentials?: string[]): Promise<Started[]> {
    const release = await this.#claimRoom(scope, events);
    return this.#accept(scope, events, credentials).finally(release);
  }

  /** A full scope refuses a start here, where the sender hears of it. What is accepted makes its starts in any case. */
  async #claimRoom(scope: Scope, events: readonly CloudEvent[]): Promise<(() => void) | undefined> {
    const { room, scopeEvents } = this.#needs;
    if (scope.limits.storageBytes === undefined) return undefined;
    try {
      return await room.claim(scope.id, {
        what: "the instance that this starts",
        bytes: Buffer.byteLength(toJson(events)),
      });
    } catch (error) {
      if (!(error instanceof StorageFull) || (await scopeEvents.onlyStart(scope, events))) throw error;
      return undefined;
    }
  }

  async #accept(scope: Scope, events: readonly CloudEvent[], credentials?: string[]): Promise<Started[]> {
    const { rows, scopeEvents } = this.#needs;
    const [first] = events;
    if (first !== undefined && events.length === 1) return scopeEvents.accept(scope, first, { credentials });
    const result = await rows.commitIfUnchanged(scope.id, this.#newBatch(events), { isAttended: true });
    if (result.kind === "landed") await this.#deliverNow(scope, result.stored);
    return [];
  }

  /** The events are for this instance alone, and wait there for a `listen`. */
  async acceptForInstance(
    scope: Scope,
    instance: string,
    events: readonly CloudEvent[],
    credentials?: string[],
  ): Promise<void> {
    const { rows, instances, executor } = this.#needs;
    const batch = this.#newBatch(events, instance);
    const texts = batch.after.events;
    const [first] = events;
    let refusal: Refusal | undefined;
    if (first !== undefined && events.length === 1) {
      await giveOnce(executor, scope, { instance, event: eventId(first) }, (draft) => {
        refusal = refusalOf(draft.instance, texts);
        if (refusal) return "unwanted";
        hideCredentials(draft, credentials);
        return keep(draft, toJson(first));
      });
    } else {
      // The room is taken in the commit that stores the batch, so two batches cannot both count on it.
      await instances.update(scope, instance, (draft) => {
        refusal = refusalOf(draft.instance, texts);
        if (refusal) return;
        expect(draft, batch.id, texts);
        draft.also.push(batch);
      });
      if (refusal === undefined) await this.#deliverNow(scope, await rows.read(scope.id, batchRow, batch.id));
    }
    // A repeat is accepted whatever has become of the instance since.
    for (const event of refusal ? events : [])
      if (!(await rows.read(scope.id, receiptRow, `${instance}|${eventId(event)}`))) throw refusal;
  }

  /** Delivers the batch's events in order. What is left after a minute stays due. */
  async deliverBatch(scope: Scope, before: Stored<Batch>): Promise<void> {
    const { rows, clock, instances, executor, scopeEvents } = this.#needs;
    const {
      id,
      value: { instance, events },
    } = before;
    const untilRealMs = Date.now() + LONGEST_STAY_MS;
    let rest = events;
    for (const text of events) {
      if (Date.now() > untilRealMs) break;
      const event: CloudEvent = fromJson(text);
      rest = rest.slice(1);
      const offer = (draft: Draft) => {
        expect(draft, id, rest);
        return keep(draft, text);
      };
      if (instance === undefined) await scopeEvents.accept(scope, event);
      else await unlessGone(giveOnce(executor, scope, { instance, event: eventId(event) }, offer));
    }
    // A duplicate event commits nothing, so its room may still be reserved. Release whatever is left.
    if (instance !== undefined && rest.length === 0)
      await unlessGone(instances.update(scope, instance, (draft) => expect(draft, id, [])));
    const after = rest.length > 0 ? { instance, events: rest, dueAtMs: clock.nowMs() } : undefined;
    await rows.commitIfUnchanged(scope.id, { type: batchRow, id, before, after });
  }

  #newBatch(events: readonly CloudEvent[], instance?: string) {
    const dueAtMs = this.#needs.clock.nowMs() + TAKE_OVER_MS;
    return {
      type: batchRow,
      id: randomUUID(),
      after: { events: events.map((each) => toJson(each)), instance, dueAtMs },
    };
  }

  async #deliverNow(scope: Scope, batch: Stored<Batch> | undefined): Promise<void> {
    if (batch) await nowOrLater(this.#needs.wakeQueue, scope.id, batch.value.dueAtMs, this.deliverBatch(scope, batch));
  }
}
