import { fromJson, toJson } from "../../base/json.ts";
import type { MeteredJobs } from "../../kernel/execute/scope-cpu.ts";
import { taskEffectHandler, whenDue } from "../../kernel/feature/handlers.ts";
import { maskFor } from "../../kernel/instance/masking.ts";
import type { Instance } from "../../kernel/instance/record.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import type { CloudEvent } from "../../language/cloud-event.ts";
import type { Change } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import { chainBelow } from "../chains/chains.ts";
import type { ServiceFeature } from "../feature.ts";
import { releasedFrom } from "../inheritance/guard.ts";
import type { StartWithEvent } from "./at-once.ts";
import { borrowShapes } from "./borrowing.ts";
import type { StartOnEvent } from "./delivery.ts";
import { EventIntake } from "./intake.ts";
import { lookBack } from "./look-back.ts";
import { eventFields } from "./offering.ts";
import { Router } from "./router.ts";
import { eventRoutes } from "./routes.ts";
import { rerouted } from "./routing.ts";
import type { Origin } from "./rows.ts";
import { batchRow, eventRow } from "./rows.ts";
import { ScopeEvents } from "./scope-events.ts";
import type { ShapeNeeds } from "./shapes.ts";
import { Shapes, shapeReviewRow } from "./shapes.ts";
import { subscriptionRows, subscriptionsOf } from "./subscriptions.ts";
import { nowOrLater, TAKE_OVER_MS } from "./take-over.ts";

interface Needs extends ShapeNeeds, Pick<Storage, "wakeQueue">, Pick<Kernel, "executor" | "room"> {
  filterJobs: MeteredJobs;
  startOnEvent: StartOnEvent;
  startWithEvent: StartWithEvent;
}

function originOf(instance: Instance, event: CloudEvent, before: number | undefined): Origin {
  const holdsSecret = toJson(maskFor(instance)(event)) !== toJson(event);
  const hidden = holdsSecret ? instance.hidden : undefined;
  return { instance: instance.id, workflow: instance.workflow.name, ...chainBelow(instance), before, hidden };
}

/** CloudEvents: taking them in, `listen` and `emit`. */
export function events(needs: Needs) {
  const { rows, clock, wakeQueue, instances, executor, filterJobs, workflows, startOnEvent, startWithEvent } = needs;
  const shapes = new Shapes(needs);
  const router = new Router({ rows, clock, filterJobs, shapes, workflows });
  const scopeEvents = new ScopeEvents({ rows, clock, wakeQueue, executor, router, startOnEvent, startWithEvent });
  const intake = new EventIntake({ rows, clock, wakeQueue, instances, executor, scopeEvents, room: needs.room });

  return {
    intake,
    scopeEvents,
    routes: () => eventRoutes(intake),
    fields: eventFields.shape,
    index: subscriptionsOf,
    indexRows: subscriptionRows,
    onCommit: (before, draft) => borrowShapes(needs, before, draft),
    holdsSlices: ({ outbox }) => outbox.some(({ effect }) => effect.kind === "look-back"),

    dueHandlers: [
      whenDue(needs, eventRow, (scope, row) => scopeEvents.tend(scope, row)),
      whenDue(needs, batchRow, (scope, row) => intake.deliverBatch(scope, row)),
      whenDue(needs, shapeReviewRow, (scope) => shapes.review(scope.id)),
    ],

    effects: [
      taskEffectHandler("emit", async (effect, { scope, instance }) => {
        // Any workflow of the scope can hear it.
        const event: CloudEvent = releasedFrom(instance, undefined, fromJson<CloudEvent>(effect.event));
        await scopeEvents.accept(scope, event, { origin: originOf(instance, event, effect.before) });
      }),
      taskEffectHandler("look-back", (effect, context) => lookBack({ rows, instances, router }, effect, context)),
    ],

    async onWorkflowChange(change): Promise<Change[]> {
      const { scope, version } = change;
      const own = change.shapes ?? (await shapes.ofVersion(scope, version));
      if (version.enabled || own.length === 0) return rerouted(change, own);
      return [...(await rerouted(change, [])), await shapes.reviewAt(scope, clock.nowMs() + TAKE_OVER_MS)];
    },

    /** Whoever disables a version with a runaway filter wants the very next event to be quick. */
    async afterWorkflowChange({ scope, version }) {
      if (!version.enabled) await nowOrLater(wakeQueue, scope, clock.nowMs() + TAKE_OVER_MS, shapes.review(scope));
    },
  } satisfies ServiceFeature & { intake: EventIntake; scopeEvents: ScopeEvents };
}
