// Routes that list what a connection can reach, for an author to pick from.
import { z } from "zod";
import { Refusal } from "../../../base/refusal.ts";
import { Fault } from "../../../engine/fault.ts";
import { connectionName } from "../../../features/connections/arguments.ts";
import type { Conversations } from "../../../features/connections/conversations.ts";
import { readConnection } from "../../../features/connections/rows.ts";
import type { ServiceFeature } from "../../../features/feature.ts";
import { SCOPE } from "../../../http/parameters.ts";
import { scopeRoute } from "../../../http/route.ts";
import type { Scope } from "../../../kernel/instance/scope.ts";
import type { Storage } from "../../../storage/storage.ts";
import { microsoft365 } from "../connector.ts";
import { collect, fitted, type Office } from "../graph.ts";
import { columnsOf, listsOf } from "../items/operations.ts";

const MAX_SITES = 200;

const foundSite = z.object({ webUrl: z.string(), displayName: z.string().nullish(), name: z.string().nullish() });

function searchSites(office: Office, search: string) {
  const call = { path: "/sites", query: { search: search || "*", $select: "name,displayName,webUrl" } };
  const named = (entry: z.infer<typeof foundSite>) => ({
    title: entry.displayName || entry.name || entry.webUrl,
    url: entry.webUrl,
  });
  try {
    const found = collect(office, call, (page) => page.map((each) => named(fitted(each, foundSite))), MAX_SITES + 1);
    return { canSearch: true, hasMore: found.length > MAX_SITES, items: found.slice(0, MAX_SITES) };
  } catch (thrown) {
    if (thrown instanceof Fault && thrown.error.status === 403) return { canSearch: false, hasMore: false, items: [] };
    throw thrown;
  }
}

/** Microsoft's own 401 or 403 must not pass for Weir's, which is about the caller's key. */
function refusalFor({ error: { status, detail = "" }, retryAtMs }: Fault, nowMs: number): Refusal {
  if (status === 429) return new Refusal("throttled", detail, { retryAfterMs: retryAtMs && retryAtMs - nowMs });
  return new Refusal(status === 404 ? "not-found" : status === 400 ? "bad-request" : "connection-failed", detail);
}

const below = <Part extends string>(part: Part) =>
  ({
    method: "get",
    path: `${SCOPE}/connections/{name}/${part}`,
    role: "admin",
    params: z.object({ name: connectionName }),
  }) as const;

const text = z.string().trim().min(1).max(2048);
const site = text.describe("The site's address");
const flag = z.boolean();

const sites = z.object({
  canSearch: flag.describe("False if the app may not search, as with Sites.Selected. Give a site's address then."),
  hasMore: flag.describe(`More than ${MAX_SITES} sites match`),
  items: z.array(z.object({ title: z.string(), url: z.string() })),
});
const list = z.object({
  id: z.string(),
  title: z.string(),
  name: z.string(),
  url: z.string().nullable(),
  isLibrary: flag,
});
const column = z.object({
  ...{ name: z.string(), title: z.string(), description: z.string().nullable(), type: z.string() },
  choices: z.array(z.string()).nullable(),
  ...{ isMultiple: flag, isReadOnly: flag, isIndexed: flag, isRequired: flag, isUnique: flag },
});

export function browsing({
  rows,
  clock,
  conversations,
}: Pick<Storage, "rows" | "clock"> & { conversations: Conversations }) {
  async function lookUp<Found>(scope: Scope, connection: string, work: (office: Office) => Found): Promise<Found> {
    if ((await readConnection(rows, scope, connection)) === undefined)
      throw new Refusal("not-found", `There is no connection "${connection}".`);
    const topic = { connection, operation: "lookup", meter: "connection-lookups", chargedTo: "(connection lookups)" };
    return conversations.hold(scope, microsoft365, topic, work).catch((error: unknown) => {
      throw error instanceof Fault ? refusalFor(error, clock.nowMs()) : error;
    });
  }

  const routes = () => [
    scopeRoute(
      {
        ...below("sites"),
        operationId: "listConnectionSites",
        summary: "The SharePoint sites that a connection finds. Its requests count against the quota.",
        query: z.strictObject({ search: z.string().trim().max(200).optional().describe("Words in the site's name") }),
        answers: { 200: sites },
      },
      async ({ scope, params: { name }, query: { search = "" } }) => ({
        status: 200,
        body: await lookUp(scope, name, (office) => searchSites(office, search)),
      }),
    ),
    scopeRoute(
      {
        ...below("lists"),
        operationId: "listConnectionLists",
        summary: "A site's lists and libraries. Its requests count against the quota.",
        query: z.strictObject({ site }),
        answers: { 200: z.object({ items: z.array(list) }) },
      },
      async ({ scope, params: { name }, query }) => ({
        status: 200,
        body: { items: await lookUp(scope, name, (office) => listsOf(office, query)) },
      }),
    ),
    scopeRoute(
      {
        ...below("columns"),
        operationId: "listConnectionColumns",
        summary: "The columns of a list or library. Its requests count against the quota.",
        query: z.strictObject({ site, list: text.describe("The list's title, address or id") }),
        answers: { 200: z.object({ items: z.array(column) }) },
      },
      async ({ scope, params: { name }, query }) => ({
        status: 200,
        body: { items: await lookUp(scope, name, (office) => columnsOf(office, query)) },
      }),
    ),
  ];
  return { routes } satisfies ServiceFeature;
}
