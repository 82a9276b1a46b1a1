import { whenDue } from "../../kernel/feature/handlers.ts";
import type { ServiceFeature } from "../feature.ts";
import { type BackfillNeeds, backfillPage, backfillRow } from "./backfill.ts";

/** Indexes in the background what earlier releases stored. */
export function indexing(needs: BackfillNeeds) {
  return {
    dueHandlers: [whenDue(needs, backfillRow, (scope, row) => backfillPage(needs, scope.id, row))],
  } satisfies ServiceFeature;
}
