// A watch's health.
import { z } from "zod";
import { Refusal } from "../../../base/refusal.ts";
import { timeOrNull } from "../../../base/time.ts";
import type { Conversations } from "../../../features/connections/conversations.ts";
import { itemsAfter, paged, pageOf, pageQuery } from "../../../http/paging.ts";
import { SCOPE } from "../../../http/parameters.ts";
import { scopeRoute } from "../../../http/route.ts";
import type { Storage } from "../../../storage/storage.ts";
import type { ScopeId } from "../../../storage/store.ts";
import { nudge } from "./nudges.ts";
import { idOfPlace, type Planner } from "./planner.ts";
import { type Place, planRow, watchRow } from "./rows.ts";
import { liveSubscription } from "./subscription.ts";
import { meterOf } from "./talk.ts";

const time = z.iso.datetime().nullable();

const view = z.object({
  id: z.string(),
  connection: z.string(),
  site: z.string(),
  list: z.string(),
  state: z.enum(["starting", "watching", "waiting", "failing"]),
  mode: z.enum(["notifications", "polling"]),
  workflows: z.array(z.string()),
  lastReadAt: time.describe("When it last got to the end of the list's changes"),
  nextReadAt: time,
  lastNotifiedAt: time,
  subscriptionExpiresAt: time,
  error: z.string().nullable().describe("Why it is waiting or failing"),
  warning: z.string().nullable().describe("What is wrong although it reads the list"),
  requestsInLastDay: z.number(),
});

interface Needs extends Pick<Storage, "rows" | "clock"> {
  conversations: Conversations;
}

/** By the id of their watch, or by their own while they have none. */
async function placesById({ rows }: Needs, scope: ScopeId): Promise<Map<string, Place[]>> {
  const places = (await rows.read(scope, planRow, ""))?.value.places ?? [];
  const byId = new Map<string, Place[]>();
  for (const place of places) {
    const id = place.found?.watch ?? idOfPlace(place);
    byId.set(id, [...(byId.get(id) ?? []), place]);
  }
  return byId;
}

async function viewOf({ rows, clock, conversations }: Needs, scope: ScopeId, id: string, places: Place[]) {
  const watch = (await rows.read(scope, watchRow, id))?.value;
  const { connection = "", site = "", list = "", trouble = watch?.trouble, found } = places[0] ?? {};
  const subscription = watch && liveSubscription(watch, clock.nowMs());
  const meters = [...new Set([id, ...places.map(idOfPlace)])];
  const counts = await Promise.all(meters.map((each) => conversations.requestsInLastDay(scope, meterOf(each))));
  const refusal = watch?.subscribing.refusal;
  const warnings = [
    found?.isLibrary === false &&
      places.some(({ wantsFiles }) => wantsFiles) &&
      "A workflow waits for files, and this list is no library. Use a type such as sharepoint.item.created.",
    refusal && `Microsoft 365 refused the subscription. ${refusal.message}`,
  ];
  const healthy = watch?.lastReadAtMs === undefined ? "starting" : "watching";
  return {
    ...{ id, connection, site, list: watch?.title ?? list },
    state: trouble ? (trouble.isWaiting ? "waiting" : "failing") : healthy,
    mode: subscription ? "notifications" : "polling",
    workflows: [...new Set(places.flatMap(({ workflows }) => workflows))].sort(),
    lastReadAt: timeOrNull(watch?.lastReadAtMs),
    nextReadAt: timeOrNull(watch?.readAtMs ?? trouble?.retryAtMs),
    lastNotifiedAt: timeOrNull(watch?.lastNotifiedAtMs),
    subscriptionExpiresAt: timeOrNull(subscription?.expiresAtMs),
    error: trouble?.message ?? null,
    warning: warnings.filter(Boolean).join(" ") || null,
    requestsInLastDay: counts.reduce((sum, count) => sum + count, 0),
  } satisfies z.infer<typeof view>;
}

export const watchRoutes = (needs: Needs, planner: Planner) =>
  [
    scopeRoute(
      {
        method: "get",
        path: `${SCOPE}/watches`,
        operationId: "listWatches",
        summary: "The SharePoint lists that are watched for the scope's workflows, and how each watch is doing",
        role: "reader",
        query: pageQuery,
        answers: { 200: pageOf(view) },
      },
      async ({ request, scope, query }) => {
        const all = await placesById(needs, scope.id);
        const views = (limit: number, after?: string) =>
          Promise.all(
            itemsAfter(all, ([id]) => id, limit, after).map(([id, places]) => viewOf(needs, scope.id, id, places)),
          );
        return { status: 200, body: await paged(request, query, views, (each) => [each.id, each]) };
      },
    ),

    scopeRoute(
      {
        method: "post",
        path: `${SCOPE}/watches/{id}/read`,
        operationId: "readWatch",
        summary: "Have a watch read its list now",
        role: "member",
        params: z.object({ id: z.string() }),
        answers: { 202: null },
      },
      async ({ scope, params: { id } }) => {
        const [place] = (await placesById(needs, scope.id)).get(id) ?? [];
        if (place === undefined) throw new Refusal("not-found", `There is no watch "${id}".`);
        await (place.found ? nudge(needs, scope.id, id) : planner.ask(scope.id));
        return { status: 202 };
      },
    ),
  ] as const;
