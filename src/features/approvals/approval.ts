// An approval, and the rules by which answers settle it.
import { z } from "zod";
import { rule } from "../../features/approvals/arguments.ts";
import { storedFile } from "../../language/file.ts";
import { json } from "../../language/model/parts.ts";
import { span } from "../calendar/arguments.ts";

export const approvalStatus = z.enum(["open", "decided", "expired", "cancelled"]);

export const decision = z.object({
  by: z.string(),
  /** The assignee in whose place a delegate answered. */
  for: z.string().optional(),
  outcome: z.string(),
  comment: z.string().optional(),
  data: json.optional(),
  files: z.array(storedFile).optional(),
  at: z.iso.datetime(),
});
export type Decision = z.infer<typeof decision>;

/**
 * A seat is one person who is asked. `settles` marks someone to whom the approval was escalated, whose answer decides
 * it alone.
 */
const seat = z.object({ who: z.string(), counts: z.boolean(), settles: z.boolean() });

/** Places in `seats`, as runs from a first to a last. So a thousand seats mostly take no more room than one. */
export const seatRuns = z.array(z.tuple([z.number(), z.number()]));
export type SeatSet = z.infer<typeof seatRuns>;

/** What an outcome has besides its name. */
export const choice = z.object({
  name: z.string(),
  label: z.string().optional(),
  requireComment: z.boolean().optional(),
  form: json.optional(),
});
export type Choice = z.infer<typeof choice>;

export const approvalRecord = z.object({
  /** Without it, this is an approval. */
  kind: z.literal("task").optional(),
  /** Releases before format 4 did not note it. */
  workflow: z.string().optional(),
  bookmark: z.number(),
  task: z.string(),
  pointer: z.string(),
  title: z.string(),
  description: z.string().optional(),
  /** Markdown. */
  details: z.string().optional(),
  fields: z.array(z.object({ label: z.string(), value: json })).optional(),
  link: z.object({ url: z.string(), label: z.string().optional() }).optional(),
  files: z.array(storedFile).optional(),
  requester: z.string().optional(),
  isRequesterBarred: z.boolean().optional(),
  form: json.optional(),
  order: z.enum(["parallel", "serial"]),
  outcomes: z.array(z.string()),
  /** Only for the outcomes that have more than a name. */
  choices: z.array(choice).optional(),
  rule,
  seats: z.array(seat),
  decisions: z.array(decision),
  /** The people from whom the approval was reassigned. */
  relieved: z.array(z.string()),
  /** The seat whose holder has claimed this task. */
  claimedBy: z.string().optional(),
  /** The seats to whose present assignee a mail has been queued. */
  mailed: seatRuns.optional(),
  /** The latest mails that could not be delivered. */
  undelivered: z.array(z.object({ to: z.string(), message: z.string(), atMs: z.number() })).optional(),
  /** Mail that is yet to be debited and queued. An optional one is dropped if it does not fit the quota. */
  owed: z.array(
    z.object({ who: z.string(), why: z.enum(["asked", "reminded", "escalated"]), isOptional: z.boolean().optional() }),
  ),
  reminder: z
    .object({
      every: span.optional(),
      /** The next reminder, of either sort. */
      atMs: z.number(),
      /** What is left of `remindAt`, and while there is any, the next reminder by `every`. */
      timesMs: z.array(z.number()).optional(),
      repeatsAtMs: z.number().optional(),
    })
    .optional(),
  escalation: z.object({ to: z.array(z.string()), atMs: z.number() }).optional(),
  /** The time of the first reminder or of the escalation, whichever is earlier. The report calls it overdue from then. */
  chasedFromMs: z.number().optional(),
  dueAtMs: z.number().optional(),
  defaultOutcome: z.string().optional(),
  status: approvalStatus,
  outcome: z.string().optional(),
  openedAtMs: z.number(),
  closedAtMs: z.number().optional(),
  /** The bookmark of the approval that a `retry` opened in this one's place. */
  replacedBy: z.number().optional(),
  /** The keys of its `worked` rows, once it is in a `closed` row and if it has no index pages to list them. */
  worked: z.array(z.string()).optional(),
});
export type Approval = z.infer<typeof approvalRecord>;

export const approvalId = (instance: string, bookmark: number) => `${instance}~${bookmark}`;

const APPROVAL_ID = /^([A-Za-z0-9][A-Za-z0-9._-]{0,127})~(\d{1,15})$/;

export function parseApprovalId(id: string): { instance: string; bookmark: number } | undefined {
  const [, instance, bookmark] = APPROVAL_ID.exec(id) ?? [];
  return instance === undefined ? undefined : { instance, bookmark: Number(bookmark) };
}

export const choiceOf = ({ choices }: Pick<Approval, "choices">, name: string): Choice =>
  choices?.find((each) => each.name === name) ?? { name };

/** The assignee whose seat this answer filled. */
export const seatAnswered = (given: Pick<Decision, "by" | "for">) => given.for ?? given.by;

export const isBarred = (approval: Pick<Approval, "requester" | "isRequesterBarred">, who: string) =>
  approval.isRequesterBarred === true && approval.requester === who.toLowerCase();

/** The seats that can answer now. A claim keeps the other assignees off a task, but not those above them. */
export function awaited({ status, seats, decisions, order, claimedBy }: Approval): string[] {
  const answered = new Set(decisions.map(seatAnswered));
  const left = status === "open" ? seats.filter(({ who }) => !answered.has(who)) : [];
  const claimant = claimedBy === undefined ? undefined : left.find(({ who }) => who === claimedBy);
  if (claimant)
    return left.filter((each) => each === claimant || (each.settles && !claimant.settles)).map(({ who }) => who);
  return left.filter(({ settles }, index) => order === "parallel" || index === 0 || settles).map(({ who }) => who);
}

export function positivesNeeded({ rule: given, seats }: Pick<Approval, "rule" | "seats">): number {
  const voters = seats.filter(({ counts }) => counts).length;
  if (typeof given === "string") return given === "first" ? 1 : voters;
  // 7 of 100 is 7 percent, although 0.07 * 100 is a little more than 7.
  return "count" in given ? given.count : Math.ceil((given.percent * voters) / 100 - 1e-9);
}

/** The outcome, if the last answer has settled it. */
export function outcomeOf(approval: Approval): string | undefined {
  const { decisions, seats, outcomes } = approval;
  const last = decisions.at(-1);
  const isSettler = last !== undefined && seats.some(({ who, settles }) => settles && who === seatAnswered(last));
  if (approval.rule === "first" || isSettler) return last?.outcome;
  const positives = decisions.filter(({ outcome }) => outcome === outcomes[0]).length;
  const unanswered = seats.filter(({ counts }) => counts).length - decisions.length;
  if (positives >= positivesNeeded(approval)) return outcomes[0];
  if (approval.rule === "everyone")
    return unanswered > 0 ? undefined : decisions.find(({ outcome }) => outcome !== outcomes[0])?.outcome;
  return positives + unanswered < positivesNeeded(approval) ? last?.outcome : undefined;
}
