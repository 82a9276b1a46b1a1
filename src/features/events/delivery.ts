// Takes a stored event to the workflows that it starts and the instances that listen. Any part can be repeated.

import { isDeepStrictEqual } from "node:util";
import { allEnded } from "../../base/promises.ts";
import { unlessGone } from "../../kernel/commit/instances.ts";
import type { Throttled } from "../../kernel/execute/scope-cpu.ts";
import type { Draft } from "../../kernel/instance/draft.ts";
import type { Instance } from "../../kernel/instance/record.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import type { Stored } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import { giveOnce, offerAccepted } from "./offering.ts";
import type { Filters, Routed, Router } from "./router.ts";
import { type Accepted, eventRow, forgetAtMs, startedId } from "./rows.ts";
import { listenedKeys, listSubscribers } from "./subscriptions.ts";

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

export interface DeliveryNeeds extends Pick<Storage, "rows" | "clock">, Pick<Kernel, "executor"> {
  router: Router;
  startOnEvent: StartOnEvent;
}

/** Whom an event concerns, and the filters that say so. */
export interface Routing {
  filters: Filters;
  routed: Routed | Throttled;
}

export interface Attempt {
  isFirstTry: boolean;
  /** Of this very event, and not of a repeat, which may differ. It is used again if the filters are still the same. */
  earlier?: Routing;
}

export const startedBy = ({ starts }: Routed, id: string, accepted: Accepted): Started[] =>
  starts.map(({ trigger: { workflow, version } }) => ({
    instance: startedId(workflow, id, accepted),
    definition: version.definition,
  }));

export class Delivery {
  readonly #needs: DeliveryNeeds;

  constructor(needs: DeliveryNeeds) {
    this.#needs = needs;
  }

  async route(scope: Scope, { event, after, atMs }: Accepted, earlier?: Routing): Promise<Routing> {
    const { router } = this.#needs;
    const { shapes, triggers } = await router.filtersOf(scope);
    const live =
      after === undefined ? triggers.filter(({ version }) => version.publishedAtMs <= atMs + CLOCK_SLACK_MS) : [];
    const filters = { shapes, triggers: live };
    if (earlier && isDeepStrictEqual(filters, earlier.filters)) return earlier;
    return { filters, routed: await router.route(scope, filters, event) };
  }

  async page(scope: Scope, before: Stored<Accepted>, options: Attempt): Promise<Started[]> {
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
    const { routed } = await this.route(scope, accepted, earlier);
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
  async offerAgain(scope: Scope, before: Stored<Accepted>): Promise<void> {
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
