import { type DueWorker, whenDue } from "../../kernel/feature/handlers.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import type { Stored } from "../../storage/rows.ts";
import { liveVersionOf } from "../../tenancy/workflows.ts";
import type { ServiceFeature } from "../feature.ts";
import { startingHeldTicks } from "./held.ts";
import { type InheritingNeeds, inheritedSchedules } from "./inherited.ts";
import { restUntilMs, startForTick } from "./starting.ts";
import type { Ticking } from "./ticks.ts";
import { firstTick, scheduleRow, tickAfter } from "./ticks.ts";

/** Starts workflows by `schedule.cron`, `every` and `after`. */
export function schedules(needs: InheritingNeeds) {
  const { rows, clock, workflows } = needs;
  const inherited = inheritedSchedules(needs);

  /** A schedule that an ancestor's workflow hides keeps its beat, so that it goes on once it is in force again. */
  const isHidden = async (scope: Scope, name: string) =>
    scope.inheritsFrom.length > 0 && (await workflows.find(scope, name))?.inheritedFrom !== undefined;

  async function tick(scope: Scope, before: Stored<Ticking>, worker: DueWorker): Promise<void> {
    const {
      id: name,
      value: { version, atMs },
    } = before;
    const nowMs = clock.nowMs();
    const isInForce = !(await isHidden(scope, name));
    const restedAtMs = await restUntilMs(rows, scope.id, name, version, nowMs);
    const nextMs = restedAtMs <= nowMs ? tickAfter(version, atMs, nowMs) : restedAtMs;
    const after = nextMs === undefined ? undefined : { version, atMs: nextMs };
    const moveOn = { type: scheduleRow, id: name, before, after };
    const round = isInForce ? await inherited.passOn(scope.id, name, atMs) : [];
    const start = { scope, workflow: { ...version, name }, atMs, worker, also: [moveOn, ...round] };
    if (isInForce && restedAtMs <= nowMs && (await startForTick(needs, start))) return;
    const result = await rows.commitIfUnchanged(scope.id, moveOn, { also: round });
    // A version that was published meanwhile may have kept this tick, and no new message comes for it.
    if (result.kind === "conflict" && result.current?.value.atMs === atMs) await tick(scope, result.current, worker);
  }

  return {
    dueHandlers: [startingHeldTicks(needs), whenDue(needs, scheduleRow, tick), ...inherited.dueHandlers],

    async onWorkflowChange({ scope, workflow, batch }) {
      const [live, before] = [liveVersionOf(workflow), await batch.read(scope, scheduleRow, workflow.name)];
      const after = live && firstTick(live, before?.value, clock.nowMs());
      const isSame = after?.version.version === before?.value.version.version;
      return isSame ? [] : [{ type: scheduleRow, id: workflow.name, before, after }];
    },
  } satisfies ServiceFeature;
}
