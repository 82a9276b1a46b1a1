// A request that a quota or a throttle holds back was built from the old version. If the new version's call is another,
// the old request must not leave.
import { canonicalJson } from "../../base/json.ts";
import type { TaskNode } from "../../language/program.ts";
import type { Frame } from "../machine.ts";
import type { Run } from "../run.ts";
import type { Moving } from "./moving.ts";

/** All that a call's request is made from. Undefined for other tasks, and for a list. */
function requestOf({ program }: Run, node: TaskNode | undefined): string | undefined {
  if (node?.kind !== "http" && node?.kind !== "openapi") return undefined;
  const { with: given, input, metadata } = node.task;
  return canonicalJson({ given, input, as: metadata?.as, policies: program.workflow.use?.authentications });
}

/** After a redirect or a challenge the call is under way. While it fetches a token, it has built no request yet. */
const waitsToSend = ({ bookmark, count = 0, fetching }: Frame, unsent: readonly number[]) =>
  bookmark !== undefined && unsent.includes(bookmark) && count === 0 && fetching === undefined;

/** `unsent` has the bookmarks of the requests that are neither on their way nor answered. */
export function rebuildUnsent({ before, after }: Moving, unsent: readonly number[]): void {
  for (const old of before.frames) {
    const frame = after.frame(old.id);
    if (!waitsToSend(frame, unsent) || frame.id === after.machine.failed?.frame) continue;
    if (requestOf(before, before.taskOf(old)) === requestOf(after, after.taskOf(frame))) continue;
    after.unpark(frame, "bookmark");
    after.schedule(frame, "rebuild");
  }
}
