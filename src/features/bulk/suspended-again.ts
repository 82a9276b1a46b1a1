// Counts the instances that a resume or retry set going, and that Weir then suspended again. That is known only once
// they have run, so the commit that suspends one leaves a note, and whoever next reads the operation adds the notes up.

import { z } from "zod";
import { inLanes } from "../../base/promises.ts";
import type { Instances } from "../../kernel/commit/instances.ts";
import type { Draft } from "../../kernel/instance/draft.ts";
import { isFinal } from "../../kernel/instance/record.ts";
import { DAY_MS } from "../../quota/window.ts";
import { Unreadable } from "../../storage/row-reader.ts";
import type { RowStore } from "../../storage/row-store.ts";
import type { RowType, Stored } from "../../storage/rows.ts";
import type { ScopeId } from "../../storage/store.ts";
import { bulkFields } from "./fields.ts";
import { completed, type Operation, operationRow } from "./operation.ts";
import { setsGoing } from "./order.ts";

/** The span of the daily limits. A suspension after that has nothing to do with the operation. */
const COUNTS_FOR_MS = DAY_MS;
const NOTES_AT_ONCE = 90;
/** Due instances run in order, so when this many of the last are at rest, the earlier ones have had their turn. */
const AWAITED = 100;
const LONGEST_WAIT_MS = 20_000;
const LOOK_EVERY_MS = 250;

/** `operation|instance` */
export const suspensionNoteRow: RowType<null> = { prefix: "resuspended", schema: z.null() };

export function markSetGoing(draft: Draft, operation: string): void {
  bulkFields.set(draft, { setGoingBy: { operation, untilMs: draft.nowMs + COUNTS_FOR_MS } });
}

export function noteSuspension(draft: Draft): void {
  const { instance, nowMs } = draft;
  const { setGoingBy } = bulkFields.of(instance);
  if (setGoingBy === undefined || !(instance.suspension || isFinal(instance))) return;
  bulkFields.set(draft, { setGoingBy: undefined });
  if (instance.suspension && instance.suspension.reason !== "manual" && nowMs < setGoingBy.untilMs)
    draft.also.push({ type: suspensionNoteRow, id: `${setGoingBy.operation}|${instance.id}`, after: null });
}

/** Moves the notes into the operation's figure, and gives the operation as it then stands. */
export async function addUpNotes(
  rows: RowStore,
  scope: ScopeId,
  stored: Stored<Operation>,
): Promise<Stored<Operation>> {
  const { id } = stored;
  for (let before = stored; ; ) {
    if (!setsGoing(before.value)) return before;
    const notes = await rows.list(scope, suspensionNoteRow, { under: `${id}|`, limit: NOTES_AT_ONCE });
    const after = { ...before.value, suspendedAgain: before.value.suspendedAgain + notes.length };
    const also = notes.map((note) => ({ type: suspensionNoteRow, id: note.id, before: note }));
    if (notes.length > 0) await rows.commitIfUnchanged(scope, { type: operationRow, id, before, after }, { also });
    // Read again even if there were no notes, since somebody else may just have added them up.
    const latest = await rows.read(scope, operationRow, id);
    if (latest === undefined || notes.length === 0) return latest ?? before;
    before = latest;
  }
}

export function withSetGoing(operation: Operation, instance: string, nowMs: number): Operation {
  const ids = [...(operation.setGoing?.ids ?? []), instance].slice(-AWAITED);
  return { ...operation, setGoing: { ids, untilMs: nowMs + LONGEST_WAIT_MS } };
}

async function isRunning(instances: Instances, scope: ScopeId, id: string): Promise<boolean> {
  try {
    const status = (await instances.load(scope, id))?.value.status;
    return status === "running" || status === "pending";
  } catch (error) {
    if (error instanceof Unreadable) return false;
    throw error;
  }
}

/** Completes the operation once its last instances are at rest, so that the figure is there when it is first read. */
export async function settled(
  instances: Instances,
  scope: ScopeId,
  operation: Operation,
  nowMs: number,
): Promise<Operation> {
  const { setGoing, cancelled } = operation;
  if (setGoing === undefined || cancelled || setGoing.untilMs <= nowMs) return completed(operation, nowMs);
  const ids: string[] = [];
  await inLanes(20, setGoing.ids, async (id) => (await isRunning(instances, scope, id)) && ids.push(id));
  if (ids.length === 0) return completed(operation, nowMs);
  return { ...operation, setGoing: { ...setGoing, ids }, dueAtMs: nowMs + LOOK_EVERY_MS };
}
