import { z } from "zod";
import { dayOrTime, endMs, startMs } from "../../base/period.ts";
import { Refusal } from "../../base/refusal.ts";
import { isoTime, timeOrNull } from "../../base/time.ts";
import { confinedTo, hasRole } from "../../http/access.ts";
import { itemsAfter, paged, pageOf, pageQuery } from "../../http/paging.ts";
import { SCOPE } from "../../http/parameters.ts";
import { scopeRoute } from "../../http/route.ts";
import type { Storage } from "../../storage/storage.ts";
import type { ScopeId } from "../../storage/store.ts";
import type { Caller } from "../../tenancy/keys.ts";
import { GROUP_PREFIX, newAssignee, person } from "../approvals/arguments.ts";
import { type KnowingNeeds, requirePerson } from "../approvals/known-people.ts";
import { readCalendar } from "../calendar/rows.ts";
import { deleteDelegation, noSuchDelegation, putDelegation } from "../delegations/editing.ts";
import { hasEnded, isRunning } from "../delegations/periods.ts";
import { type Delegation, delegationsRow } from "../delegations/rows.ts";

type Needs = Pick<Storage, "rows" | "clock">;

const one = {
  path: `${SCOPE}/delegations/{user}`,
  role: "assignee",
  params: z.object({ user: person.refine((who) => !who.startsWith(GROUP_PREFIX), "Name one person, not a group.") }),
} as const;

const delegationBody = z.strictObject({
  to: newAssignee,
  from: dayOrTime.nullish().describe("By default, now. A date is in the time zone of the scope's calendar."),
  until: dayOrTime.nullish().describe("By default it has no end. A date includes that day."),
});

const delegationView = z
  .object({
    user: z.string(),
    to: z.string(),
    from: z.iso.datetime().nullable(),
    until: z.iso.datetime().nullable(),
    status: z.enum(["scheduled", "running"]),
  })
  .meta({ id: "Delegation" });

function show(delegation: Delegation, nowMs: number): z.infer<typeof delegationView> {
  const { user, to, fromMs, untilMs } = delegation;
  const status = isRunning(delegation, nowMs) ? "running" : "scheduled";
  return { user, to, from: timeOrNull(fromMs), until: timeOrNull(untilMs), status };
}

function requireOwn(caller: Caller, user: string): void {
  if (!hasRole(caller, "admin") && caller.user?.toLowerCase() !== user)
    throw new Refusal("forbidden", "Only an admin can change somebody else's delegation.");
}

/** An assignee sees its own delegation, and those that name it. */
async function visibleTo({ rows, clock }: Needs, scope: ScopeId, caller: Caller): Promise<Delegation[]> {
  const own = confinedTo(caller);
  const all = (await rows.read(scope, delegationsRow, ""))?.value ?? [];
  return all.filter(
    (each) => !hasEnded(each, clock.nowMs()) && (own === undefined || [each.user, each.to].includes(own)),
  );
}

async function periodOf({ rows, clock }: Needs, scope: ScopeId, { from, until }: z.infer<typeof delegationBody>) {
  const { timeZone } = await readCalendar(rows, scope);
  const [fromMs, untilMs] = [from ? startMs(from, timeZone) : undefined, until ? endMs(until, timeZone) : undefined];
  if (untilMs !== undefined && untilMs <= clock.nowMs())
    throw new Refusal("bad-request", `\`until\` has passed: it is now ${isoTime(clock.nowMs())}.`);
  if ((untilMs ?? Infinity) <= (fromMs ?? -Infinity)) throw new Refusal("bad-request", "`until` must be after `from`.");
  return { fromMs, untilMs };
}

/** Sorts as the names do, and has only characters that a cursor may hold. */
const positionOf = ({ user }: Delegation) => Buffer.from(user).toString("hex").slice(0, 600);

export const delegationRoutes = (needs: Needs & KnowingNeeds) => [
  scopeRoute(
    {
      method: "put",
      operationId: "putDelegation",
      summary: "Have someone else asked, and answer, in a user's place",
      isAlwaysAudited: true,
      body: delegationBody,
      answers: { 200: delegationView },
      ...one,
    },
    async ({ scope, caller, params: { user }, body, audit }) => {
      requireOwn(caller, user);
      await requirePerson(needs, scope, body.to);
      const delegation = { user, to: body.to, ...(await periodOf(needs, scope.id, body)) };
      await putDelegation(needs, scope.id, delegation, audit.inScope);
      return { status: 200, body: show(delegation, needs.clock.nowMs()) };
    },
  ),

  scopeRoute(
    {
      method: "delete",
      operationId: "deleteDelegation",
      summary: "End a user's delegation",
      isAlwaysAudited: true,
      answers: { 204: null },
      ...one,
    },
    async ({ scope, caller, params: { user }, audit }) => {
      requireOwn(caller, user);
      await deleteDelegation(needs, scope.id, user, audit.inScope);
      return { status: 204 };
    },
  ),

  scopeRoute(
    {
      method: "get",
      operationId: "getDelegation",
      summary: "A user's delegation",
      answers: { 200: delegationView },
      ...one,
    },
    async ({ scope, caller, params: { user } }) => {
      const found = (await visibleTo(needs, scope.id, caller)).find((each) => each.user === user);
      if (found === undefined) throw noSuchDelegation(user);
      return { status: 200, body: show(found, needs.clock.nowMs()) };
    },
  ),

  scopeRoute(
    {
      method: "get",
      path: `${SCOPE}/delegations`,
      operationId: "listDelegations",
      summary: "The delegations that have not ended, by user",
      role: "assignee",
      query: pageQuery,
      answers: { 200: pageOf(delegationView) },
    },
    async ({ request, scope, caller, query }) => {
      const byPosition = new Map((await visibleTo(needs, scope.id, caller)).map((each) => [positionOf(each), each]));
      return {
        status: 200,
        body: await paged(
          request,
          query,
          async (limit, after) => itemsAfter(byPosition, ([position]) => position, limit, after),
          ([position, each]) => [position, show(each, needs.clock.nowMs())],
        ),
      };
    },
  ),
];
