import { earliest } from "../../../base/time.ts";
import { fault } from "../../../engine/fault.ts";
import type { ServiceFeature } from "../../../features/feature.ts";
import { rounds } from "../../../features/inheritance/rounds.ts";
import { isPassing } from "../../../kernel/execute/stepper.ts";
import { deleteWhenDue, whenDue } from "../../../kernel/feature/handlers.ts";
import type { Scope } from "../../../kernel/instance/scope.ts";
import type { Stored } from "../../../storage/rows.ts";
import { end } from "./ending.ts";
import { followingCatalogue } from "./following.ts";
import { Lease, Overtaken } from "./lease.ts";
import { type NotificationNeeds, notificationRoute } from "./notifications.ts";
import { passOnNudge } from "./nudges.ts";
import { unansweredRow, writtenRow } from "./own-changes.ts";
import { digestOfVariables, Planner, type PlannerNeeds } from "./planner.ts";
import { failed, type ReadingNeeds, read } from "./reading.ts";
import { watchRoutes } from "./routes.ts";
import { knownRow, nudgeRow, planRow, type Watch, watchRow } from "./rows.ts";
import { soonRetriedAtMs } from "./trouble.ts";

/** A lease must outlast a request, or two workers could keep overtaking each other. */
const SHORTEST_LEASE_MS = 15_000;
const AFTER_OUTAGE_MS = 5000;

type Needs = PlannerNeeds & ReadingNeeds & NotificationNeeds & { workTimeoutMs: number };

/** Watches SharePoint lists for the workflows that start on their changes, or listen for them. */
export function watches(needs: Needs) {
  const { rows, clock } = needs;
  const planner = new Planner(needs);
  const heirs = rounds(needs, "watch-round", (heir, { atMs }) => planner.askAsHeir(heir, atMs));
  const leaseMs = Math.max(needs.workTimeoutMs, SHORTEST_LEASE_MS);

  /** An event must name every spelling of its list, so a review that is due comes before the read. */
  async function currentPlan({ id, variables }: Scope) {
    const plan = (await rows.readShared(id, planRow, ""))?.value;
    const isDue = plan?.dueAtMs !== undefined && plan.dueAtMs <= clock.nowMs();
    if (!isDue && (plan?.askedAtMs !== undefined || plan?.variables === digestOfVariables(variables))) return plan;
    await planner.review(id);
    return (await rows.read(id, planRow, ""))?.value;
  }

  async function work(lease: Lease): Promise<void> {
    const { id, scope } = lease;
    let plan = await currentPlan(scope);
    const placesOfWatch = () => plan?.places.filter(({ found }) => found?.watch === id) ?? [];
    // A shared read may be older than the commit that made this watch.
    if (placesOfWatch().length === 0) plan = (await rows.read(scope.id, planRow, ""))?.value;
    const places = placesOfWatch();
    if (plan === undefined || places.length === 0) return end(needs, lease);
    const publisher = places.find((each) => each.publisher)?.publisher;
    if (publisher !== lease.watch.publisher) await lease.keep({ publisher });
    // A list that could not be looked up may be this one, and its workflows would miss what is read meanwhile.
    const others = plan.places.filter(({ connection }) => connection === lease.watch.connection);
    const readAtMs = earliest(others.map(soonRetriedAtMs));
    if (readAtMs !== undefined) return lease.release({ readAtMs: Math.max(readAtMs, clock.nowMs() + 1000) });
    const outcome = await read(needs, lease, { places, takeOwnChanges: plan.takeOwnChanges });
    await lease.release(outcome);
    if (outcome.trouble?.status === 404) await planner.ask(scope.id);
  }

  async function run(scope: Scope, row: Stored<Watch>): Promise<void> {
    const lease = new Lease({ rows, clock, leaseMs }, scope, row);
    try {
      await lease.keep();
      await work(lease);
    } catch (error) {
      if (error instanceof Overtaken) return;
      if (isPassing(error)) return lease.release({ readAtMs: clock.nowMs() + AFTER_OUTAGE_MS });
      // A fault of Weir's own must show in the watch's health too.
      await lease.release(
        await failed(needs, lease, fault("runtime", "Weir failed. The cause is in the service's log.")),
      );
      throw error;
    }
  }

  return {
    ...followingCatalogue(needs, planner, heirs),
    routes: () => [...watchRoutes(needs, planner), notificationRoute(needs)],
    dueHandlers: [
      heirs.dueHandler,
      whenDue(needs, planRow, (scope) => planner.review(scope.id)),
      whenDue(needs, watchRow, run),
      whenDue(needs, nudgeRow, (scope, row) => passOnNudge(needs, scope, row)),
      deleteWhenDue(needs, knownRow),
      deleteWhenDue(needs, unansweredRow),
      deleteWhenDue(needs, writtenRow),
    ],
  } satisfies ServiceFeature;
}
