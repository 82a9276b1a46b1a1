import { STATUS_CODES } from "node:http";
import { OpenAPIHono } from "@hono/zod-openapi";
import { z } from "zod";
import { leastFullRole } from "../http/access.ts";
import { PROBLEM_TYPE, problem } from "../http/problems.ts";
import type { Route } from "../http/route.ts";

const prefer = z.object({
  prefer: z
    .string()
    .optional()
    .describe(
      "`wait=N` holds the answer for up to N seconds, at most 60, until the instance is finished or suspended.",
    ),
});

function bodyOf({ body, consumes }: Route) {
  if (body) return { required: !body.safeParse({}).success, content: { "application/json": { schema: body } } };
  return consumes && { required: true, content: Object.fromEntries(consumes.map((type) => [type, { schema: {} }])) };
}

const contentOf = (schema: z.ZodType) =>
  schema instanceof z.ZodFile ? { "*/*": { schema: {} } } : { "application/json": { schema } };

export function openApiDocument(routes: readonly Route[]): object {
  const app = new OpenAPIHono();
  app.openAPIRegistry.registerComponent("securitySchemes", "key", { type: "http", scheme: "bearer" });
  for (const route of routes) {
    const { method, path, operationId, summary, role, params, query } = route;
    const answers = Object.entries(route.answers).map(([status, schema]) => [
      status,
      { description: STATUS_CODES[status], ...(schema && { content: contentOf(schema) }) },
    ]);
    app.openAPIRegistry.registerPath({
      method,
      path,
      operationId,
      summary: role === "assignee" ? `${summary} (also open to an assignee, for its own work)` : summary,
      description: role ? `Needs the role ${leastFullRole(route)} or higher.` : "Needs no key.",
      security: role ? [{ key: [] }] : [],
      request: { params, query, headers: route.waits && prefer, body: bodyOf(route) },
      responses: {
        ...Object.fromEntries(answers),
        default: { description: "A problem", content: { [PROBLEM_TYPE]: { schema: problem } } },
      },
    });
  }
  return app.getOpenAPI31Document({ openapi: "3.1.0", info: { title: "Weir", version: "1" } });
}
