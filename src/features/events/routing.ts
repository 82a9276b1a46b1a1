// A scope's routing: the shapes of filter that its workflows listen with, and every live `schedule.on`.

import { z } from "zod";
import { canonicalJson } from "../../base/json.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import type { Shape } from "../../language/traits.ts";
import { shape } from "../../language/traits.ts";
import type { RowStore } from "../../storage/row-store.ts";
import type { RowType } from "../../storage/rows.ts";
import type { ScopeId } from "../../storage/store.ts";
import type { WorkflowChange } from "../../tenancy/catalogue.ts";
import { versionRecord } from "../../tenancy/version.ts";
import { liveVersionOf } from "../../tenancy/workflows.ts";

const trigger = z.object({ workflow: z.string(), version: versionRecord });
export type Trigger = z.infer<typeof trigger> & { inheritedFrom?: ScopeId };

/** A version that listens. `definition` is its hash. */
const listener = z.object({ workflow: z.string(), version: z.string(), definition: z.string() });
export type Listener = z.infer<typeof listener>;

/** The shapes of a disabled version that had no live instance at `sinceMs`. A start may still have been on its way. */
const retiring = z.object({ workflow: z.string(), version: z.string(), shapes: z.array(shape), sinceMs: z.number() });
export type Retiring = z.infer<typeof retiring>;

const routing = z.object({
  shapes: z.array(shape),
  retiring: z.array(retiring).default([]),
  triggers: z.array(trigger),
  /** The ancestors' versions whose shapes are here because an instance of this scope listens with them. */
  borrowed: z.array(listener).optional(),
  hearsLifecycle: z.boolean(),
});
export type Routing = z.infer<typeof routing>;

export const routingRow: RowType<Routing> = { prefix: "routing", schema: routing, isLeased: true };
export const NO_ROUTING: Routing = { shapes: [], retiring: [], triggers: [], hearsLifecycle: false };

export async function readRouting(rows: RowStore, scope: ScopeId): Promise<Routing> {
  return (await rows.readShared(scope, routingRow, ""))?.value ?? NO_ROUTING;
}

/** The triggers of the ancestors that the scope inherits from. An override or a lock may hide any of them. */
export async function inheritedTriggers(rows: RowStore, { inheritsFrom }: Scope): Promise<Trigger[]> {
  const read = inheritsFrom.map(async (inheritedFrom) =>
    (await readRouting(rows, inheritedFrom)).triggers.map((each) => ({ ...each, inheritedFrom })),
  );
  return (await Promise.all(read)).flat();
}

export const distinctShapes = (shapes: readonly Shape[]): Shape[] => [
  ...new Map(shapes.map((each) => [canonicalJson(each), each])).values(),
];

/** The change to the routing, if any, for a workflow that has changed and now also listens with `added`. */
export async function rerouted({ scope, workflow, batch }: WorkflowChange, added: readonly Shape[]) {
  const before = await batch.read(scope, routingRow, "");
  const present = before?.value ?? NO_ROUTING;
  const live = liveVersionOf(workflow);
  const after = {
    ...present,
    shapes: distinctShapes([...present.shapes, ...added]),
    triggers: [
      ...present.triggers.filter((each) => each.workflow !== workflow.name),
      ...(live?.traits.schedule?.on ? [{ workflow: workflow.name, version: live }] : []),
    ],
    hearsLifecycle: present.hearsLifecycle || workflow.versions.some(({ traits }) => traits.hearsLifecycle),
  };
  // The row is rewritten even if it has these shapes already. A review that is about to retire them then fails on the
  // ETag, and looks again.
  const isSame = added.length === 0 && canonicalJson(after) === canonicalJson(present);
  return isSame ? [] : [{ type: routingRow, id: "", before, after }];
}
