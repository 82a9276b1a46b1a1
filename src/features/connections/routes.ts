import { randomUUID } from "node:crypto";
import { z } from "zod";
import { type JsonObject, own } from "../../base/json.ts";
import { Refusal } from "../../base/refusal.ts";
import { isoTime, timeOrNull } from "../../base/time.ts";
import { Fault } from "../../engine/fault.ts";
import { anyJson, validated } from "../../http/input.ts";
import { pagedByName, pageOf, pageQuery } from "../../http/paging.ts";
import { inheritedFrom, SCOPE, shared } from "../../http/parameters.ts";
import { etagOf, requirePreconditions } from "../../http/preconditions.ts";
import { scopeRoute } from "../../http/route.ts";
import type { Storage } from "../../storage/storage.ts";
import { connectionName } from "./arguments.ts";
import { type Connector, check } from "./connector.ts";
import type { Conversations } from "./conversations.ts";
import { expiryChanges } from "./expiry.ts";
import { type Connection, connectionsRow, credentialRow, readConnection, readConnections } from "./rows.ts";
import { testConnection } from "./testing.ts";

export const MAX_CONNECTIONS = 50;

const view = z.object({
  name: z.string(),
  kind: z.string(),
  settings: z.record(z.string(), anyJson).describe("Those that are not secret"),
  expiresAt: z.iso.datetime().nullable(),
  pausedUntil: z.iso.datetime().nullable(),
  updatedAt: z.iso.datetime(),
  shared,
  inheritedFrom,
});

function viewOf(connection: Connection, nowMs: number) {
  const { name, kind, facts, expiresAtMs, pausedUntilMs = 0, updatedAtMs, shared, inheritedFrom } = connection;
  const pausedUntil = pausedUntilMs > nowMs ? isoTime(pausedUntilMs) : null;
  return {
    name,
    kind,
    settings: facts,
    expiresAt: timeOrNull(expiresAtMs),
    pausedUntil,
    updatedAt: isoTime(updatedAtMs),
    shared,
    inheritedFrom,
  };
}

/** A pause is nobody's change, and a new credential is one. */
const tagged = ({ revision, shared = false }: Connection) => [revision, shared];

const noSuchConnection = (name: string) => new Refusal("not-found", `There is no connection "${name}".`);

function connectorOf(connectors: readonly Connector[], wanted: unknown): Connector {
  const connector = connectors.find(({ kind }) => kind === wanted);
  if (connector === undefined) throw new Error(`This build has no connector ${wanted}`);
  return connector;
}

function described(connector: Connector, settings: JsonObject, nowMs: number) {
  try {
    const description = connector.describe(settings);
    const { credential, expiresAtMs } = description;
    if (expiresAtMs !== undefined && expiresAtMs <= nowMs)
      throw new Refusal("bad-request", `The ${credential} expired at ${isoTime(expiresAtMs)}. Give a new one.`);
    return { kind: connector.kind, ...description };
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    throw new Refusal("bad-request", error.error.detail ?? "");
  }
}

const one = { path: `${SCOPE}/connections/{name}`, role: "admin", params: z.object({ name: connectionName }) } as const;

type Sharing<Settings extends z.ZodObject> = z.ZodObject<Settings["shape"] & { shared: typeof shared }, z.core.$strict>;

export interface RouteNeeds<Kind extends Connector> extends Pick<Storage, "rows" | "clock"> {
  connectors: readonly Kind[];
  conversations: Conversations;
}

export const connectionRoutes = <Kind extends Connector>({
  rows,
  clock,
  connectors,
  conversations,
}: RouteNeeds<Kind>) => [
  scopeRoute(
    {
      method: "put",
      operationId: "putConnection",
      hasEtag: true,
      summary: "Set a connection, or rotate its credential, which can never be read back",
      body: z.discriminatedUnion(
        "kind",
        connectors.map(({ settings }) => settings.safeExtend({ shared })) as [never] as [Sharing<Kind["settings"]>],
      ),
      hasSecretBody: true,
      answers: { 200: view },
      ...one,
    },
    async ({ request, scope, params: { name }, body, audit }) => {
      const { shared: isShared, ...settings } = body as JsonObject;
      const nowMs = clock.nowMs();
      const { credential, ...description } = described(connectorOf(connectors, settings.kind), settings, nowMs);
      const entry = {
        name,
        ...description,
        revision: randomUUID(),
        updatedAtMs: nowMs,
        shared: isShared === true || undefined,
      };
      const { after } = await rows.update(
        scope.id,
        connectionsRow,
        "",
        async (all = {}, also) => {
          const present = own(all, name);
          requirePreconditions(request, present && tagged(present));
          if (present === undefined && Object.keys(all).length >= MAX_CONNECTIONS)
            throw new Refusal("no-room", `A scope can have ${MAX_CONNECTIONS} connections.`);
          const before = await rows.read(scope.id, credentialRow, name);
          also.push({ type: credentialRow, id: name, before, after: settings });
          also.push(...(await expiryChanges(rows, scope.id, name, { ...description, credential, nowMs })));
          return { ...all, [name]: { ...entry, pausedUntilMs: present?.pausedUntilMs } };
        },
        audit.inScope,
      );
      return { status: 200, body: viewOf(own(after, name) ?? entry, clock.nowMs()), etag: etagOf(tagged(entry)) };
    },
  ),

  scopeRoute(
    {
      method: "get",
      operationId: "getConnection",
      hasEtag: true,
      summary: "A connection, without its credential",
      answers: { 200: view },
      ...one,
    },
    async ({ scope, params: { name } }) => {
      const found = await readConnection(rows, scope, name);
      if (found === undefined) throw noSuchConnection(name);
      const etag = found.inheritedFrom ? undefined : etagOf(tagged(found));
      return { status: 200, body: viewOf(found, clock.nowMs()), etag };
    },
  ),

  scopeRoute(
    {
      ...one,
      method: "post",
      path: `${one.path}/test`,
      operationId: "testConnection",
      summary: "Sign in afresh, and say what works and what to change. Its requests count against the quota.",
      body: z.union(connectors.map(({ testTarget }) => testTarget) as [Kind["testTarget"]]),
      answers: { 200: z.object({ ok: z.boolean().describe("No check failed"), checks: z.array(check) }) },
    },
    async ({ scope, params: { name }, body }) => {
      const connection = await readConnection(rows, scope, name);
      if (connection === undefined) throw noSuchConnection(name);
      const connector = connectorOf(connectors, connection.kind);
      const target = validated(connector.testTarget, body, "body");
      const checks = await testConnection(conversations, {
        scope,
        connector,
        connection,
        target,
        nowMs: clock.nowMs(),
      });
      return { status: 200, body: { ok: checks.every(({ status }) => status !== "failed"), checks } };
    },
  ),

  scopeRoute(
    {
      method: "delete",
      operationId: "deleteConnection",
      hasEtag: true,
      summary: "Delete a connection",
      answers: { 204: null },
      ...one,
    },
    async ({ request, scope, params: { name }, audit }) => {
      await rows.update(
        scope.id,
        connectionsRow,
        "",
        async (all = {}, also) => {
          const present = own(all, name);
          if (present === undefined) throw noSuchConnection(name);
          requirePreconditions(request, tagged(present));
          also.push({ type: credentialRow, id: name, before: await rows.read(scope.id, credentialRow, name) });
          also.push(...(await expiryChanges(rows, scope.id, name)));
          const { [name]: _deleted, ...rest } = all;
          return rest;
        },
        audit.inScope,
      );
      return { status: 204 };
    },
  ),

  scopeRoute(
    {
      method: "get",
      path: `${SCOPE}/connections`,
      operationId: "listConnections",
      summary: "The scope's connections and those shared with it, without their credentials",
      role: "admin",
      query: pageQuery,
      answers: { 200: pageOf(view) },
    },
    async ({ request, scope, query }) => {
      const all = Object.values(await readConnections(rows, scope));
      return { status: 200, body: await pagedByName(request, query, all, (each) => viewOf(each, clock.nowMs())) };
    },
  ),
];
