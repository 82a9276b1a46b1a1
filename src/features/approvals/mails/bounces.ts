import { receiptRow } from "../../../kernel/commit/rows.ts";
import type { Scope } from "../../../kernel/instance/scope.ts";
import { hashOf } from "../../../sandbox/protocol.ts";
import type { RaiseAlert } from "../../alerts/notice.ts";
import { amendApproval } from "../amend.ts";
import { parseApprovalId } from "../approval.ts";
import type { FindNeeds } from "../find.ts";
import type { About } from "./about.ts";

const MAX_UNDELIVERED = 50;

export interface BounceNeeds extends FindNeeds {
  raiseAlert: RaiseAlert;
}

/**
 * Shows a failed mail on its approval, and raises one alert for each approval and address, however many reminders fail
 * after it. A notice asks nothing of its reader, who has often left, so its failure is only in the history.
 */
export async function noteBounce(
  needs: BounceNeeds,
  scope: Scope,
  { why, approval: id }: About,
  { to: addresses, message }: { to: string[]; message: string },
): Promise<void> {
  const { rows, clock, raiseAlert } = needs;
  const { instance, bookmark } = parseApprovalId(id) ?? {};
  if (why === "closed" || why === "relieved" || instance === undefined) return;
  const atMs = clock.nowMs();
  const approval = await amendApproval(needs, scope, id, (present) => {
    const others = (present.undelivered ?? []).filter(({ to }) => !addresses.includes(to));
    const undelivered = [...others, ...addresses.map((to) => ({ to, message, atMs }))];
    return { ...present, undelivered: undelivered.slice(-MAX_UNDELIVERED) };
  });
  if (approval === undefined) return;
  for (const address of addresses) {
    const receipt = { type: receiptRow, id: `${instance}|bounce-${bookmark}-${hashOf(address)}`, after: null };
    await raiseAlert(scope.id, { type: "undelivered", workflow: approval.workflow, instance, address }, async () =>
      (await rows.read(scope.id, receiptRow, receipt.id)) ? undefined : receipt,
    );
  }
}
