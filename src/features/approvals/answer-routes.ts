import { z } from "zod";
import { Refusal } from "../../base/refusal.ts";
import { confinedTo, hasRole, nameOf } from "../../http/access.ts";
import { anyJson } from "../../http/input.ts";
import { pageOf } from "../../http/paging.ts";
import { scopeRoute } from "../../http/route.ts";
import { fileId } from "../../language/file.ts";
import type { ScopeId } from "../../storage/store.ts";
import type { Caller } from "../../tenancy/keys.ts";
import { readDelegates } from "../delegations/delegates.ts";
import { isBarred } from "./approval.ts";
import { MAX_FILES, namedFile, newAssignee, person } from "./arguments.ts";
import { claimTask, type DecisionNeeds, decideApproval, reassignApproval, releaseTask } from "./decide.ts";
import { ownerOfUploads } from "./file-routes.ts";
import { type FindNeeds, type Found, findApproval, noSuchApproval } from "./find.ts";
import { MAX_COMMENT } from "./forms/outcomes.ts";
import { concerns, holders } from "./holders.ts";
import { type KnowingNeeds, requirePerson } from "./known-people.ts";
import { type LinkNeeds, linkTo } from "./links.ts";
import { barredRefusal } from "./refusals.ts";
import { APPROVAL, approvalParams, approvalView, show } from "./view.ts";

/** The one person for whom this caller can act, or undefined for an admin, who can act for anyone. */
function limitOf(caller: Caller): string | undefined {
  if (hasRole(caller, "admin")) return undefined;
  if (caller.user === undefined) throw new Refusal("forbidden", "This key acts only for its own `user`, and has none.");
  return caller.user.toLowerCase();
}

/** Who acts, and the admin who does it for them if there is one. */
function actingAs(caller: Caller, named: string | undefined): [by: string, through?: string] {
  const own = caller.user?.toLowerCase();
  const by = named ?? own;
  if ((limitOf(caller) ?? by) !== by) throw new Refusal("forbidden", "This key acts only for its own `user`.");
  if (by === undefined) throw new Refusal("bad-request", "The key has no user, so name the assignee in `by` (--by).");
  return by === own && nameOf(caller) === caller.user ? [by] : [by, nameOf(caller)];
}

/** To the role `assignee`, somebody else's approval is one that does not exist. */
async function acting(needs: FindNeeds, scope: ScopeId, caller: Caller, id: string, act: () => Promise<Found>) {
  const delegates = await readDelegates(needs.rows, scope, needs.clock.nowMs());
  const only = confinedTo(caller);
  if (only !== undefined && !concerns((await findApproval(needs, scope, id)).approval, delegates, only))
    throw noSuchApproval();
  return { status: 200, body: show(await act(), scope, delegates) } as const;
}

const anAction = { method: "post", role: "assignee", params: approvalParams, answers: { 200: approvalView } } as const;
const onBehalf = z.strictObject({ by: person.optional().describe("For an admin: on whose behalf.") });

const personalLink = z.object({
  assignee: z.string().describe("Whose link it is."),
  for: z.string().optional().describe("On a delegate's link, the assignee in whose place they act."),
  url: z.string(),
});

export const answerRoutes = (needs: KnowingNeeds & DecisionNeeds & LinkNeeds) => [
  scopeRoute(
    {
      ...anAction,
      path: `${APPROVAL}/decisions`,
      operationId: "decideApproval",
      summary: "Answer as the key's user or, as an admin, on someone's behalf",
      body: onBehalf.extend({
        outcome: z.string(),
        comment: z.string().max(MAX_COMMENT).optional(),
        data: anyJson.optional(),
        files: z
          .array(z.union([fileId, namedFile]))
          .max(MAX_FILES)
          .optional()
          .describe("Uploaded files, or their ids."),
      }),
    },
    ({ scope, caller, params: { id }, body: { outcome, comment, data, ...body } }) =>
      acting(needs, scope.id, caller, id, () => {
        const [by, through] = actingAs(caller, body.by);
        const owner = ownerOfUploads(caller, id);
        const files = body.files?.map((file) => ({ ...(typeof file === "string" ? { id: file } : file), owner }));
        return decideApproval(needs, scope, id, { by, outcome, comment, data, files }, through);
      }),
  ),

  scopeRoute(
    {
      ...anAction,
      path: `${APPROVAL}/claim`,
      operationId: "claimTask",
      summary: "Take a task, so that its other assignees leave it alone",
      body: onBehalf,
    },
    ({ scope, caller, params: { id }, body }) =>
      acting(needs, scope.id, caller, id, () => claimTask(needs, scope, id, ...actingAs(caller, body.by))),
  ),

  scopeRoute(
    {
      ...anAction,
      path: `${APPROVAL}/release`,
      operationId: "releaseTask",
      summary: "Give a claimed task back to all its assignees; an admin can release anyone's",
      body: onBehalf,
    },
    ({ scope, caller, params: { id }, body }) =>
      acting(needs, scope.id, caller, id, () =>
        body.by === undefined && hasRole(caller, "admin")
          ? releaseTask(needs, scope, id, undefined, nameOf(caller))
          : releaseTask(needs, scope, id, ...actingAs(caller, body.by)),
      ),
  ),

  scopeRoute(
    {
      ...anAction,
      path: `${APPROVAL}/reassign`,
      operationId: "reassignApproval",
      summary: "Give one assignee's place to someone else",
      body: z.strictObject({ from: person, to: newAssignee }),
    },
    async ({ scope, caller, params: { id }, body: { from, to } }) => {
      await requirePerson(needs, scope, to);
      return acting(needs, scope.id, caller, id, () =>
        reassignApproval(needs, scope, id, from, to, nameOf(caller), limitOf(caller)),
      );
    },
  ),

  scopeRoute(
    {
      method: "get",
      path: `${APPROVAL}/links`,
      operationId: "getApprovalLinks",
      summary: "The personal link of each assignee, and of each delegate who acts for one",
      role: "admin",
      params: approvalParams,
      answers: { 200: pageOf(personalLink) },
    },
    async ({ scope, caller, params: { id } }) => {
      const { approval } = await findApproval(needs, scope.id, id);
      // Whoever has a link can answer with it.
      const who = caller.user ?? caller.name;
      if (isBarred(approval, who)) throw barredRefusal(who);
      const held = holders(approval, await readDelegates(needs.rows, scope.id, needs.clock.nowMs()));
      const people = [
        ...approval.seats.map(({ who }) => ({ assignee: who })),
        ...[...held].flatMap(([seat, holder]) => (seat === holder ? [] : { assignee: holder, for: seat })),
      ];
      const linkOf = (who: string) => linkTo(needs, { scope: scope.id, approval: id, who });
      return { status: 200, body: { items: people.map((each) => ({ ...each, url: linkOf(each.assignee) })) } };
    },
  ),
];
