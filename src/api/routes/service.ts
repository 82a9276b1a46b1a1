import { z } from "zod";
import type { Json } from "../../base/json.ts";
import { anyJson } from "../../http/input.ts";
import type { RouteGroup } from "../../http/route.ts";
import { openRoute } from "../../http/route.ts";
import type { BuiltInDefinition } from "../../language/built-in.ts";
import { editorSchema } from "../../language/editor-schema.ts";
import type { Store } from "../../storage/store.ts";
import { openApiDocument } from "../openapi.ts";

export const healthRoute = (store: Store) =>
  openRoute(
    {
      method: "get",
      path: "/v1/health",
      operationId: "getHealth",
      summary: "Whether the service can reach the storage account that holds the directory",
      answers: { 200: z.object({ status: z.literal("ok") }) },
    },
    async () => {
      await store.get("$directory", "health");
      return { status: 200, body: { status: "ok" as const } };
    },
  );

/** The document is made when it is first asked for. */
export function documentRoute(routes: RouteGroup) {
  let document: object | undefined;
  return openRoute(
    {
      method: "get",
      path: "/v1/openapi.json",
      operationId: "getOpenApi",
      summary: "This document",
      answers: { 200: z.unknown() },
    },
    async () => {
      document ??= openApiDocument(routes());
      return { status: 200, body: document };
    },
  );
}

export function schemaRoute(builtIns: readonly BuiltInDefinition[]) {
  let schema: Json | undefined;
  return openRoute(
    {
      method: "get",
      path: "/v1/schema.json",
      operationId: "getWorkflowSchema",
      summary: "The JSON Schema of a workflow definition, for editors",
      answers: { 200: anyJson },
    },
    async () => {
      schema ??= editorSchema(builtIns) as Json;
      return { status: 200, body: schema };
    },
  );
}
