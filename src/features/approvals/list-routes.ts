import { paged, pageOf, pageQuery } from "../../http/paging.ts";
import { SCOPE } from "../../http/parameters.ts";
import { scopeRoute } from "../../http/route.ts";
import { instanceId } from "../../kernel/instance/record.ts";
import { readDelegates } from "../delegations/delegates.ts";
import { approvalStatus } from "./approval.ts";
import { person } from "./arguments.ts";
import type { FindNeeds } from "./find.ts";
import { findApproval, listApprovals } from "./find.ts";

import { APPROVAL, approvalParams, approvalView, show } from "./view.ts";

export const listRoutes = (needs: FindNeeds) => [
  scopeRoute(
    {
      method: "get",
      path: `${SCOPE}/approvals`,
      operationId: "listApprovals",
      summary: "Approvals, the open ones first; status=open with an assignee is that person's inbox",
      role: "reader",
      query: pageQuery.extend({
        status: approvalStatus.optional(),
        assignee: person.optional(),
        instance: instanceId.optional(),
      }),
      answers: { 200: pageOf(approvalView) },
    },
    async ({ request, scope, query }) => {
      const delegates = await readDelegates(needs.rows, scope.id, needs.clock.nowMs());
      const body = await paged(
        request,
        query,
        (limit, after) => listApprovals(needs, scope.id, query, limit, after),
        (each) => [each.position, show(each, scope.id, delegates)],
      );
      return { status: 200, body };
    },
  ),

  scopeRoute(
    {
      method: "get",
      path: APPROVAL,
      operationId: "getApproval",
      summary: "An approval",
      role: "reader",
      params: approvalParams,
      answers: { 200: approvalView },
    },
    async ({ scope, params: { id } }) => ({
      status: 200,
      body: show(
        await findApproval(needs, scope.id, id),
        scope.id,
        await readDelegates(needs.rows, scope.id, needs.clock.nowMs()),
      ),
    }),
  ),
];
