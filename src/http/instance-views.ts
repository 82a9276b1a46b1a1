// An instance as the API shows it.

import { z } from "zod";
import { type Bookmark, workflowError } from "../engine/exchange.ts";
import type { Instances } from "../kernel/commit/instances.ts";
import type { Feature } from "../kernel/feature/feature.ts";
import { historyLength } from "../kernel/instance/history.ts";
import { maskError, maskFor } from "../kernel/instance/masking.ts";
import { type Instance, suspensionReason } from "../kernel/instance/record.ts";
import { cancellingOf, summary, summaryOf, waitingOf } from "../kernel/instance/view.ts";
import type { ScopeId } from "../storage/store.ts";
import { anyJson } from "./input.ts";

const waiting = z.object({
  type: z.enum(["timer", "timeout", "request", "event", "child", "approval", "email", "throttle"]),
  task: z.string(),
  pointer: z.string(),
  until: z.iso.datetime().optional(),
  request: z.string().optional(),
  events: z.array(z.object({ type: z.string().optional(), subject: z.string().optional() })).optional(),
  instance: z.string().optional(),
  suspended: z
    .object({ instance: z.string(), reason: suspensionReason, message: z.string() })
    .optional()
    .describe("Set if the child is suspended, or an instance that the child waits for."),
  approval: z.string().optional(),
  throttle: z.string().optional(),
});

export const summaryView = summary.extend({ scope: z.string() }).meta({ id: "InstanceSummary" });
export const instanceView = summaryView
  .extend({
    error: workflowError.nullable(),
    cancelling: z
      .object({ at: z.iso.datetime(), by: z.string().nullable(), reason: z.string().nullable() })
      .nullable()
      .describe("Set while a cancelled instance runs its `metadata.finally` lists."),
    input: anyJson,
    output: anyJson,
    waitingFor: z.array(waiting),
    children: z
      .array(summary.pick({ id: true, workflow: true, status: true }))
      .describe("The newest of the instances that its `run` tasks started."),
    hasMoreChildren: z.boolean().describe("The list of instances gives them all, with `parent`."),
    historyLength: z.int(),
  })
  .meta({ id: "Instance" });
export const historyEntry = z
  .looseObject({
    sequence: z.int(),
    at: z.iso.datetime(),
    type: z.string(),
    task: z.string().optional(),
    pointer: z.string().optional(),
    pass: z.array(z.int()).optional().describe("The index in each loop around the task, outermost first."),
  })
  .meta({ id: "HistoryEntry" });

export async function showInstance(
  { instances, features }: { instances: Instances; features: readonly Feature[] },
  scope: ScopeId,
  instance: Instance,
): Promise<z.infer<typeof instanceView>> {
  const [input, output, described] = await Promise.all([
    instances.unpack(instance, instance.input),
    instances.unpack(instance, instance.output),
    Promise.all(features.flatMap((each) => each.describe?.(scope, instance) ?? [])),
  ]);
  const mask = maskFor(instance);
  const more = (bookmark: Bookmark) =>
    Object.assign(
      {},
      ...features.map((each) => each.describeWait?.(instance, bookmark)),
      ...described.map(({ waits }) => waits.get(bookmark.id)),
    );
  const details = {
    scope,
    error: instance.error ? maskError(mask, instance.error) : null,
    cancelling: cancellingOf(instance),
    input: mask(input),
    output: mask(output),
    waitingFor: waitingOf(instance, more) as z.infer<typeof waiting>[],
    children: [],
    hasMoreChildren: false,
    historyLength: historyLength(instance),
  };
  return Object.assign(summaryOf(instance), details, ...described.map(({ fields }) => fields));
}
