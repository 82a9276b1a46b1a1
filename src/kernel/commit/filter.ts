// Which instances a list or a bulk operation is about.

import { z } from "zod";
import { dayOrTime, endMs, startMs } from "../../base/period.ts";
import { MAX_SUBJECT_LENGTH } from "../../language/cloud-event.ts";
import { instanceId, status, suspensionReason } from "../instance/record.ts";
import type { Summary } from "../instance/view.ts";

const MAX_LABELS = 20;

const label = z
  .string()
  .max(2000)
  .regex(/^[^:]+:/, "Expected a label's name and value, such as region:north.");

export const instanceFilter = z.strictObject({
  status: status.optional(),
  workflow: z
    .string()
    .regex(/^[\w-]{1,63}$/)
    .optional(),
  version: z
    .string()
    .regex(/^[\w.+-]{1,64}$/)
    .optional(),
  subject: z.string().max(MAX_SUBJECT_LENGTH).optional(),
  label: z
    .union([label, z.array(label).max(MAX_LABELS)], {
      error: "Expected a label's name and value, such as region:north.",
    })
    .optional()
    .describe("`name:value`. Of several, all must match."),
  from: dayOrTime.optional().describe("Created on this UTC day or later, or at this time or later."),
  to: dayOrTime.optional().describe("Created on this UTC day or earlier, or before this time."),
  idPrefix: z
    .string()
    .regex(/^[\w.-]{1,128}$/, "Expected the start of an id: letters, digits, dots, hyphens and underscores.")
    .optional(),
  parent: instanceId.optional().describe("The id of the instance that started it."),
  errorType: z.string().min(1).max(2000).optional().describe("The `type` of the error that it ended with."),
  reason: suspensionReason.optional().describe("Why it is suspended."),
});
export type InstanceFilter = z.infer<typeof instanceFilter>;

export const labelsIn = ({ label = [] }: InstanceFilter): string[] => [label].flat();

export const labelsOf = ({ labels }: Pick<Summary, "labels">): string[] =>
  Object.entries(labels).map(([name, value]) => `${name}:${value}`);

/** The creation times that pass: `fromMs` is the first that does, and `untilMs` the first that does not. */
export const periodOf = ({ from, to }: InstanceFilter) => ({
  fromMs: from === undefined ? Number.NEGATIVE_INFINITY : startMs(from, "UTC"),
  untilMs: to === undefined ? Number.POSITIVE_INFINITY : endMs(to, "UTC"),
});

export function matchesFilter(summary: Summary, filter: InstanceFilter): boolean {
  const { id, workflow, status, subject, parent, error, suspension } = summary;
  const pairs = [
    [filter.status, status],
    [filter.workflow, workflow.name],
    [filter.version, workflow.version],
    [filter.subject, subject],
    [filter.parent, parent],
    [filter.errorType, error?.type],
    [filter.reason, suspension?.reason],
  ];
  const { fromMs, untilMs } = periodOf(filter);
  const createdAtMs = Date.parse(summary.createdAt);
  return (
    pairs.every(([wanted, actual]) => wanted === undefined || wanted === actual) &&
    id.startsWith(filter.idPrefix ?? "") &&
    createdAtMs >= fromMs &&
    createdAtMs < untilMs &&
    labelsIn(filter).every((each) => labelsOf(summary).includes(each))
  );
}
