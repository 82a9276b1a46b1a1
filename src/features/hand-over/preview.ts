// What a hand-over would do, found by the same rules and without a change.

import { z } from "zod";
import { Refusal } from "../../base/refusal.ts";
import type { ScopeId } from "../../storage/store.ts";
import { approvalId } from "../approvals/approval.ts";
import { listInTree, type TreeNeeds } from "../approvals/descendants.ts";
import { type Listed, listApprovals } from "../approvals/list.ts";
import { hasWorkFor, requireCanMove } from "./move.ts";
import type { HandOver } from "./rows.ts";

/** Each open approval costs a read, and the caller waits for them all. */
const MAX_EXAMINED = 5000;
const PAGE = 500;

export const preview = z.object({
  examined: z.int().describe("The open approvals that it looked at, whoever they wait for."),
  isComplete: z.boolean().describe(`False if it stopped at ${MAX_EXAMINED}. The hand-over itself has no such limit.`),
  work: z.array(
    z.object({
      scope: z.string(),
      approval: z.string(),
      title: z.string(),
      detail: z.string().optional().describe("Why it would stay with the leaver. Without this, it would move."),
    }),
  ),
});

type Order = Pick<HandOver, "from" | "to" | "descendants">;

function whyItStays(order: Order, { approval, delegates }: Listed): string | undefined {
  try {
    requireCanMove(order, approval, delegates);
    return undefined;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return error.message;
  }
}

export async function previewHandOver(needs: TreeNeeds, root: ScopeId, order: Order): Promise<z.infer<typeof preview>> {
  const list = order.descendants ? listInTree : listApprovals;
  const work: z.infer<typeof preview>["work"] = [];
  let examined = 0;
  let position: string | undefined;
  do {
    const page = await list(needs, root, { status: "open" }, PAGE, position);
    for (const each of page.filter(({ approval }) => hasWorkFor(approval, order.from))) {
      const { scope, instance, approval } = each;
      const id = approvalId(instance, approval.bookmark);
      work.push({ scope, approval: id, title: approval.title, detail: whyItStays(order, each) });
    }
    examined += page.length;
    position = page[PAGE - 1]?.position;
  } while (position !== undefined && examined < MAX_EXAMINED);
  return { examined, isComplete: position === undefined, work };
}
