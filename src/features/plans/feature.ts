// Plans are named sets of limits. tenancy/limits-in-force.ts applies them; these are their routes.

import { z } from "zod";
import type { Incoming } from "../../http/exchange.ts";
import { pagedByName, pageOf, pageQuery } from "../../http/paging.ts";
import { SCOPE } from "../../http/parameters.ts";
import { etagOf, requirePreconditions } from "../../http/preconditions.ts";
import { keyRoute, scopeRoute } from "../../http/route.ts";
import { type SomeLimits, someLimits } from "../../quota/limits.ts";
import type { ScopeId } from "../../storage/store.ts";
import type { Audit } from "../../tenancy/audit.ts";
import type { Caller } from "../../tenancy/keys.ts";
import { type Plan, planName } from "../../tenancy/plans.ts";
import type { ServiceFeature } from "../feature.ts";
import { deletePlan, type Needs, planNamed, putPlan } from "./catalogue.ts";

const planView = z.object({ name: z.string(), limits: someLimits }).meta({ id: "Plan" });
const show = ({ name, limits }: Plan) => ({ name, limits });

const one = { params: z.object({ name: planName }), hasEtag: true } as const;
const LIST = { method: "get", query: pageQuery, answers: { 200: pageOf(planView) } } as const;
const GET = { ...one, method: "get", answers: { 200: planView } } as const;
const PUT = {
  ...one,
  method: "put",
  body: z.strictObject({ limits: someLimits }),
  answers: { 200: planView },
} as const;
const DELETE = { ...one, method: "delete", answers: { 204: null } } as const;

const OF_SCOPE = { path: `${SCOPE}/plans/{name}`, role: "admin" } as const;
const OF_OPERATOR = { path: "/v1/plans/{name}", role: "operator", isAlwaysAudited: true } as const;

interface Asked {
  /** The operator's routes have none. */
  scope?: { id: ScopeId };
  request: Incoming;
  caller: Caller;
  audit: Audit;
  params: { name: string };
}

export function plans(needs: Needs) {
  const answer = (plan: Plan) => ({ status: 200, body: show(plan), etag: etagOf(show(plan)) }) as const;
  const checking = (request: Incoming) => (present?: Plan) => requirePreconditions(request, present && show(present));

  async function list({ scope, request, query }: Omit<Asked, "params"> & { query: z.infer<typeof pageQuery> }) {
    const all = await needs.scopes.plansOf(scope?.id);
    return { status: 200, body: await pagedByName(request, query, all, show) } as const;
  }
  async function get({ scope, params }: Asked) {
    return answer(planNamed(await needs.scopes.plansOf(scope?.id), params.name));
  }
  async function put({ scope, request, caller, audit, params, body }: Asked & { body: { limits: SomeLimits } }) {
    const plan = { ...params, ...body, by: caller.scope };
    await putPlan(needs, scope?.id, plan, checking(request), audit.inDirectory);
    return answer(plan);
  }
  async function remove({ scope, request, audit, params }: Asked) {
    await deletePlan(needs, scope?.id, params.name, checking(request), audit.inDirectory);
    return { status: 204 } as const;
  }

  const routes = () => [
    scopeRoute(
      { ...LIST, path: `${SCOPE}/plans`, role: "reader", operationId: "listPlans", summary: "The scope's plans" },
      list,
    ),
    scopeRoute({ ...GET, ...OF_SCOPE, role: "reader", operationId: "getPlan", summary: "A plan" }, get),
    scopeRoute({ ...PUT, ...OF_SCOPE, operationId: "putPlan", summary: "Set a plan for the scope's descendants" }, put),
    scopeRoute(
      { ...DELETE, ...OF_SCOPE, operationId: "deletePlan", summary: "Delete a plan that no scope is on" },
      remove,
    ),
    keyRoute(
      {
        ...LIST,
        path: "/v1/plans",
        role: "operator",
        operationId: "listOperatorPlans",
        summary: "The operator's plans",
      },
      list,
    ),
    keyRoute({ ...GET, ...OF_OPERATOR, operationId: "getOperatorPlan", summary: "A plan of the operator's" }, get),
    keyRoute({ ...PUT, ...OF_OPERATOR, operationId: "putOperatorPlan", summary: "Set a plan for any scope" }, put),
    keyRoute(
      { ...DELETE, ...OF_OPERATOR, operationId: "deleteOperatorPlan", summary: "Delete a plan that no scope is on" },
      remove,
    ),
  ];
  return { routes } satisfies ServiceFeature;
}
