import { earliest } from "../../base/time.ts";
import type { Opening } from "../../engine/exchange.ts";
import { fault } from "../../engine/fault.ts";
import type { Draft } from "../../kernel/instance/draft.ts";
import { addInput } from "../../kernel/instance/inputs.ts";
import { maskFor } from "../../kernel/instance/masking.ts";
import { openBookmarks } from "../../kernel/instance/record.ts";
import type { RowStore } from "../../storage/row-store.ts";
import { seekerOf } from "../../tenancy/inheritance.ts";
import { timeOf } from "../calendar/calendar.ts";
import { calendarFor } from "../calendar/rows.ts";
import type { FileStore } from "../files/file-store.ts";
import { type Approval, approvalId, positivesNeeded } from "./approval.ts";
import { nameOfOutcome } from "./arguments.ts";
import { storedFiles } from "./attachments.ts";
import { type ApprovalOpening, isApprovalOpening } from "./built-in.ts";
import { change } from "./change.ts";
import { close } from "./changes.ts";
import { peopleOf } from "./groups.ts";
import { carriedOver, takePlaceOf } from "./retried.ts";
import { shownParts } from "./shown.ts";
import { firstReminder } from "./times.ts";

interface Needs {
  rows: RowStore;
  fileStore: FileStore;
}

/** The new approval, or why it cannot be opened. */
async function newApproval(
  { rows, fileStore }: Needs,
  { scope, nowMs, instance }: Draft,
  { bookmark, request }: ApprovalOpening,
): Promise<Omit<Approval, "task" | "pointer"> | string> {
  const { kind, requester, order, rule, remindEvery, remindAt = [], escalate, due, defaultOutcome } = request;
  const [assignees, allHeads, files, calendar] = await Promise.all([
    peopleOf(rows, seekerOf({ scope, instance }), request.assignees),
    peopleOf(rows, seekerOf({ scope, instance }), escalate?.to ?? []),
    storedFiles(fileStore, scope.id, [request.files ?? []].flat()),
    calendarFor(rows, scope.id, [due, escalate?.after, remindEvery, remindAt].flat()),
  ]);
  if (typeof assignees === "string") return assignees;
  if (typeof allHeads === "string") return allHeads;
  if (typeof files === "string") return files;

  const barred = request.selfApproval === false ? requester : undefined;
  const seats = assignees.filter((who) => who !== barred).map((who) => ({ who, counts: true, settles: false }));
  const heads = allHeads.filter((who) => who !== barred);
  if (seats.length === 0)
    return `Nobody is left to ask: the only assignee is the requester, ${barred}, and \`selfApproval\` is false.`;
  if (positivesNeeded({ rule, seats }) > seats.length) {
    const others = seats.length < assignees.length ? " other than the requester" : "";
    return `The rule needs more answers than the ${seats.length} assignees${others} can give.`;
  }

  const reminder = firstReminder(calendar, nowMs, request);
  const escalation =
    escalate && heads.length > 0 ? { to: heads, atMs: timeOf(calendar, nowMs, escalate.after, "end") } : undefined;
  return {
    workflow: instance.workflow.name,
    ...{ kind, bookmark, requester, order, rule, seats, defaultOutcome },
    ...shownParts(maskFor(instance), request, files),
    isRequesterBarred: barred === undefined ? undefined : true,
    outcomes: request.outcomes.map(nameOfOutcome),
    decisions: [],
    relieved: [],
    owed: [],
    reminder,
    escalation,
    chasedFromMs: earliest([reminder?.atMs, escalation?.atMs]),
    dueAtMs: due === undefined ? undefined : timeOf(calendar, nowMs, due, "end"),
    status: "open",
    openedAtMs: nowMs,
  };
}

/** Groups and business days are resolved now, so a later change to either moves no open approval. */
export async function openApprovals(needs: Needs, draft: Draft, openings: readonly Opening[]): Promise<void> {
  for (const opening of openings.filter(isApprovalOpening)) {
    const { bookmark } = opening;
    const { task, pointer } = openBookmarks(draft.instance).find(({ id }) => id === bookmark) ?? {};
    if (task === undefined || pointer === undefined) continue;
    const fresh = await newApproval(needs, draft, opening);
    if (typeof fresh === "string") {
      addInput(draft, { kind: "outcome", atMs: draft.nowMs, bookmark, error: fault("configuration", fresh).error });
      continue;
    }
    const last = await takePlaceOf(needs.rows, draft, opening);
    const approval = { task, pointer, ...fresh, ...(last && carriedOver(last, fresh)) };
    const opened = change(draft, undefined, approval, "opened", {
      kind: approval.kind,
      title: approval.title,
      requester: approval.requester,
      assignees: approval.seats.map(({ who }) => who),
      // A file that stands in the history is kept for as long as the instance.
      files: approval.files,
      replaces: last && approvalId(draft.instance.id, last.bookmark),
    });
    if ((opened.dueAtMs ?? Number.POSITIVE_INFINITY) <= draft.nowMs)
      close(draft, opened, "expired", opened.defaultOutcome);
  }
}
