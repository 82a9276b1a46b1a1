// A list goes on after its open task. What has run and now stands after that task must not run again in this pass.
import { FINALLY, type TaskNode } from "../../language/program.ts";
import { quoted } from "../../language/reading/findings.ts";
import type { Frame } from "../machine.ts";
import type { Run } from "../run.ts";
import type { Misfit } from "./matching.ts";
import type { Moving } from "./moving.ts";

interface Order {
  /** The paths, in the new version, of the tasks that this pass leaves out. */
  notRun: string[];
  notRepeated: string[];
  misfits: Misfit[];
}

function targetsOf(node: TaskNode): (string | undefined)[] {
  const cases = node.kind === "switch" ? node.task.switch.flatMap((named) => Object.values(named)) : [];
  return [node.task.then, node.kind === "try" ? node.task.catch.then : undefined, ...cases.map(({ then }) => then)];
}

/** The slot in the old list at which its pass stands. Undefined if the pass has not begun. */
function slotOf({ before }: Moving, list: Frame): number | undefined {
  return before.childrenOf(list)[0]?.slot ?? (list.done || undefined);
}

/** A failed task that an operator has skipped is done with. One whose `if` was false has not run. */
const hasRun = ({ history: { path } }: Run, node: TaskNode) =>
  path.has(node, "completed") || (path.has(node, "faulted") && path.has(node, "skipped"));

const isWithin = (pointer: string, outer: string) => pointer === outer || pointer.startsWith(`${outer}/`);

/**
 * A task that has run and has moved to another list is a new task to the matching. If it lies ahead it would run again,
 * and only the author can say whether that is meant.
 */
function strayed(moving: Moving, done: readonly TaskNode[], ahead: readonly string[]): Misfit[] {
  const { matching, before } = moving;
  return [...before.program.tasks.values()].flatMap((old) => {
    const isLeft = matching.taskFor(old.pointer) === undefined && hasRun(before, old);
    if (!isLeft || old.kind === "switch" || !done.some(({ pointer }) => isWithin(old.pointer, pointer))) return [];
    const moved = matching.namesakesOf(old).find(({ node }) => ahead.some((each) => isWithin(node.pointer, each)));
    if (moved === undefined) return [];
    const message = `The task ${quoted(matching.oldPath(old.pointer))} has run, and would run again at ${quoted(moved.path)} in ${matching.target}. Keep it in its list, or give it a new name if it is to run.`;
    return { pointer: old.pointer, message };
  });
}

/** Notes in each open list of the new run which of its tasks to pass over. The frames must have been moved. */
export function keepOrder(moving: Moving): Order {
  const { before, after, matching } = moving;
  const [notRun, notRepeated, ahead] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const done = new Set<TaskNode>();
  for (const list of before.frames.filter((frame) => before.taskOf(frame) === undefined)) {
    const [old, slot, moved] = [before.list(list.pointer), slotOf(moving, list), after.frame(list.id)];
    const tasks = after.list(moved.pointer);
    const at = slot === undefined ? -1 : (matching.taskFor(old[slot]?.pointer)?.slot ?? -1);
    const isBehind = (index: number) => index < (slot ?? 0) || list.hasRun?.slots.includes(index) === true;
    const ran = old.filter((node, index) => isBehind(index) && hasRun(before, node));
    for (const node of ran) done.add(node);
    // A `switch` does no work, and without it the list would take a way that nobody chose.
    const repeats = ran.flatMap(({ pointer, kind }) => {
      const found = matching.taskFor(pointer);
      return found && found.slot > at && kind !== "switch" ? found : [];
    });
    const named = new Set(old.slice(slot).flatMap(targetsOf));
    const returnedTo = repeats.filter(({ node }) => {
      const source = matching.sourceOf(node.pointer);
      if (source === undefined) return false;
      return source.slot < (slot ?? 0) ? named.has(source.node.name) : list.hasRun?.returnsTo.includes(source.slot);
    });
    const slots = repeats.map((each) => each.slot);
    moved.hasRun = slots.length > 0 ? { slots, returnsTo: returnedTo.map((each) => each.slot) } : undefined;
    for (const { path } of repeats) notRepeated.add(path);
    for (const [index, { pointer }] of tasks.entries()) {
      const source = matching.sourceOf(pointer);
      if (index > at && !slots.includes(index)) ahead.add(pointer);
      if (index < at && (source === undefined || !isBehind(source.slot))) notRun.add(matching.newPath(pointer));
    }
  }
  for (const frame of after.frames) {
    if (frame.stage === "enter" && after.taskOf(frame) && frame.parent !== undefined) ahead.add(frame.pointer);
    if (frame.owesFinally) ahead.add(frame.pointer + FINALLY);
  }
  return { notRun: [...notRun], notRepeated: [...notRepeated], misfits: strayed(moving, [...done], [...ahead]) };
}
