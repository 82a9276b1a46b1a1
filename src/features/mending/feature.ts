import type { ServiceFeature } from "../feature.ts";
import { notingRestarts } from "./restart.ts";
import { type MendingNeeds, mendingRoutes } from "./routes.ts";

/** Shows an instance's state, takes a faulted one on with changes, and starts a finished one again. */
export function mending(needs: MendingNeeds) {
  return { routes: () => mendingRoutes(needs), effects: [notingRestarts(needs)] } satisfies ServiceFeature;
}
