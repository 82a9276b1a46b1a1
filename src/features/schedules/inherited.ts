// An ancestor's schedule in the scopes that inherit it. Each of the ancestor's ticks begins a round of them.

import { z } from "zod";
import { type DueWorker, whenDue } from "../../kernel/feature/handlers.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import { MINUTE_MS } from "../../quota/window.ts";
import type { RowType, Stored } from "../../storage/rows.ts";
import type { ScopeId } from "../../storage/store.ts";
import { liveVersionOf, type Workflows } from "../../tenancy/workflows.ts";
import { hasHeirs, type RoundNeeds, rounds } from "../inheritance/rounds.ts";
import { restUntilMs, type StartNeeds, startForTick } from "./starting.ts";
import { tickAfter } from "./ticks.ts";

export interface InheritingNeeds extends StartNeeds, RoundNeeds {
  workflows: Pick<Workflows, "find">;
}

const rest = z.object({ atMs: z.number() });
type Rest = z.infer<typeof rest>;

/** By workflow. `after` counts from each scope's own last run, so each keeps its own time for an inherited one. */
const restRow: RowType<Rest> = { prefix: "rest", schema: rest, dueAtMs: ({ atMs }) => atMs };

export function inheritedSchedules(needs: InheritingNeeds) {
  const { rows, clock, workflows } = needs;

  async function liveInherited(scope: Scope, name: string) {
    const workflow = await workflows.find(scope, name);
    const live = workflow?.inheritedFrom && liveVersionOf(workflow);
    return live ? { ...live, name, inheritedFrom: workflow.inheritedFrom } : undefined;
  }

  const ticks = rounds(needs, "tick-round", async (heir, { from, id, atMs }, worker) => {
    const [name = ""] = id.split("|");
    const live = await liveInherited(heir, name);
    if (live?.inheritedFrom !== from) return;
    const { cron, every, after } = live.traits.schedule ?? {};
    if ((cron ?? every) !== undefined) return startForTick(needs, { scope: heir, workflow: live, atMs, worker });
    if (after === undefined) return;
    const dueAtMs = Math.max(atMs, await restUntilMs(rows, heir.id, name, live, clock.nowMs()));
    // The scope's own time may stem from a version with a longer rest. One that is near stays, since it names an instance.
    const keptUntilMs = Math.max(dueAtMs, clock.nowMs() + MINUTE_MS);
    return rows.update(heir.id, restRow, name, (own) => (own && own.atMs <= keptUntilMs ? own : { atMs: dueAtMs }));
  });

  async function endRest(scope: Scope, before: Stored<Rest>, worker: DueWorker): Promise<void> {
    const { id, value } = before;
    const [live, nowMs] = [await liveInherited(scope, id), clock.nowMs()];
    let atMs: number | undefined;
    if (live?.traits.schedule?.after !== undefined) {
      atMs = await restUntilMs(rows, scope.id, id, live, nowMs);
      if (atMs <= nowMs) {
        await startForTick(needs, { scope, workflow: live, atMs: value.atMs, worker });
        atMs = tickAfter(live, value.atMs, nowMs);
      }
    }
    await rows.commitIfUnchanged(scope.id, {
      type: restRow,
      id,
      before,
      after: atMs === undefined ? undefined : { atMs },
    });
  }

  return {
    dueHandlers: [ticks.dueHandler, whenDue(needs, restRow, endRest)],

    /** For the transaction that moves the schedule on, so that each tick begins exactly one round. */
    passOn: async (scope: ScopeId, name: string, atMs: number) =>
      (await hasHeirs(rows, scope)) ? [ticks.begin(`${name}|${atMs}`, atMs)] : [],
  };
}
