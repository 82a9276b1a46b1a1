// A tick that found the scope's storage full starts its instance once there is room.

import { whenDue } from "../../kernel/feature/handlers.ts";
import { liveVersionOf } from "../../tenancy/workflows.ts";
import type { InheritingNeeds } from "./inherited.ts";
import { heldTickRow, restUntilMs, startIfRoom, WAIT_FOR_ROOM_MS } from "./starting.ts";

export const startingHeldTicks = (needs: InheritingNeeds) =>
  whenDue(needs, heldTickRow, async (scope, before, worker) => {
    const { rows, clock, workflows } = needs;
    const [{ id: name, value }, nowMs] = [before, clock.nowMs()];
    const workflow = await workflows.find(scope, name);
    const live = workflow && liveVersionOf(workflow);
    const isWanted = live?.traits.schedule && (await restUntilMs(rows, scope.id, name, live, nowMs)) <= nowMs;
    const waits =
      isWanted && !(await startIfRoom(needs, { scope, workflow: { ...live, name }, atMs: value.atMs, worker }));
    const after = waits ? { ...value, dueAtMs: nowMs + WAIT_FOR_ROOM_MS } : undefined;
    await rows.commitIfUnchanged(scope.id, { type: heldTickRow, id: name, before, after });
  });
