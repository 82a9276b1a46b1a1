// Moves an instance's state from one version of its workflow to another. It runs no task.
import { quoted } from "../../language/reading/findings.ts";
import { innermostFirst } from "../cancelling.ts";
import { Fault } from "../fault.ts";
import { ROOT_FRAME } from "../machine.ts";
import type { Run } from "../run.ts";
import { Templates } from "../templates.ts";
import { withinSize } from "../values.ts";
import { variableAt } from "../variables.ts";
import { startAfresh, startsAfresh } from "./failed.ts";
import { misfitsIn } from "./fit.ts";
import { moveBranches, moveForkResult } from "./forks.ts";
import { moveErrors, moveFrame } from "./frames.ts";
import { moveKeys } from "./keys.ts";
import type { Misfit } from "./matching.ts";
import { type Moving, openTasksIn } from "./moving.ts";
import { keepOrder } from "./order.ts";
import { rebuildUnsent } from "./unsent.ts";

interface Spot {
  task: string;
  pointer: string;
}

/** What a move did, for whoever asked for it. */
export interface Moved {
  tasks: { from: Spot; to: Spot }[];
  notRun: string[];
  notRepeated: string[];
}

/** The passes of a loop stand at the same tasks. */
const distinct = <Item>(items: Item[], keyOf: (item: Item) => string) => [
  ...new Map(items.map((each) => [keyOf(each), each])).values(),
];

/** The task that a frame's bookmarks name. */
export function spotOf(run: Run, frame: number): Spot {
  const { name, pointer } = run.nearestTask(run.frame(frame));
  return { task: name, pointer };
}

function moveFork(moving: Moving, id: number): Misfit[] {
  const fork = moving.after.frame(id);
  try {
    moveBranches(moving, fork);
    moveForkResult(moving, fork);
    return [];
  } catch (thrown) {
    if (!(thrown instanceof Fault)) throw thrown;
    const { task, pointer } = spotOf(moving.before, id);
    return [{ pointer, message: `The fork ${quoted(task)} cannot start its new branches. ${thrown.error.detail}` }];
  }
}

/** Rewrites `after`, which begins as a copy of `before`. If there are misfits, it must be thrown away. */
export function move(moving: Moving, unsent: readonly number[]): Moved | { misfits: Misfit[] } {
  const { before, after, matching } = moving;
  const unfit = misfitsIn(moving);
  if (unfit.length > 0) return { misfits: distinct(unfit, ({ message }) => message) };

  const root = before.frame(ROOT_FRAME);
  const frames = [...innermostFirst(root.id, (id) => before.childrenOf(before.frame(id))), root].reverse();
  for (const { id } of frames) moveFrame(moving, after.frame(id));
  moveErrors(matching, after.machine.data);
  for (const old of frames) if (startsAfresh(moving, old)) startAfresh(moving, after.frame(old.id));
  const forks = before.frames.filter(({ id }) => after.taskOf(after.frame(id))?.kind === "fork");
  const crowded = forks.flatMap(({ id }) => moveFork(moving, id));
  const { misfits, ...order } = keepOrder(moving);
  if (crowded.length + misfits.length > 0)
    return { misfits: distinct([...crowded, ...misfits], ({ message }) => message) };

  rebuildUnsent(moving, unsent);
  moveKeys(moving);
  for (const [id, bookmark] of after.bookmarks)
    after.bookmarks.set(id, { ...bookmark, ...spotOf(after, bookmark.frame) });
  const tasks = openTasksIn(before, root).map(({ id }) => ({ from: spotOf(before, id), to: spotOf(after, id) }));
  return { tasks: distinct(tasks, ({ from }) => from.pointer), ...order };
}

/** Replaces `$context` with what the expression makes of it. Gives the misfit if the expression fails. */
export function reshapeContext(run: Run, expression: string): Misfit | undefined {
  const { evaluator, machine, situation, program } = run;
  const variable = (name: string) =>
    ["context", "workflow", "runtime"].includes(name) ? variableAt(run, run.frame(ROOT_FRAME), name) : undefined;
  const bindings = { variable, nowMs: situation.nowMs, timeZone: program.workflow.document.metadata?.timeZone };
  try {
    const context = new Templates(evaluator, bindings, machine.data.context ?? null).evaluate(expression);
    machine.data.context = withinSize(context, "The context");
    return undefined;
  } catch (thrown) {
    if (!(thrown instanceof Fault)) throw thrown;
    return { pointer: "/context", message: `The \`context\` expression failed: ${thrown.error.detail}` };
  }
}
