import type { ServiceFeature } from "../feature.ts";
import { callbackPath } from "./address.ts";
import type { RouteNeeds } from "./routes.ts";
import { callbackRoutes } from "./routes.ts";

/** `$workflow.callbackUrl`: a secret address that sends any request to one instance, as an event. */
export function callbacks(needs: RouteNeeds & { publicUrl: string }) {
  return {
    routes: () => callbackRoutes(needs),
    situation: ({ scope, instance }) => ({
      facts: { callbackUrl: needs.publicUrl + callbackPath(scope.id, instance) },
    }),
  } satisfies ServiceFeature;
}
