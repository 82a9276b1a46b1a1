import { fromJson } from "../../base/json.ts";
import type { Machine } from "../../engine/machine.ts";
import type { Instance } from "../../kernel/instance/record.ts";

const TASK_POINTER = /^(?:\/use\/functions|.*\/\d+)\/([^/]*)$/s;

const nameAt = (pointer: string) => TASK_POINTER.exec(pointer)?.[1]?.replaceAll("~1", "/").replaceAll("~0", "~");

/**
 * Where an instance stands: the name of the task that failed, or else those of the innermost open tasks, sorted and each
 * once. It is empty before the first task and after the last.
 */
export function standingOf({ machine, status }: Instance): string[] {
  if (machine === undefined) return [];
  const { frames, failed } = fromJson(machine.frames) as Machine;
  const tasks = frames.filter(({ pointer }) => nameAt(pointer) !== undefined);
  const parents = new Map(frames.map(({ id, parent }) => [id, parent]));
  const outer = new Set(tasks.flatMap(({ parent }) => [parent, parents.get(parent ?? -1)]));
  const broken = status === "faulted" ? tasks.filter(({ id }) => id === failed?.frame) : [];
  const standing = broken.length > 0 ? broken : tasks.filter(({ id }) => !outer.has(id));
  return [...new Set(standing.flatMap(({ pointer }) => nameAt(pointer) ?? []))].sort();
}
