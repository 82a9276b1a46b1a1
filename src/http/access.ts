import { Refusal } from "../base/refusal.ts";
import { NoSuchScope } from "../kernel/instance/scope.ts";
import type { RateLimit } from "../quota/rate.ts";
import type { Clock } from "../storage/clock.ts";
import type { ScopeId } from "../storage/store.ts";
import { type Caller, ROLES, type Role } from "../tenancy/keys.ts";
import type { ScopeRecord } from "../tenancy/scope-record.ts";
import { lineageOf, reaches } from "../tenancy/scope-record.ts";
import type { Scopes } from "../tenancy/scopes.ts";
import type { Tenancy } from "../tenancy/tenancy.ts";
import type { Incoming } from "./exchange.ts";

/** All that it takes to let a request in. */
export interface Gate extends Pick<Tenancy, "keys" | "scopes" | "bearerTokens" | "auditTrail"> {
  rateLimit: RateLimit;
  clock: Clock;
}

export async function authenticate({ keys, scopes, bearerTokens }: Gate, request: Incoming): Promise<Caller> {
  const text = /^Bearer +(.+)$/i.exec(request.headers.get("authorization") ?? "")?.[1];
  if (text === undefined) throw new Refusal("unauthenticated", "Send a key in the header `Authorization: Bearer KEY`.");
  const caller = await keys.identify(text);
  if (caller && (caller.scope === undefined || (await scopes.get(caller.scope)))) return caller;
  const bearer = caller === undefined && text.split(".").length === 3 ? await bearerTokens?.identify(text) : undefined;
  if (bearer === undefined) throw new Refusal("unauthenticated", "The key or token is unknown, revoked or expired.");
  return { role: "reader", ...bearer };
}

/** A token's highest role on the scope or above it, and the topmost scope that grants that. */
async function granted(scopes: Scopes, caller: Caller, id: ScopeId): Promise<Caller | undefined> {
  const held = (await Promise.all(lineageOf(id).map((each) => scopes.get(each)))).flatMap((scope) =>
    (scope?.grants ?? []).flatMap(({ principal, role }) =>
      caller.principals?.includes(principal) ? { ...caller, role, scope: scope?.id } : [],
    ),
  );
  const [highest] = held.sort((a, b) => ROLES.indexOf(b.role) - ROLES.indexOf(a.role));
  return highest && { ...highest, isAlsoAssignee: held.some(({ role }) => role === "assignee") };
}

/** A scope out of reach answers as one that does not exist, so that a caller learns nothing of its neighbours. */
export async function inScope(scopes: Scopes, caller: Caller, id: ScopeId): Promise<Caller> {
  const there = caller.principals ? await granted(scopes, caller, id) : caller;
  if (there === undefined || (there.scope && !reaches(there.scope, id))) throw new NoSuchScope(id);
  return there;
}

async function rolesIn(scopes: Scopes, id: ScopeId, principals: string[]): Promise<Role[]> {
  const { grants = [] } = (await scopes.getFresh(id)) ?? {};
  return grants.flatMap(({ principal, role }) => (principals.includes(principal) ? role : []));
}

/** The scopes that grant a bearer token the role `assignee`. It cannot list them, and has to find its inbox somehow. */
export async function scopesAsAssignee(scopes: Scopes, principals: string[]): Promise<ScopeId[]> {
  const ids = await scopes.mayGrant(principals);
  const roles = await Promise.all(ids.map((id) => rolesIn(scopes, id, principals)));
  return ids.filter((_id, index) => roles[index]?.includes("assignee"));
}

/** The scopes that the caller may read. */
export async function scopesInReach(
  scopes: Scopes,
  caller: Caller,
  limit: number,
  afterId?: string,
): Promise<ScopeRecord[]> {
  const { principals, scope } = caller;
  if (principals === undefined) return scopes.list(scope, limit, afterId);
  const [roots, found]: [ScopeId[], ScopeRecord[]] = [[], []];
  for (const id of await scopes.mayGrant(principals)) {
    if (id > (found[limit - 1]?.id ?? id)) break;
    const isBegun = afterId !== undefined && id <= afterId;
    // "/" sorts just after the dot that begins a descendant's own segment.
    if ((isBegun && `${id}/` < afterId) || roots.some((root) => reaches(root, id))) continue;
    if ((await rolesIn(scopes, id, principals)).every((role) => role === "assignee")) continue;
    roots.push(id);
    found.push(...(await scopes.list(id, limit, isBegun ? afterId : undefined)));
    // "a-b" sorts between "a" and "a.b", so trees can interleave.
    found.sort((a, b) => (a.id < b.id ? -1 : 1));
  }
  return found.slice(0, limit);
}

export const hasRole = (caller: Pick<Caller, "role">, role: Role) => ROLES.indexOf(caller.role) >= ROLES.indexOf(role);

/**
 * The least role, apart from `assignee`, that a route admits. A reader ranks above an assignee because it sees more, but
 * it changes nothing. So a change that is open to an assignee needs a member otherwise.
 */
export function leastFullRole({ role = "operator", method }: { role?: Role; method: string }): Role {
  if (role !== "assignee") return role;
  return method === "get" ? "reader" : "member";
}

/** Gives the caller in the role by which the route admits it. */
export function requireRole(caller: Caller, route: { role?: Role; method: string }): Caller {
  const least = leastFullRole(route);
  if (hasRole(caller, least)) return caller;
  if (route.role !== "assignee" || !(caller.role === "assignee" || caller.isAlsoAssignee))
    throw new Refusal("forbidden", `This needs the role ${least}, and the caller has ${caller.role}.`);
  if (caller.user === undefined)
    throw new Refusal("forbidden", "The role assignee needs a user, and this token names none.");
  return { ...caller, role: "assignee" };
}

/** The one person whose work an assignee may see. Every other role sees everybody's, and gets undefined. */
export function confinedTo({ role, user = "" }: Caller): string | undefined {
  return role === "assignee" ? user.toLowerCase() : undefined;
}

/** How history names whoever acted. */
export function nameOf({ user, name }: Caller): string {
  return user ?? name;
}

export function requirePace(rateLimit: RateLimit, name: string): void {
  if (rateLimit.admits(name, performance.now())) return;
  const detail = `One key may send ${rateLimit.perSecond} requests a second to each worker. The operator can raise WEIR_RATE_LIMIT.`;
  throw new Refusal("too-many-requests", detail, { retryAfterMs: 1000 });
}
