// Task lists that run before and after other tasks.
import type { Json } from "../base/json.ts";
import { extensionsOf, keyOf, type TaskNode } from "../language/program.ts";
import type { Place } from "./behaviour.ts";
import type { Frame } from "./machine.ts";
import type { Run } from "./run.ts";

/**
 * The pointers of the extensions that apply to a task, in order. Tasks that run inside an extension are not extended.
 */
export function chooseExtensions({ run, frame, expressions }: Place, node: TaskNode): string[] | undefined {
  if (run.program.workflow.use?.extensions === undefined || frame.parent === undefined) return undefined;
  if ([...run.lineage(frame)].some(({ around }) => around !== undefined)) return undefined;
  const key = keyOf(node);
  const kinds = ["all", key === "do" || key === "fork" ? "composite" : key];
  return extensionsOf(run.program.workflow)
    .filter(([, { extend, when }]) => kinds.includes(extend) && (when === undefined || expressions.holds(when)))
    .map(([pointer]) => pointer);
}

/** Starts the next `before` list, or the next `after` list in reverse order. False if none is left. */
export function runExtension(run: Run, frame: Frame, side: "before" | "after"): boolean {
  for (;;) {
    const pointer = side === "before" ? frame.unextended?.shift() : frame.extended?.pop();
    if (pointer === undefined) return false;
    if (side === "before") frame.extended = [...(frame.extended ?? []), pointer];
    if (!run.program.lists.has(`${pointer}/${side}`)) continue;
    frame.around = side;
    run.spawn(frame, `${pointer}/${side}`, frame.data[side === "before" ? "input" : "result"] ?? null);
    return true;
  }
}

/**
 * An extension's output is dropped, unless its `before` ends with `exit`. Then that output stands in for the task's.
 */
export function extensionEnded(run: Run, frame: Frame, list: Frame, output: Json): void {
  const side = frame.around;
  frame.around = undefined;
  if (side === "before" && list.directive === "exit") {
    frame.extended?.pop();
    frame.isPassedOver = true;
    run.finish(frame, output);
  } else {
    run.schedule(frame, side === "before" ? "begin" : "leave");
  }
}
