// An open idempotency key is filed under its call's pointer and the slots around it, so it must be filed anew.
import { pointerTo } from "../../base/json.ts";
import { extensionsOf, FINALLY } from "../../language/program.ts";
import { type Link, markOf, siteOf } from "../http/idempotency.ts";
import type { Frame } from "../machine.ts";
import type { Run } from "../run.ts";
import type { Moving } from "./moving.ts";
import { SIDES, suffixesOf } from "./outline.ts";

/** A frame on the way to a call. Between two attempts those below the `try` are gone, and have no `id`. */
type Stop = Link & { id?: number };

const LAST_MARK = / (-?\d+)(?:\.(\d+))?$/;

const stopOf = (run: Run, frame: Frame): Stop => ({ ...frame, isList: run.taskOf(frame) === undefined });

/** The pointers that a frame in this slot could have, below the task or list at `pointer`. */
function pointersBelow({ program }: Run, pointer: string, slot: number, isList: boolean): string[] {
  const node = program.tasks.get(pointer);
  if (node === undefined) return isList ? [] : [program.lists.get(pointer)?.[slot]?.pointer ?? []].flat();
  if (!isList && node.kind === "function") return [pointerTo("/use/functions", node.task.call)];
  if (!isList) return [program.lists.get(`${pointer}/fork/branches`)?.[slot]?.pointer ?? []].flat();
  const own = suffixesOf(program, node).filter((suffix) => (suffix === FINALLY) === slot < 0);
  const extensions = extensionsOf(program.workflow).flatMap(([each]) => SIDES.map((side) => each + side));
  return [...own.map((suffix) => pointer + suffix), ...extensions.filter((each) => program.lists.has(each))];
}

/** Reads a site from its end. Gives each way from `above` down to a call that has this site, innermost first. */
function waysTo(run: Run, above: Stop, site: string): Stop[][] {
  if (site === above.pointer) return [[]];
  const [mark, slotText, count] = LAST_MARK.exec(site) ?? [];
  if (mark === undefined) return [];
  const [slot, isList] = [Number(slotText), count !== undefined];
  const open = above.id === undefined ? [] : run.childrenOf(run.frame(above.id)).map((each) => stopOf(run, each));
  return pointersBelow(run, above.pointer, slot, isList).flatMap((pointer) => {
    const stop = open.find((each) => each.pointer === pointer && markOf(each) === mark) ?? {
      ...{ pointer, slot, isList, count: Number(count ?? 0) },
    };
    return waysTo(run, stop, site.slice(0, -mark.length)).map((way) => [...way, stop]);
  });
}

/** The same way in the new version. Undefined if it has lost a part. */
function movedWay({ matching }: Moving, way: readonly Stop[]): Stop[] | undefined {
  const moved = way.flatMap((stop) => {
    const pointer = matching.pointerOf(stop.pointer);
    if (pointer === undefined) return [];
    return { ...stop, pointer, slot: matching.taskFor(stop.pointer)?.slot ?? stop.slot };
  });
  return moved.length === way.length ? moved : undefined;
}

/** A task may have gained or lost its `finally`, so the key may belong on another frame than before. */
function file({ after }: Moving, way: readonly Stop[], key: string): void {
  const { tasks, lists } = after.program;
  const { index, site } = siteOf(way, ({ pointer }, at) => {
    const owesFinally = lists.has(pointer + FINALLY) && way[at - 1]?.pointer !== pointer + FINALLY;
    return owesFinally || tasks.get(pointer)?.kind === "try";
  });
  const id = way[index]?.id;
  if (id === undefined) return;
  const holder = after.frame(id);
  holder.openKeys ??= {};
  holder.openKeys[site] = key;
}

export function moveKeys(moving: Moving): void {
  const { before, after } = moving;
  for (const frame of after.frames) frame.openKeys = undefined;
  for (const holder of before.frames) {
    for (const [site, key] of Object.entries(holder.openKeys ?? {})) {
      const outer = [...before.lineage(holder)].map((frame) => stopOf(before, frame));
      for (const inner of site === "" ? [[]] : waysTo(before, stopOf(before, holder), site)) {
        const way = movedWay(moving, [...inner, ...outer]);
        if (way) file(moving, way, key);
      }
    }
  }
}
