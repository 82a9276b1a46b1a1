// Rewrites what one frame knows of the old version: its pointer, its slot, and the names and places in its data.
import { isObject, type Json, type JsonObject } from "../../base/json.ts";
import { FINALLY, type TaskNode } from "../../language/program.ts";
import type { WorkflowError } from "../exchange.ts";
import type { Frame } from "../machine.ts";
import { siblingNamed } from "./fit.ts";
import type { Matching } from "./matching.ts";
import type { Moving } from "./moving.ts";

/** The variables that a task gives to one of its lists. */
function variablesOf(node: TaskNode, list: string): string[] {
  const suffix = list.startsWith(node.pointer) ? list.slice(node.pointer.length) : "";
  if (node.kind === "for" && suffix === "/do") return [node.task.for.each ?? "item", node.task.for.at ?? "index"];
  if (node.kind === "try" && suffix === "/catch/do") return [node.task.catch.as ?? "error"];
  if (node.kind !== "listen" || suffix !== "/foreach/do") return [];
  return [node.task.foreach?.item ?? "item", node.task.foreach?.at ?? "index"];
}

export function movedError(matching: Matching, error: WorkflowError): WorkflowError {
  const moved = (pointer: string) => matching.pointerOf(pointer) ?? pointer;
  const { instance, callers } = error;
  return { ...error, ...(instance && { instance: moved(instance) }), ...(callers && { callers: callers.map(moved) }) };
}

/** For the errors that are still on their way to a `catch`, or to the end of the instance. */
export function moveErrors(matching: Matching, data: Record<string, Json>): void {
  for (const key of ["error", "escaped", "stopError"])
    if (isObject(data[key])) data[key] = movedError(matching, data[key] as WorkflowError) as JsonObject;
}

/** The slot in a list at which to go on. If its task is gone, that of the next one which is not. */
function resumedSlot({ before, after, matching }: Moving, list: string, slot: number): number {
  const rest = before.list(list).slice(slot);
  const [next] = rest.flatMap(({ pointer }) => matching.taskFor(pointer) ?? []);
  return next?.slot ?? after.list(matching.pointerOf(list) ?? list).length;
}

function moveList(moving: Moving, old: Frame, list: Frame): void {
  const { before, after } = moving;
  const names = variablesOf(after.nearestTask(list), list.pointer);
  const values = variablesOf(before.nearestTask(old), old.pointer).map((name) => {
    delete list.data[`$${name}`];
    return old.data[`$${name}`] ?? null;
  });
  for (const [index, name] of names.entries()) list.data[`$${name}`] = values[index] ?? null;
  if (old.done) list.done = resumedSlot(moving, old.pointer, old.done);
}

function moveTask(moving: Moving, old: Frame, frame: Frame, node: TaskNode): void {
  const { after, matching } = moving;
  const kept = (pointers: string[] | undefined) => pointers?.flatMap((each) => matching.pointerOf(each) ?? []);
  Object.assign(frame, { extended: kept(old.extended), unextended: kept(old.unextended) });
  const chosen = matching.taskFor(siblingNamed(moving, old, old.directive)?.pointer);
  if (node.kind === "try" && frame.catching) frame.directive = node.task.catch.then;
  else if (chosen) frame.directive = chosen.node.name;

  const hasFinally = after.program.lists.has(frame.pointer + FINALLY);
  const isPastFinally = frame.stage === "close" || (frame.ending !== undefined && !frame.owesFinally);
  frame.owesFinally = (hasFinally && frame.stage !== "enter" && !isPastFinally) || undefined;
  const { unfinished } = old.data;
  if (!hasFinally) delete frame.data.unfinished;
  else if (isObject(unfinished) && unfinished.slot)
    frame.data.unfinished = {
      ...unfinished,
      slot: resumedSlot(moving, old.pointer + FINALLY, Number(unfinished.slot)),
    };

  if (node.task.timeout !== undefined) return;
  after.unpark(frame, "timeout");
  const { stopping } = after.machine;
  if (stopping)
    after.machine.stopping = { ...stopping, overdue: stopping.overdue.filter((each) => each.frame !== frame.id) };
}

/** `frame` is the new run's copy. The frames around it must have been moved. */
export function moveFrame(moving: Moving, frame: Frame): void {
  const { before, after, matching } = moving;
  const old = before.frame(frame.id);
  frame.pointer = matching.pointerOf(old.pointer) ?? old.pointer;
  frame.slot = matching.taskFor(old.pointer)?.slot ?? old.slot;
  moveErrors(matching, frame.data);
  const node = after.taskOf(frame);
  if (node) moveTask(moving, old, frame, node);
  else moveList(moving, old, frame);
}
