// An approval as the API shows it.
import { z } from "zod";
import { isoTime, timeOrNull } from "../../base/time.ts";
import { anyJson } from "../../http/input.ts";
import { SCOPE } from "../../http/parameters.ts";
import { approvalId, approvalStatus, awaited, decision } from "./approval.ts";
import { rule } from "./arguments.ts";
import type { Found } from "./find.ts";

export const APPROVAL = `${SCOPE}/approvals/{id}`;
export const approvalParams = z.object({ id: z.string() });

export const approvalView = z
  .object({
    id: z.string(),
    instance: z.string(),
    task: z.string(),
    title: z.string(),
    description: z.string().optional(),
    status: approvalStatus,
    assignees: z.array(z.string()),
    awaiting: z.array(z.string()).describe("Those who can answer now."),
    order: z.enum(["parallel", "serial"]),
    rule,
    outcomes: z.array(z.string()),
    outcome: z.string().nullable(),
    decisions: z.array(decision.extend({ data: anyJson.optional() })),
    form: anyJson.optional(),
    createdAt: z.iso.datetime(),
    dueAt: z.iso.datetime().nullable(),
    closedAt: z.iso.datetime().nullable(),
  })
  .meta({ id: "Approval" });

export function show({ instance, approval }: Found): z.infer<typeof approvalView> {
  const { task, title, description, status, order, rule, outcomes, outcome = null, decisions, form } = approval;
  return {
    id: approvalId(instance, approval.bookmark),
    ...{ instance, task, title, description, status, order, rule, outcomes, outcome, decisions, form },
    assignees: approval.seats.map(({ who }) => who),
    awaiting: awaited(approval),
    createdAt: isoTime(approval.openedAtMs),
    dueAt: timeOrNull(approval.dueAtMs),
    closedAt: timeOrNull(approval.closedAtMs),
  };
}
