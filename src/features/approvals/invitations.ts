// The mails that ask people to answer.

import type { Draft } from "../../kernel/instance/draft.ts";
import type { Instance } from "../../kernel/instance/record.ts";
import { isActive } from "../../kernel/instance/record.ts";
import { holdBack, remainingQuota } from "../../kernel/instance/remaining-quota.ts";
import type { ScopeLedger } from "../../quota/ledger.ts";
import type { RowStore } from "../../storage/row-store.ts";
import { readDelegates } from "../delegations/delegates.ts";
import { isAddress } from "../mail/arguments.ts";
import { MAX_LETTERS_AT_ONCE } from "../mail/letters.ts";
import { approvalFields, approvalsOf } from "./fields.ts";
import { holders } from "./holders.ts";
import { mailedWith } from "./mails/asked.ts";
import { type InvitationNeeds, queueOwed } from "./mails/queue.ts";

export const owesInvitations = (instance: Instance) => approvalsOf(instance).some(({ owed }) => owed.length > 0);

/** Queues the mails that the instance's approvals owe, as far as the quota goes. */
export async function queueInvitations(
  needs: InvitationNeeds & { rows: RowStore },
  draft: Draft,
  ledger?: ScopeLedger,
): Promise<boolean> {
  if (!isActive(draft.instance) || !owesInvitations(draft.instance)) return true;
  const delegates = needs.canMail(draft.scope)
    ? await readDelegates(needs.rows, draft.scope.id, draft.nowMs)
    : undefined;
  const quota = remainingQuota(draft, "emails", ledger);
  let queued = 0;
  const approvals = approvalsOf(draft.instance).map((approval) => {
    if (approval.owed.length === 0) return approval;
    // Without a mail server or an address, people find the approval in their inbox.
    const held = delegates && holders(approval, delegates);
    const wanted = held ? approval.owed.filter(({ who }) => isAddress(who) || isAddress(held.get(who) ?? who)) : [];
    const sent = wanted.slice(0, Math.min(quota, MAX_LETTERS_AT_ONCE) - queued);
    queueOwed(draft, approval, sent);
    queued += sent.length;
    // A reminder that does not fit the mail quota is dropped. Suspending the instance for it could end the approval.
    const owed = wanted
      .slice(sent.length)
      .filter(({ why, isOptional = why === "reminded" }) => !isOptional || queued < quota);
    return { ...approval, owed, mailed: mailedWith(approval, sent) };
  });
  approvalFields.set(draft, { approvals });
  return !owesInvitations(draft.instance) || holdBack(draft, "emails", 1, ledger);
}
