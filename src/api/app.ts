import { unescape as percentDecoded } from "node:querystring";
import { Refusal } from "../base/refusal.ts";
import type { Gate } from "../http/access.ts";
import { type Incoming, Outgoing } from "../http/exchange.ts";
import { problemResponse } from "../http/problems.ts";
import type { RouteTable } from "./route-table.ts";

/** Gives what is at an address that no route has. */
type Files = (path: string, asked: Headers) => Promise<Outgoing | undefined>;

interface App {
  routes: RouteTable;
  gate: Gate;
  files: Files;
}

async function route({ routes, gate, files }: App, request: Incoming, method: string): Promise<Outgoing> {
  const { pathname } = new URL(request.url);
  // Clients turn `S/secrets/..` into `S/`, which must not delete the scope.
  const path = method === "delete" ? pathname : pathname.replace(/(?<=.)\/$/, "");
  const matches = routes.at(path);
  const [found, raw = {}] = matches.find(([each]) => each.method === method) ?? [];
  if (found) {
    const params = Object.fromEntries(Object.entries(raw).map(([name, value]) => [name, percentDecoded(value)]));
    return found
      .serve(gate, request, params)
      .catch((error: unknown) => problemResponse(error, found.operationId, params.scope));
  }
  const file = method === "get" ? await files(path, request.headers).catch(problemResponse) : undefined;
  if (file) return file;
  const allow = matches.map(([each]) => each.method.toUpperCase()).join(", ");
  if (allow === "")
    return problemResponse(new Refusal("not-found", "There is no such route. /v1/openapi.json lists them."));
  const refused = problemResponse(new Refusal("method-not-allowed", `This route takes ${allow}.`));
  return new Outgoing(refused.status, { ...refused.headers, allow }, refused.body);
}

/** Gives the function that answers every HTTP request. */
export function createApp(routes: RouteTable, gate: Gate, files: Files): (request: Incoming) => Promise<Outgoing> {
  const app = { routes, gate, files };
  return async (request) => {
    if (request.method !== "HEAD") return route(app, request, request.method.toLowerCase());
    const { status, headers } = await route(app, request, "get");
    return new Outgoing(status, headers);
  };
}
