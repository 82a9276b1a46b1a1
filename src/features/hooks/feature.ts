import type { ServiceFeature } from "../feature.ts";
import type { InboundNeeds } from "./inbound.ts";
import { inboundRoutes } from "./inbound.ts";
import type { RouteNeeds } from "./routes.ts";
import { hookRoutes } from "./routes.ts";

/** Secret addresses to which a sender without a key can send events. */
export const hooks = (needs: RouteNeeds & InboundNeeds) =>
  ({ routes: () => [...hookRoutes(needs), ...inboundRoutes(needs)] }) satisfies ServiceFeature;
