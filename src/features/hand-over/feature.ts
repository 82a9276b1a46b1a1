import { whenDue } from "../../kernel/feature/handlers.ts";
import type { KnowingNeeds } from "../approvals/known-people.ts";
import { tendDelegations } from "../delegations/editing.ts";
import { delegationsRow, shiftRow } from "../delegations/rows.ts";
import type { ServiceFeature } from "../feature.ts";
import { delegationRoutes } from "./delegation-routes.ts";
import { onceFields } from "./once.ts";
import { type HandOverNeeds, tendHandOver } from "./operation.ts";
import { handOverRoutes } from "./routes.ts";
import { handOverRow } from "./rows.ts";
import { tendShift } from "./shifts.ts";

/**
 * Work passes from one person to another: for a time by delegation, or for good when someone leaves. Approvals read
 * `features/delegations`, so the parts of delegation that need approvals are here.
 */
export function handOver(needs: HandOverNeeds & KnowingNeeds) {
  return {
    routes: () => [...delegationRoutes(needs), ...handOverRoutes(needs)],
    fields: onceFields.shape,
    dueHandlers: [
      whenDue(needs, delegationsRow, (scope) => tendDelegations(needs, scope.id)),
      whenDue(needs, shiftRow, (scope, row) => tendShift(needs, scope, row)),
      whenDue(needs, handOverRow, (scope, row) => tendHandOver(needs, scope.id, row)),
    ],
  } satisfies ServiceFeature;
}
