import { type Instances, unlessGone } from "../../kernel/commit/instances.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import type { RowStore } from "../../storage/row-store.ts";
import { type Approval, parseApprovalId } from "./approval.ts";
import { approvalFields, approvalsOf } from "./fields.ts";
import { readClosed } from "./rows.ts";

/**
 * Changes a note on an approval, open or closed, without a history entry. `amend` may be called again after a lost
 * race, and must leave the status and the people as they are. Gives the result, or undefined if there is no such approval.
 */
export async function amendApproval(
  { rows, instances }: { rows: RowStore; instances: Instances },
  scope: Scope,
  id: string,
  amend: (approval: Approval) => Approval,
): Promise<Approval | undefined> {
  const { instance, bookmark = 0 } = parseApprovalId(id) ?? {};
  if (instance === undefined) return undefined;
  let after: Approval | undefined;
  // A closed one is changed with its instance too, so that the change cannot outlive the clean-up.
  const updating = instances.update(scope, instance, async (draft) => {
    const all = approvalsOf(draft.instance);
    const held = all.find((each) => each.bookmark === bookmark);
    const before = held ? undefined : await readClosed(rows, scope.id, instance, bookmark);
    const present = held ?? before?.value;
    after = present && amend(present);
    if (after === undefined || after === present) return;
    if (before) draft.also.push({ type: before.type, id: before.id, before, after, isSealed: draft.instance.isSealed });
    else approvalFields.set(draft, { approvals: all.with(all.indexOf(present as Approval), after) });
  });
  return (await unlessGone(updating)) && after;
}
