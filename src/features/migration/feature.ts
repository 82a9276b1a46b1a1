import type { ServiceFeature } from "../feature.ts";
import { type MigratorNeeds, migrator } from "./migrator.ts";
import { migrateRoute, type RouteNeeds } from "./routes.ts";
import type { MigrateDraft } from "./target.ts";

/** Moves live and faulted instances to another version of their workflow. */
export function migration(needs: MigratorNeeds & RouteNeeds) {
  const migrateDraft = migrator(needs);
  return {
    migrateDraft,
    routes: () => [migrateRoute(needs, migrateDraft)],
  } satisfies ServiceFeature & { migrateDraft: MigrateDraft };
}
