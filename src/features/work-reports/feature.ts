import type { FindNeeds } from "../approvals/find.ts";
import type { ServiceFeature } from "../feature.ts";
import { reportRoutes } from "./routes.ts";

/** How many approvals there were, how long they took, and who has overdue work. It stores nothing of its own. */
export function workReports(needs: FindNeeds) {
  return { routes: () => reportRoutes(needs) } satisfies ServiceFeature;
}
