import { whenDue } from "../../kernel/feature/handlers.ts";
import type { ServiceFeature } from "../feature.ts";
import { bulkFields } from "./fields.ts";
import { operationRow } from "./operation.ts";
import type { CatalogueNeeds } from "./order.ts";
import { operationRoutes } from "./routes.ts";
import { noteSuspension } from "./suspended-again.ts";
import { type BulkNeeds, tendOperation } from "./tending.ts";

/** One command for every instance that matches a filter. */
export function bulk(needs: BulkNeeds & CatalogueNeeds) {
  return {
    routes: () => operationRoutes(needs),
    fields: bulkFields.shape,
    dueHandlers: [whenDue(needs, operationRow, (scope, row) => tendOperation(needs, scope.id, row))],
    onCommit: (_before, draft) => noteSuspension(draft),
  } satisfies ServiceFeature;
}
