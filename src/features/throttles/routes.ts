import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { Refusal } from "../../base/refusal.ts";
import type { Incoming } from "../../http/exchange.ts";
import { pagedByName, pageOf, pageQuery } from "../../http/paging.ts";
import { SCOPE } from "../../http/parameters.ts";
import { etagOf, requirePreconditions } from "../../http/preconditions.ts";
import { scopeRoute } from "../../http/route.ts";
import { NoSuchScope } from "../../kernel/instance/scope.ts";
import { durationUnits, fixedDuration } from "../../language/model/parts.ts";
import { DAY_MS } from "../../quota/window.ts";
import type { Alongside } from "../../storage/rows.ts";
import type { ScopeId } from "../../storage/store.ts";
import type { ScopeRecord } from "../../tenancy/scope-record.ts";
import type { Scopes } from "../../tenancy/scopes.ts";
import { LIVENESS_MS } from "../../tenancy/scopes.ts";
import type { Throttle } from "./hosts.ts";
import { normalHost } from "./hosts.ts";
import type { Lines } from "./line.ts";
import { revised } from "./revisions.ts";

export const MAX_THROTTLES = 50;
const HOST_RULE = "Expected a host such as api.example.com or api.example.com:8443, with no scheme, path or wildcard.";

export const throttleName = z
  .string()
  .regex(/^[A-Za-z0-9][\w.-]{0,63}$/, "A throttle's name is up to 64 letters, digits, dots, hyphens and underscores.");

export const throttleBody = z
  .strictObject({
    host: z
      .string()
      .max(260)
      .refine((text) => normalHost(text) !== undefined, HOST_RULE),
    requests: z.int().min(1).max(1_000_000_000).optional(),
    per: fixedDuration(
      "Expected a duration of up to 31 days, such as PT1S or {minutes: 1}.",
      (spanMs) => spanMs > 0 && spanMs <= 31 * DAY_MS,
    )
      .refine((per) => typeof per !== "string" || per.length <= 64, "A duration can have 64 characters.")
      .optional(),
    concurrent: z.int().min(1).max(1000).optional(),
  })
  .refine(({ requests, per }) => (requests === undefined) === (per === undefined), {
    error: "A rate needs both `requests` and `per`.",
    path: ["per"],
  })
  .refine(
    ({ requests, per, concurrent }) => (requests ?? per ?? concurrent) !== undefined,
    "A throttle needs `requests` and `per`, or `concurrent`, or all three.",
  );

const throttleView = z
  .object({
    name: z.string(),
    host: z.string(),
    requests: z.int().optional(),
    per: z.union([z.string(), durationUnits]).optional(),
    concurrent: z.int().optional(),
  })
  .meta({ id: "Throttle" });

const one = { path: `${SCOPE}/throttles/{name}`, params: z.object({ name: throttleName }), hasEtag: true } as const;

const noSuchThrottle = (name: string) => new Refusal("not-found", `There is no throttle "${name}".`);
const throttlesOf = (scope: ScopeRecord | undefined) => scope?.throttling?.throttles ?? [];
const named = (scope: ScopeRecord | undefined, name: string) => throttlesOf(scope).find((each) => each.name === name);

/** Parsing puts the fields in one order, on which the ETag depends. */
const show = (throttle: Throttle) => throttleView.parse(throttle);
const tagged = (throttle: Throttle) => ({ status: 200, body: throttle, etag: etagOf(show(throttle)) }) as const;

interface Needs {
  scopes: Pick<Scopes, "getFresh" | "update">;
  lines: Lines;
}

/** Sets the throttle of that name, or without `next` deletes it, and lets those that wait for it feel the change. */
async function replace(
  { scopes, lines }: Needs,
  request: Incoming,
  id: ScopeId,
  name: string,
  next: Throttle | undefined,
  audit: Alongside,
) {
  const change = (scope: ScopeRecord) => {
    const others = throttlesOf(scope).filter((each) => each.name !== name);
    const present = named(scope, name);
    requirePreconditions(request, present && show(present));
    if ((next ?? present) === undefined) throw noSuchThrottle(name);
    if (next && others.length >= MAX_THROTTLES)
      throw new Refusal("too-large", `A scope can have ${MAX_THROTTLES} throttles.`);
    return revised(scope, { throttles: next ? [...others, next].sort((a, b) => (a.name < b.name ? -1 : 1)) : others });
  };
  const changed = await scopes.update(id, change, audit);
  if (changed === undefined) throw new NoSuchScope(id);
  const earlier = named(changed.before, name);
  const hosts = new Set([earlier?.host ?? [], next?.host ?? []].flat());
  await Promise.all([
    ...[...hosts].map((host) => lines.changeAndCall({ scope: id, host })),
    // By then no worker starts an instance on a copy of the scope that lacks the host.
    next && next.host !== earlier?.host && sleep(LIVENESS_MS),
  ]);
}

export const throttleRoutes = (needs: Needs) => [
  scopeRoute(
    {
      method: "put",
      operationId: "putThrottle",
      summary: "Limit how often, or how many at once, the scope's workflows together call a host",
      role: "admin",
      body: throttleBody,
      answers: { 200: throttleView },
      ...one,
    },
    async ({ request, scope, params: { name }, body, audit }) => {
      const throttle = { name, ...body, host: normalHost(body.host) ?? body.host };
      await replace(needs, request, scope.id, name, throttle, () => audit.inDirectory(throttle));
      return tagged(throttle);
    },
  ),

  scopeRoute(
    {
      method: "get",
      operationId: "getThrottle",
      summary: "A throttle",
      role: "reader",
      answers: { 200: throttleView },
      ...one,
    },
    async ({ scope, params: { name } }) => {
      const throttle = named(await needs.scopes.getFresh(scope.id), name);
      if (throttle === undefined) throw noSuchThrottle(name);
      return tagged(throttle);
    },
  ),

  scopeRoute(
    {
      method: "delete",
      operationId: "deleteThrottle",
      summary: "Delete a throttle; the calls that wait for it go on",
      role: "admin",
      answers: { 204: null },
      ...one,
    },
    async ({ request, scope, params: { name }, audit }) => {
      await replace(needs, request, scope.id, name, undefined, audit.inDirectory);
      return { status: 204 };
    },
  ),

  scopeRoute(
    {
      method: "get",
      path: `${SCOPE}/throttles`,
      operationId: "listThrottles",
      summary: "The scope's throttles",
      role: "reader",
      query: pageQuery,
      answers: { 200: pageOf(throttleView) },
    },
    async ({ request, scope, query }) => {
      const all = throttlesOf(await needs.scopes.getFresh(scope.id));
      return { status: 200, body: await pagedByName(request, query, all, (throttle) => throttle) };
    },
  ),
];
