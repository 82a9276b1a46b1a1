import { z } from "zod";
import { Refusal } from "../../base/refusal.ts";
import { isoTime } from "../../base/time.ts";
import { paged, pageOf, pageQuery } from "../../http/paging.ts";
import { idParam, SCOPE } from "../../http/parameters.ts";
import { scopeRoute } from "../../http/route.ts";
import type { Keys } from "../../tenancy/keys.ts";
import { type Key, keyRole } from "../../tenancy/keys.ts";

const grant = z.strictObject({ role: keyRole, user: z.string().trim().min(1).max(254).optional() });
const keyView = z.object({ id: z.string(), ...grant.shape, createdAt: z.iso.datetime() });

const show = ({ id, role, user, createdAtMs }: Key) => ({ id, role, user, createdAt: isoTime(createdAtMs) });

export const keyRoutes = (keys: Keys) => [
  scopeRoute(
    {
      method: "post",
      path: `${SCOPE}/keys`,
      operationId: "createKey",
      summary: "Make a key for the scope and its descendants; it is shown only this once",
      role: "admin",
      body: grant,
      answers: { 201: keyView.extend({ key: z.string() }) },
    },
    async ({ scope, body, audit }) => {
      if (body.role === "assignee" && body.user === undefined)
        throw new Refusal("bad-request", "A key with the role assignee needs a `user`, whose work it sees.");
      const { key, text } = await keys.create(scope.id, body, audit);
      return { status: 201, body: { ...show(key), key: text } };
    },
  ),

  scopeRoute(
    {
      method: "get",
      path: `${SCOPE}/keys`,
      operationId: "listKeys",
      summary: "The scope's keys, without their text",
      role: "admin",
      query: pageQuery,
      answers: { 200: pageOf(keyView) },
    },
    async ({ request, scope, query }) => ({
      status: 200,
      body: await paged(
        request,
        query,
        (limit, afterId) => keys.list(scope.id, { limit, afterId }),
        (key) => [key.id, show(key)],
      ),
    }),
  ),

  scopeRoute(
    {
      method: "delete",
      path: `${SCOPE}/keys/{id}`,
      operationId: "revokeKey",
      summary: "Revoke a key; other workers follow within 5 seconds",
      role: "admin",
      params: idParam,
      answers: { 204: null },
    },
    async ({ scope, params, audit }) => {
      if (!(await keys.revoke(scope.id, params.id, audit)))
        throw new Refusal("not-found", `There is no key "${params.id}".`);
      return { status: 204 };
    },
  ),
];
