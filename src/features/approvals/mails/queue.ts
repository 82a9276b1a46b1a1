// Where an approval's changes become mail.
import { isoTime } from "../../../base/time.ts";
import type { Draft } from "../../../kernel/instance/draft.ts";
import { queueLetters } from "../../mail/letters.ts";
import type { Approval } from "../approval.ts";
import { approvalId } from "../approval.ts";
import type { LinkNeeds } from "../links.ts";
import { linkTo } from "../links.ts";

const WORDING = {
  asked: { prefix: "Approval needed", line: "Your answer is needed." },
  reminded: { prefix: "Reminder", line: "This is still waiting for your answer." },
  escalated: { prefix: "Escalated to you", line: "This was not settled in time. Your answer will settle it." },
};

export interface InvitationNeeds extends LinkNeeds {
  canMail: boolean;
}

function invitation(
  needs: LinkNeeds,
  { scope, instance }: Draft,
  approval: Approval,
  { who, why }: Approval["owed"][number],
) {
  const { title, description, dueAtMs, bookmark } = approval;
  const link = linkTo(needs, { scope: scope.id, approval: approvalId(instance.id, bookmark), who });
  const due = dueAtMs && `It is due at ${isoTime(dueAtMs).slice(0, 16).replace("T", " ")} UTC.`;
  const warning = "The link is yours alone, and anyone who has it can answer as you.";
  const text = [WORDING[why].line, link, title, description, due, warning].filter(Boolean).join("\n\n");
  return { to: [who], subject: `${WORDING[why].prefix}: ${title}`, text };
}

/** One mail, and one debit, for each entry. */
export function queueOwed(needs: InvitationNeeds, draft: Draft, approval: Approval, owed: Approval["owed"]): void {
  queueLetters(
    draft,
    owed.map((each) => invitation(needs, draft, approval, each)),
  );
}
