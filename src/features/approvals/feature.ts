import { earliest } from "../../base/time.ts";
import type { Instance } from "../../kernel/instance/record.ts";
import { isActive } from "../../kernel/instance/record.ts";
import type { ServiceFeature } from "../feature.ts";
import { answerRoutes } from "./answer-routes.ts";
import { approvalId } from "./approval.ts";
import { GROUP_PREFIX } from "./arguments.ts";
import { isApprovalNeed } from "./built-in.ts";
import { applyApprovalTimes } from "./changes.ts";
import type { DecisionNeeds } from "./decide.ts";
import { approvalFields, approvalsOf } from "./fields.ts";
import { approvalFileRoutes } from "./file-routes.ts";
import { groupRoutes } from "./group-routes.ts";
import { peopleOf } from "./groups.ts";
import { owesInvitations, queueInvitations } from "./invitations.ts";
import type { KnowingNeeds } from "./known-people.ts";
import { type ListNeeds, listRoutes } from "./list-routes.ts";
import type { InvitationNeeds } from "./mails/queue.ts";
import { followTasks } from "./moved.ts";
import { openApprovals } from "./open.ts";
import type { PageNeeds } from "./page/routes.ts";
import { approvalPageRoutes } from "./page/routes.ts";
import { notingReplacements } from "./retried.ts";
import { closedRow, earlierClosedRow, inboxRow, instanceInInbox } from "./rows.ts";
import { fileApprovals, hasFilingLeft, inboxKeys } from "./storage/filing.ts";
import { indexPageRow } from "./storage/index-pages.ts";
import { journalRow, journals } from "./storage/journal.ts";

type Needs = KnowingNeeds & DecisionNeeds & InvitationNeeds & ListNeeds & PageNeeds;

/** A suspension stops reminders and escalation, but not expiry. */
function nextApprovalMs(instance: Instance): number | undefined {
  const open = approvalsOf(instance).filter(({ status }) => status === "open");
  return earliest(
    open.flatMap(({ dueAtMs, reminder, escalation }) =>
      isActive(instance) ? [dueAtMs, reminder?.atMs, escalation?.atMs] : [dueAtMs],
    ),
  );
}

/** `call: approval`, with people's inboxes, their personal links, and groups. */
export function approvals(needs: Needs) {
  return {
    routes: () => [
      ...listRoutes(needs),
      ...answerRoutes(needs),
      ...approvalFileRoutes(needs),
      ...approvalPageRoutes(needs),
      ...groupRoutes(needs.rows),
    ],
    fields: approvalFields.shape,
    instanceRows: [indexPageRow, closedRow, earlierClosedRow, journalRow],
    effects: [notingReplacements(needs)],
    overflow: journals(needs.rows),
    whyMissing: {
      async group(scope, { name }) {
        const people = await peopleOf(needs.rows, scope, [GROUP_PREFIX + name]);
        return typeof people === "string" ? `${people} Set it with \`weir groups set\`.` : undefined;
      },
    },

    hasWork: (instance) => hasFilingLeft(instance) || (isActive(instance) && owesInvitations(instance)),
    nextTimeMs: nextApprovalMs,
    supplyInputs: (draft) => applyApprovalTimes(needs.rows, draft),
    afterSlice: (draft, { openings }) => openApprovals(needs, draft, openings),
    afterMove: followTasks,
    spend: (draft, ledger) => queueInvitations(needs, draft, ledger),
    onCommit: (before, draft) => fileApprovals(needs.rows, before, draft),
    index: (instance) => ({ keys: inboxKeys(instance) }),
    indexRows: { type: inboxRow, instanceOf: instanceInInbox },

    wants: (instance) => ({ emails: owesInvitations(instance) ? 1 : 0 }),
    describeWait: (instance, { id, need }) =>
      isApprovalNeed(need) ? { approval: approvalId(instance.id, id) } : undefined,
  } satisfies ServiceFeature;
}
