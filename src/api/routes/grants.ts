import { z } from "zod";
import { Refusal } from "../../base/refusal.ts";
import { pageOf } from "../../http/paging.ts";
import { SCOPE } from "../../http/parameters.ts";
import { scopeRoute } from "../../http/route.ts";
import { keyRole } from "../../tenancy/keys.ts";
import type { Scopes } from "../../tenancy/scopes.ts";

const principal = z
  .string()
  .toLowerCase()
  .regex(/^(user|group|app):\P{Cc}{1,254}$/u, "Expected user:ID, group:ID or app:ID.");
const grant = z.object({ principal: z.string(), role: keyRole });
const one = { path: `${SCOPE}/grants/{principal}`, role: "admin", params: z.object({ principal }) } as const;

export const grantRoutes = (scopes: Scopes) => [
  scopeRoute(
    {
      method: "put",
      operationId: "putGrant",
      summary: "Give a role here and below to the bearer tokens of a user, group or app",
      body: z.strictObject({ role: keyRole }),
      answers: { 200: grant },
      ...one,
    },
    async ({ scope, params, body, audit }) => {
      if (body.role === "assignee" && params.principal.startsWith("app:"))
        throw new Refusal("bad-request", "An app has no work of its own. Give the role assignee to a user or a group.");
      await scopes.put(scope.id, { grant: { ...params, ...body } }, audit.inDirectory);
      return { status: 200, body: { ...params, ...body } };
    },
  ),

  scopeRoute(
    {
      method: "delete",
      operationId: "deleteGrant",
      summary: "Take a role away; other workers follow within 5 seconds",
      answers: { 204: null },
      ...one,
    },
    async ({ scope, params, audit }) => {
      await scopes.put(scope.id, { grant: params }, audit.inDirectory);
      return { status: 204 };
    },
  ),

  scopeRoute(
    {
      method: "get",
      path: `${SCOPE}/grants`,
      operationId: "listGrants",
      summary: "The roles that the scope grants to bearer tokens",
      role: "admin",
      answers: { 200: pageOf(grant) },
    },
    async ({ scope }) => ({
      status: 200,
      body: { items: ((await scopes.getFresh(scope.id)) ?? scope).grants },
    }),
  ),
];
