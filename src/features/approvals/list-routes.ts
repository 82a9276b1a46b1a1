import { z } from "zod";
import { Refusal } from "../../base/refusal.ts";
import { confinedTo } from "../../http/access.ts";
import { paged, pageOf, pageQuery } from "../../http/paging.ts";
import { SCOPE, workflowName } from "../../http/parameters.ts";
import { scopeRoute } from "../../http/route.ts";
import { instanceId } from "../../kernel/instance/record.ts";
import { readDelegates } from "../delegations/delegates.ts";
import { approvalStatus } from "./approval.ts";
import { person } from "./arguments.ts";
import { listInTree, type TreeNeeds } from "./descendants.ts";
import { findApproval, noSuchApproval } from "./find.ts";
import { concerns } from "./holders.ts";
import { listApprovals } from "./list.ts";
import { APPROVAL, approvalParams, approvalView, show } from "./view.ts";

export type ListNeeds = TreeNeeds;

export const listRoutes = (needs: ListNeeds) => [
  scopeRoute(
    {
      method: "get",
      path: `${SCOPE}/approvals`,
      operationId: "listApprovals",
      summary: "Approvals and tasks, the open ones first; status=open with an assignee is that person's inbox",
      role: "assignee",
      query: pageQuery.extend({
        status: approvalStatus.optional(),
        assignee: person.optional(),
        instance: instanceId.optional(),
        kind: z.enum(["approval", "task"]).optional(),
        workflow: workflowName.optional(),
        descendants: z.enum(["true", "false"]).optional().describe("Also those of every scope below, scope by scope."),
      }),
      answers: { 200: pageOf(approvalView) },
    },
    async ({ request, scope, caller, query }) => {
      const concerning = confinedTo(caller);
      if (concerning !== undefined && (query.assignee ?? concerning) !== concerning)
        throw new Refusal("forbidden", "The role assignee lists only its own user's work.");
      const list = query.descendants === "true" ? listInTree : listApprovals;
      return {
        status: 200,
        body: await paged(
          request,
          query,
          (limit, after) => list(needs, scope.id, { ...query, concerning }, limit, after),
          (each) => [each.position, show(each, each.scope, each.delegates)],
        ),
      };
    },
  ),

  scopeRoute(
    {
      method: "get",
      path: APPROVAL,
      operationId: "getApproval",
      summary: "An approval or task",
      role: "assignee",
      params: approvalParams,
      answers: { 200: approvalView },
    },
    async ({ scope, caller, params: { id } }) => {
      const [found, delegates] = await Promise.all([
        findApproval(needs, scope.id, id),
        readDelegates(needs.rows, scope.id, needs.clock.nowMs()),
      ]);
      const own = confinedTo(caller);
      if (own !== undefined && !concerns(found.approval, delegates, own)) throw noSuchApproval();
      return { status: 200, body: show(found, scope.id, delegates) };
    },
  ),
];
