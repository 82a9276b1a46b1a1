// Deletes a file once no instance holds it. The file's row is due at the earliest time at which that could be so.
import type { Instances } from "../../kernel/commit/instances.ts";
import { cleanUpTimeMs } from "../../kernel/instance/retention.ts";
import type { Scope } from "../../kernel/instance/scope.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../quota/window.ts";
import { Unreadable } from "../../storage/row-reader.ts";
import type { Change, Stored } from "../../storage/rows.ts";
import type { Storage } from "../../storage/storage.ts";
import type { FileStore } from "./file-store.ts";
import { type FileRecord, fileRow, holderRow } from "./rows.ts";

const HOLDERS_AT_ONCE = 25;
/** A live holder is looked at again after its retention, within these bounds. The scope's retention can be lowered. */
const [SOONEST_LOOK_MS, LATEST_LOOK_MS] = [HOUR_MS, 7 * DAY_MS];

export interface ExpiryNeeds extends Pick<Storage, "rows" | "store" | "clock"> {
  instances: Pick<Instances, "load">;
  fileStore: FileStore;
}

/** When to look again at an instance or a row that holds a file. Undefined if that is gone. */
async function nextLookMs(
  { instances, store, clock }: ExpiryNeeds,
  scope: Scope,
  id: string,
): Promise<number | undefined> {
  const nowMs = clock.nowMs();
  if (id.includes("|")) return (await store.get(scope.id, id)) && nowMs + SOONEST_LOOK_MS;
  try {
    const instance = (await instances.load(scope.id, id))?.value;
    if (instance === undefined || instance.status === "gone") return undefined;
    if (instance.ended) return Math.max(instance.ended.cleanUpAtMs, nowMs) + MINUTE_MS;
    return Math.min(Math.max(cleanUpTimeMs(scope, instance, nowMs), nowMs + SOONEST_LOOK_MS), nowMs + LATEST_LOOK_MS);
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    return nowMs + DAY_MS;
  }
}

/** A new hold rewrites the file's row, so a verdict that overlooked it cannot be committed. */
export async function expireFile(needs: ExpiryNeeds, scope: Scope, before: Stored<FileRecord>): Promise<void> {
  const { rows, clock, fileStore } = needs;
  const { id, value: file } = before;
  if (file.state === "deleting") return fileStore.purge(scope.id, id);
  const holders = await rows.list(scope.id, holderRow, { under: `${id}|`, limit: HOLDERS_AT_ONCE });
  const also: Change[] = [];
  let keptUntilMs: number | undefined;
  for (const holder of holders) {
    keptUntilMs = await nextLookMs(needs, scope, holder.id.slice(id.length + 1));
    if (keptUntilMs !== undefined) break;
    also.push({ type: holderRow, id: holder.id, before: holder });
  }
  if (also.length === HOLDERS_AT_ONCE) keptUntilMs = clock.nowMs() + 1;
  const after: FileRecord = keptUntilMs === undefined ? { ...file, state: "deleting" } : { ...file, keptUntilMs };
  const { kind } = await rows.commitIfUnchanged(scope.id, { type: fileRow, id, before, after }, { also });
  if (kind === "landed" && after.state === "deleting") await fileStore.purge(scope.id, id);
}
