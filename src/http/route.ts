// A route states its access and its schemas once. The server, the checks and the OpenAPI document all follow from that.

import { z } from "zod";
import { toJson } from "../base/json.ts";
import { Refusal } from "../base/refusal.ts";
import { isDeleted, NoSuchScope } from "../kernel/instance/scope.ts";
import { Outage, type ScopeId, scopeId } from "../storage/store.ts";
import type { Audit } from "../tenancy/audit.ts";
import type { LiveScope } from "../tenancy/in-force.ts";
import type { Caller, Role } from "../tenancy/keys.ts";
import type { Gate } from "./access.ts";
import { authenticate, inScope, nameOf, requirePace, requireRole } from "./access.ts";
import { beginAudit, NOT_AUDITED } from "./auditing.ts";
import { type Incoming, Outgoing } from "./exchange.ts";
import { parseJson, parseSecretJson, readText, validated } from "./input.ts";

type Fields = z.ZodObject;
type Answers = Record<number, z.ZodType | null>;

export interface Description {
  method: "get" | "put" | "post" | "patch" | "delete" | "options";
  /** In OpenAPI's notation, such as `/v1/scopes/{scope}`. */
  path: string;
  operationId: string;
  summary: string;
  /**
   * The least role; none for a route that needs no key. With `assignee`, the handler must keep such a caller to its own
   * work (see `confinedTo`), and a reader is admitted only to a GET.
   */
  role?: Role;
  params?: Fields;
  query?: Fields;
  /** The query's parameters that are lists. Of any other that is repeated, the last value counts. */
  repeatable?: readonly string[];
  /** A JSON body. An empty one counts as `{}`. */
  body?: z.ZodType;
  /** A refusal of a malformed body must not quote it. */
  hasSecretBody?: true;
  /** The media types of a body that the handler reads itself. */
  consumes?: readonly string[];
  /** It is no GET, but writes nothing, so it is left out of the audit trail. */
  changesNothing?: true;
  /** It goes into the audit trail whoever does it. Otherwise only a change that needs an admin does. */
  isAlwaysAudited?: true;
  /** Its action in the audit trail, if that is not its `operationId`. */
  auditedAs?: string;
  /** Takes `Prefer: wait`. */
  waits?: true;
  /** A GET or PUT answers with an `etag`, and a change takes `If-Match`. See preconditions.ts. */
  hasEtag?: true;
  /** By status; null for an answer without a body. */
  answers: Answers;
}

export interface Route extends Description {
  serve(gate: Gate, request: Incoming, params: Record<string, string>): Promise<Outgoing>;
}

/** Makes routes that belong together. It is called when they are first needed, since their schemas are slow to make. */
export type RouteGroup = () => readonly Route[];

type Reply<Answer extends Answers> = Answer[keyof Answer] extends z.ZodType
  ? { status: keyof Answer; body: z.output<Answer[keyof Answer]>; location?: string; etag?: string }
  : { status: keyof Answer };

/** Naming the statuses keeps a handler's `status: 200` from widening to `number`. */
type Success = { status: 200 | 201 | 202 | 204 };

interface Context<Described extends Description> {
  /** For a change that is audited. Put its entry into the change's own transaction. */
  audit: Audit;
  request: Incoming;
  params: z.output<Described["params"]>;
  query: z.output<Described["query"]>;
  body: z.output<Described["body"]>;
}

const isWrite = ({ method, changesNothing }: Description) => method !== "get" && !changesNothing;

/** What the route's requests are called in the audit trail, if they go into it. */
export function actionAuditedBy(description: Description): string | undefined {
  const { operationId, auditedAs = operationId, role, isAlwaysAudited } = description;
  return (role === "admin" || isAlwaysAudited) && isWrite(description) ? auditedAs : undefined;
}

function queryOf(request: Incoming, { repeatable = [] }: Description): object {
  const given = [...new URL(request.url).searchParams].filter(([, value]) => value !== "");
  const listOf = (wanted: string) => given.flatMap(([name, value]) => (name === wanted ? value : []));
  return Object.fromEntries([...given, ...repeatable.map((name) => [name, listOf(name)])]);
}

const nothing = z.strictObject({});
const scopeParam = z.object({ scope: scopeId });

function paramsOf({ path, params }: Description) {
  if (!path.includes("{scope}")) return params;
  return params ? scopeParam.extend(params.shape) : scopeParam;
}

/** Each kind of route admits a request in its own way before the request's contents are looked at. */
function routes<Admitted extends { caller?: Caller; scope?: LiveScope }>(
  admit: (gate: Gate, request: Incoming, description: Description, params: object) => Promise<Admitted>,
) {
  return <const Described extends Description>(
    description: Described,
    handle: (context: Context<Described> & Admitted) => Promise<Outgoing | (Success & Reply<Described["answers"]>)>,
  ): Described & Pick<Route, "serve"> => ({
    ...description,
    params: paramsOf(description),
    async serve(gate, request, rawParams) {
      const admitted = await admit(gate, request, description, rawParams);
      const search = queryOf(request, description);
      const parseBody = description.hasSecretBody ? parseSecretJson : parseJson;
      const context = {
        request,
        params: description.params && validated(description.params, rawParams, "path"),
        query: validated(description.query ?? nothing, search, "query"),
        body:
          description.body &&
          validated(description.body, parseBody((await readText(request)).trimEnd() || "{}"), "body"),
      } as Omit<Context<Described>, "audit">;
      const { caller, scope } = admitted;
      const action = actionAuditedBy(description);
      const audit =
        caller && action
          ? beginAudit(gate.auditTrail, { by: nameOf(caller), action, params: rawParams, body: context.body })
          : NOT_AUDITED;
      const reply = await handle({ audit, ...context, ...admitted }).catch(async (error: unknown) => {
        const isBug = !(error instanceof Refusal || error instanceof Outage);
        throw scope && isBug && (await isDeleted(gate.scopes, scope.id)) ? new NoSuchScope(scope.id) : error;
      });
      // What was written to a scope that has been deleted meanwhile is thrown away, and must not be acknowledged.
      if (scope && isWrite(description)) await gate.scopes.requireLive(scope.id);
      if (reply instanceof Outgoing) return reply;
      const { status, body, location, etag } = reply as {
        status: number;
        body?: unknown;
        location?: string;
        etag?: string;
      };
      await audit.finish(body);
      const headers = {
        ...(body !== undefined && { "content-type": "application/json" }),
        ...(location && { location }),
        ...(etag && { etag }),
      };
      return new Outgoing(status, headers, toJson(body));
    },
  });
}

async function admitKey(
  gate: Gate,
  request: Incoming,
  description: Pick<Description, "role" | "method">,
): Promise<{ caller: Caller }> {
  const known = await authenticate(gate, request);
  requirePace(gate.rateLimit, known.name);
  const caller = requireRole(known, description);
  await gate.clock.sync(0);
  return { caller };
}

async function admitInReach(gate: Gate, request: Incoming, description: Description, params: object) {
  const admitted = await admitKey(gate, request, { role: "assignee", method: "get" });
  const id: ScopeId = validated(scopeParam, params, "path").scope;
  return { caller: requireRole(await inScope(gate.scopes, admitted.caller, id), description), id };
}

export const openRoute = routes(async () => ({}));

export const keyRoute = routes(admitKey);

/** For a scope that need not exist, before or afterwards. */
export const reachRoute = routes(admitInReach);

export const scopeRoute = routes(async (gate, request, description, params) => {
  const { caller, id } = await admitInReach(gate, request, description, params);
  const scope = await (isWrite(description) ? gate.scopes.requireLive(id) : gate.scopes.get(id));
  if (scope === undefined) throw new NoSuchScope(id);
  return { caller, scope };
});
