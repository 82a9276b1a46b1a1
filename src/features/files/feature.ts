import { whenDue } from "../../kernel/feature/handlers.ts";
import type { ServiceFeature } from "../feature.ts";
import { type ExpiryNeeds, expireFile } from "./expiry.ts";
import { holdingFiles } from "./holding.ts";
import { housekeepingRoutes } from "./housekeeping.ts";
import { fileRoutes } from "./routes.ts";
import { fileRow } from "./rows.ts";
import { answerFileTasks, unansweredFileTasks } from "./small-files.ts";

/** Bytes in storage that a workflow handles by a small value. List it last, so that it sees all of a commit's effects. */
export function files(needs: ExpiryNeeds) {
  const { fileStore } = needs;
  return {
    routes: () => [...fileRoutes(fileStore), ...housekeepingRoutes(needs)],
    lastingSealedRows: [fileRow],
    dueHandlers: [whenDue(needs, fileRow, (scope, row) => expireFile(needs, scope, row))],
    hasWork: (instance) => unansweredFileTasks(instance).length > 0,
    supplyInputs: (draft) => answerFileTasks(fileStore, draft),
    onCommit: holdingFiles(needs),
  } satisfies ServiceFeature;
}
