import type { Draft } from "../../kernel/instance/draft.ts";
import { approvalFields, approvalsOf } from "./fields.ts";

/** After a move to another version, an open approval writes its history under the task that now waits for it. */
export function followTasks(draft: Draft): void {
  const bookmarks = new Map(draft.instance.bookmarks.map((each) => [each.id, each]));
  const approvals = approvalsOf(draft.instance).map((approval) => {
    const waiting = approval.status === "open" ? bookmarks.get(approval.bookmark) : undefined;
    return waiting ? { ...approval, task: waiting.task, pointer: waiting.pointer } : approval;
  });
  if (approvals.length > 0) approvalFields.set(draft, { approvals });
}
