// All that a page knows of the person who has followed a link.
import type { Scope } from "../../../kernel/instance/scope.ts";
import type { Branding } from "../../branding/branding.ts";
import type { Delegates } from "../../delegations/delegates.ts";
import type { Approval } from "../approval.ts";
import { labelOf } from "../forms/outcomes.ts";
import { concerns } from "../holders.ts";

export interface Visit {
  scope: Scope;
  id: string;
  approval: Approval;
  who: string;
  delegates: Delegates;
  branding: Branding;
  timeZone: string;
  /** The path of the personal link. */
  path: string;
}

/** A link outlives its holder's part, for example after a reassignment. It then shows only the title. */
export const canRead = ({ approval, delegates, who }: Visit) =>
  concerns(approval, delegates, who) || approval.requester === who;

/** The same words as on the mail's button. */
export function outcomeLabel({ approval, branding }: Visit, outcome: string): string {
  const isWorded = outcome === "approve" || outcome === "reject" || outcome === "done";
  return labelOf(approval, outcome, isWorded ? branding.words[outcome] : undefined);
}
