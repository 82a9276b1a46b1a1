// Events sent to a scope. Each is stored before it is delivered, or with its delivery. Whoever stores one also delivers
// it, and if that worker is lost, the event's due row has another take over. Any part of the delivery can be repeated.

import { isDeepStrictEqual } from "node:util";
import { toJson } from "../../base/json.ts";
import { allEnded } from "../../base/promises.ts";
import { unlessGone } from "../../kernel/commit/instances.ts";
import type { Throttled } from "../../kernel/execute/scope-cpu.ts";
import type { Draft } from "../../kernel/instance/draft.ts";
import type { Instance } from "../../kernel/instance/record.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import type { CloudEvent } from "../../language/cloud-event.ts";
import type { Change, Stored } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import { Outage } from "../../storage/store.ts";
import { type NewEvent, type StartWithEvent, storeAsDelivered } from "./at-once.ts";
import { giveOnce, offerAccepted } from "./offering.ts";
import type { Filters, Routed, Router } from "./router.ts";
import type { Accepted } from "./rows.ts";
import { eventId, eventRow, forgetAtMs, startedId, tagsOf } from "./rows.ts";
import { listenedKeys, listSubscribers } from "./subscriptions.ts";
import { nowOrLater, TAKE_OVER_MS } from "./take-over.ts";

const PAGE = 100;
const MAX_MISSED = 1000;
/** Clocks of workers differ, and an event should rather reach a listener a moment too young than miss one. */
const CLOCK_SLACK_MS = 1000;

/** Starts the trigger's workflow for an event, or adds the event to a start that waits for several. */
export type StartOnEvent = (
  scope: Scope,
  start: Routed["starts"][number],
  id: string,
  accepted: Accepted,
) => Promise<void>;

/** A start that an event called for. There is no such instance if it was skipped, or waits for further events. */
export interface Started {
  instance: string;
  /** The hash of its definition. */
  definition: string;
}

interface Needs extends Pick<Storage, "rows" | "clock" | "wakeQueue">, Pick<Kernel, "executor"> {
  router: Router;
  startOnEvent: StartOnEvent;
  startWithEvent: StartWithEvent;
}

/** Whom an event concerns, and the filters that say so. */
interface Routing {
  filters: Filters;
  routed: Routed | Throttled;
}

interface Attempt {
  isFirstTry: boolean;
  /** Of this very event, and not of a repeat, which may differ. It is used again if the filters are still the same. */
  earlier?: Routing;
}

const startedBy = ({ starts }: Routed, id: string, accepted: Accepted): Started[] =>
  starts.map(({ trigger: { workflow, version } }) => ({
    instance: startedId(workflow, id, accepted),
    definition: version.definition,
  }));

/** An event is accepted even if its routing or start fails. Its delivery then meets the failure, and reports it. */
function leaveToDelivery(error: unknown): undefined {
  if (error instanceof Outage) throw error;
  return undefined;
}

export class ScopeEvents {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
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
      nowOrLater(wakeQueue, scope.id, dueAtMs, this.#deliverPage(scope, row, attempt));
    if (result.kind === "landed" && result.stored)
      return (await deliver(result.stored, { isFirstTry: true, earlier })) ?? [];
    if (result.kind !== "conflict" || result.current === undefined) return [];
    // The sender repeats what it got no answer to, so the worker that stored it may be gone.
    if (!result.current.value.isDelivered) await deliver(result.current, { isFirstTry: false });
    else await this.#offerAgain(scope, result.current);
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
    await nowOrLater(wakeQueue, scope.id, row.value.dueAtMs, this.#deliverPage(scope, row, { isFirstTry: true }));
  }

  /** An event is due to have its delivery taken over, or to be forgotten. */
  async tend(scope: Scope, before: Stored<Accepted>): Promise<void> {
    if (!before.value.isDelivered) await this.#deliverPage(scope, before, { isFirstTry: false });
    else await this.#needs.rows.commitIfUnchanged(scope.id, { type: eventRow, id: before.id, before });
  }

  async #acceptAtOnce(scope: Scope, staged: NewEvent): Promise<{ started?: Started[]; earlier?: Routing }> {
    const { rows, router } = this.#needs;
    const { id, after: accepted } = staged;
    const earlier = await this.#route(scope, accepted).catch(leaveToDelivery);
    if (earlier === undefined || "retryAfterMs" in earlier.routed) return {};
    const isStored = await storeAsDelivered(this.#needs, scope, staged, earlier.routed).catch(leaveToDelivery);
    if (!isStored) return { earlier };
    // A workflow that was published meanwhile may be listening already.
    const hasNewShapes = !isDeepStrictEqual((await router.filtersOf(scope)).shapes, earlier.filters.shapes);
    const row = hasNewShapes ? await rows.read(scope.id, eventRow, id) : undefined;
    if (row) await this.#deliverPage(scope, row, { isFirstTry: true });
    return { started: startedBy(earlier.routed, id, accepted) };
  }

  async #route(scope: Scope, { event, after, atMs }: Accepted, earlier?: Routing): Promise<Routing> {
    const { router } = this.#needs;
    const { shapes, triggers } = await router.filtersOf(scope);
    const live =
      after === undefined ? triggers.filter(({ version }) => version.publishedAtMs <= atMs + CLOCK_SLACK_MS) : [];
    const filters = { shapes, triggers: live };
    if (earlier && isDeepStrictEqual(filters, earlier.filters)) return earlier;
    return { filters, routed: await router.route(scope, filters, event) };
  }

  async #deliverPage(scope: Scope, before: Stored<Accepted>, options: Attempt): Promise<Started[]> {
    const { rows, clock } = this.#needs;
    const { started = [], ...changes } = await this.#fanOut(scope, before, options);
    const after = { ...before.value, ...changes };
    after.dueAtMs = after.isDelivered ? forgetAtMs(scope, after) : Math.max(after.dueAtMs, clock.nowMs());
    await rows.commitIfUnchanged(scope.id, { type: eventRow, id: before.id, before, after });
    return started;
  }

  /** Makes the event's starts, and gives it to one page of its listeners. Gives those, and what changes in its row. */
  async #fanOut(
    scope: Scope,
    row: Stored<Accepted>,
    { isFirstTry, earlier }: Attempt,
  ): Promise<Partial<Accepted> & { started?: Started[] }> {
    const { rows, clock, startOnEvent } = this.#needs;
    const { id, value: accepted } = row;
    const { after, atMs, missedBy = [] } = accepted;
    const { routed } = await this.#route(scope, accepted, earlier);
    if ("retryAfterMs" in routed) return { dueAtMs: clock.nowMs() + routed.retryAfterMs };
    // Starts come first, so that an event which ends the instance on a subject does not also start the next one.
    await allEnded(routed.starts.map((start) => startOnEvent(scope, start, id, accepted)));

    const page = await listSubscribers(rows, scope.id, routed.keys, { after, limit: PAGE });
    const listeners = page.filter(({ sinceMs }) => isFirstTry || sinceMs <= atMs + CLOCK_SLACK_MS);
    const sure = new Set(listeners.flatMap(({ instance, isUnsure }) => (isUnsure ? [] : instance)));
    const listens = (instance: Instance) =>
      sure.has(instance.id) || listenedKeys(instance).some((key) => routed.keys.includes(key));
    const missed = await this.#give(
      scope,
      row,
      listeners.map(({ instance }) => instance),
      listens,
    );
    return {
      started: startedBy(routed, id, accepted),
      after: page[PAGE - 1]?.position,
      isDelivered: page.length < PAGE,
      missedBy:
        missedBy.length + missed.length > 0 ? [...new Set([...missedBy, ...missed])].slice(0, MAX_MISSED) : undefined,
      dueAtMs: 0,
    };
  }

  /** Sending an event again reaches the instances that were too full for it, and nobody else. */
  async #offerAgain(scope: Scope, before: Stored<Accepted>): Promise<void> {
    const { missedBy = [] } = before.value;
    if (missedBy.length === 0) return;
    const after = { ...before.value, missedBy: await this.#give(scope, before, missedBy, () => true) };
    await this.#needs.rows.commitIfUnchanged(scope.id, { type: eventRow, id: before.id, before, after });
  }

  /** Gives the instances that had no room for the event. */
  async #give(
    scope: Scope,
    { id, value }: Stored<Accepted>,
    instances: readonly string[],
    listens: (instance: Instance) => boolean,
  ) {
    const missed: string[] = [];
    const offer = (draft: Draft) => (listens(draft.instance) ? offerAccepted(draft, id, value) : "unwanted");
    await allEnded(
      [...new Set(instances)].map(async (instance) => {
        const offered = await unlessGone(giveOnce(this.#needs.executor, scope, { instance, event: id }, offer));
        if (offered === "dropped") missed.push(instance);
      }),
    );
    return missed;
  }
}
