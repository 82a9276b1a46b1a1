import { z } from "zod";
import { Refusal } from "../../base/refusal.ts";
import { nameOf } from "../../http/access.ts";
import { anyJson } from "../../http/input.ts";
import { pageOf } from "../../http/paging.ts";
import { scopeRoute } from "../../http/route.ts";
import type { Caller } from "../../tenancy/keys.ts";
import { person } from "./arguments.ts";
import type { DecisionNeeds } from "./decide.ts";
import { decideApproval, reassignApproval } from "./decide.ts";
import type { FindNeeds } from "./find.ts";
import { findApproval } from "./find.ts";
import { MAX_COMMENT } from "./forms/check.ts";
import type { LinkNeeds } from "./links.ts";
import { linkTo } from "./links.ts";
import { APPROVAL, approvalParams, approvalView, show } from "./view.ts";

/** A member acts only as the key's user. An admin can act for anyone. */
function actingAs({ role, user }: Caller, named: string | undefined): string {
  const own = user?.toLowerCase();
  const who = named ?? own;
  if (role === "member" && (own === undefined || who !== own))
    throw new Refusal("forbidden", "A member's key acts only for its own `user`.");
  if (who === undefined) throw new Refusal("bad-request", "The key has no user, so name the assignee in `by`.");
  return who;
}

export const answerRoutes = (needs: FindNeeds & DecisionNeeds & LinkNeeds) => [
  scopeRoute(
    {
      method: "post",
      path: `${APPROVAL}/decisions`,
      operationId: "decideApproval",
      summary: "Answer as the key's user or, as an admin, on someone's behalf",
      role: "member",
      params: approvalParams,
      body: z.strictObject({
        outcome: z.string(),
        by: person.optional(),
        comment: z.string().max(MAX_COMMENT).optional(),
        data: anyJson.optional(),
      }),
      answers: { 200: approvalView },
    },
    async ({ scope, caller, params: { id }, body }) => {
      const by = actingAs(caller, body.by);
      const through = by === caller.user?.toLowerCase() ? undefined : nameOf(caller);
      return { status: 200, body: show(await decideApproval(needs, scope, id, { ...body, by }, through)) };
    },
  ),

  scopeRoute(
    {
      method: "post",
      path: `${APPROVAL}/reassign`,
      operationId: "reassignApproval",
      summary: "Give one assignee's place to someone else",
      role: "member",
      params: approvalParams,
      body: z.strictObject({
        from: person,
        to: person.refine((who) => !who.startsWith("group:"), "Name one person, not a group."),
      }),
      answers: { 200: approvalView },
    },
    async ({ scope, caller, params: { id }, body }) => ({
      status: 200,
      body: show(await reassignApproval(needs, scope, id, actingAs(caller, body.from), body.to, nameOf(caller))),
    }),
  ),

  scopeRoute(
    {
      method: "get",
      path: `${APPROVAL}/links`,
      operationId: "getApprovalLinks",
      summary: "Each assignee's personal link",
      role: "admin",
      params: approvalParams,
      answers: { 200: pageOf(z.object({ assignee: z.string(), url: z.string() })) },
    },
    async ({ scope, params: { id } }) => {
      const { seats } = (await findApproval(needs, scope.id, id)).approval;
      return {
        status: 200,
        body: {
          items: seats.map(({ who }) => ({
            assignee: who,
            url: linkTo(needs, { scope: scope.id, approval: id, who }),
          })),
        },
      };
    },
  ),
];
