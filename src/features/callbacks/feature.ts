import { LRUCache } from "lru-cache";
import { atMost } from "../../base/at-most.ts";
import type { Draft } from "../../kernel/instance/draft.ts";
import type { ServiceFeature } from "../feature.ts";
import { callbackPath } from "./address.ts";
import type { RouteNeeds } from "./routes.ts";
import { callbackRoutes } from "./routes.ts";

/** `$workflow.callbackUrl`: a secret address that sends any request to one instance, as an event. */
export function callbacks(needs: RouteNeeds & { publicUrl: string }) {
  /** Every slice is told the address, and signing it again each time would show in a profile. */
  const urls = new LRUCache<string, string>(atMost(1000));
  function urlOf({ scope, instance }: Draft): string {
    const key = `${scope.id}/${instance.id}/${instance.seed}`;
    const url = urls.get(key) ?? needs.publicUrl + callbackPath(scope.id, instance);
    urls.set(key, url);
    return url;
  }
  return {
    routes: () => callbackRoutes(needs),
    situation: (draft) => ({ facts: { callbackUrl: urlOf(draft) } }),
  } satisfies ServiceFeature;
}
