import { z } from "zod";
import { addDuration, isoTime } from "../../base/time.ts";
import { listInstances } from "../../kernel/commit/listing.ts";
import { StorageFull } from "../../kernel/commit/room.ts";
import type { DueWorker } from "../../kernel/feature/handlers.ts";
import { newDraft, type Runnable } from "../../kernel/instance/create.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import { MINUTE_MS } from "../../quota/window.ts";
import type { RowStore } from "../../storage/row-store.ts";
import type { Change, RowType } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import type { ScopeId } from "../../storage/store.ts";
import type { Version } from "../../tenancy/version.ts";

export type StartNeeds = Pick<Storage, "rows" | "clock"> & Pick<Kernel, "executor">;

/** `after` counts from the end of the last run. While one is live, this gives a time at which to look again. */
export async function restUntilMs(
  rows: RowStore,
  scope: ScopeId,
  workflow: string,
  { traits }: Version,
  nowMs: number,
): Promise<number> {
  const { after } = traits.schedule ?? {};
  if (after === undefined) return 0;
  const latest = await listInstances(rows, scope, { workflow }, 10);
  return Math.max(
    0,
    ...latest.map(({ summary: { endedAt } }) => addDuration(endedAt ? Date.parse(endedAt) : nowMs, after)),
  );
}

export interface Tick {
  scope: Scope;
  workflow: Runnable;
  atMs: number;
  worker: DueWorker;
  /** Changes for the transaction that creates the instance. */
  also?: Change[];
}

/**
 * The instance's id follows from the tick, so however many workers take it, there is one instance. Gives undefined if
 * the scope's storage is full.
 */
export async function startIfRoom({ clock, executor }: StartNeeds, { scope, workflow, atMs, worker, also = [] }: Tick) {
  const id = `${workflow.name}-${isoTime(atMs).replace(/[-:]|\.000/g, "")}`;
  const given = { id, input: "{}", cause: { schedule: isoTime(atMs) } };
  const draft = newDraft(scope, workflow, given, clock.nowMs());
  draft.also.push(...also);
  try {
    return await executor.createAndDrive(draft, worker);
  } catch (error) {
    if (!(error instanceof StorageFull)) throw error;
    return undefined;
  }
}

export const WAIT_FOR_ROOM_MS = 5 * MINUTE_MS;

/** By workflow: the first tick that found the storage full. All those missed make one run, as after an outage. */
export const heldTickRow: RowType<{ atMs: number; dueAtMs: number }> = {
  prefix: "held-tick",
  schema: z.object({ atMs: z.number(), dueAtMs: z.number() }),
  dueAtMs: ({ dueAtMs }) => dueAtMs,
};

/** True if this call created the instance, and so made the changes of `also`. */
export async function startForTick(needs: StartNeeds, tick: Tick): Promise<boolean> {
  const { scope, workflow, atMs } = tick;
  const saved = await startIfRoom(needs, tick);
  if (saved) return saved.kind === "landed";
  const dueAtMs = needs.clock.nowMs() + WAIT_FOR_ROOM_MS;
  await needs.rows.update(scope.id, heldTickRow, workflow.name, (held) => held ?? { atMs, dueAtMs });
  return false;
}
