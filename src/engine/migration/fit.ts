// Whether each open task can go on as the task that stands for it in the new version.
import { canonicalJson, pointerTo } from "../../base/json.ts";
import { type Filter, filtersOf, type Strategy, untilOf } from "../../language/model/events.ts";
import type { TaskNode } from "../../language/program.ts";
import { quoted } from "../../language/reading/findings.ts";
import { shapeOf } from "../../language/traits.ts";
import { isWatched, PLACE } from "../../language/watched.ts";
import { type Frame, ROOT_FRAME } from "../machine.ts";
import { hasResult } from "../mending.ts";
import { startsAfresh } from "./failed.ts";
import { isSameKind, kindName } from "./kinds.ts";
import type { Misfit } from "./matching.ts";
import { type Moving, openTasksIn } from "./moving.ts";

/** The values that a filter waits for were worked out when the wait began, so their expressions may change. */
function filterTerms(filter: Filter) {
  const { correlate = {} } = filter;
  const correlations = Object.entries(correlate).map(([name, { from, expect }]) => [name, from, expect !== undefined]);
  return [shapeOf(filter), correlations, isWatched(filter) ? PLACE.map((name) => filter.with[name]) : []];
}

function listenTerms(strategy: Strategy): unknown[] {
  const until = untilOf(strategy);
  const ending = typeof until === "object" ? listenTerms(until) : typeof until;
  return ["all" in strategy, filtersOf(strategy).map(filterTerms), ending];
}

/** What a task of the same kind cannot take over from one that is under way. */
function changeIn({ before, matching }: Moving, frame: Frame, old: TaskNode, fresh: TaskNode): string | undefined {
  const { target } = matching;
  if (frame.ending || hasResult(frame)) return undefined;
  if (old.kind === "listen" && fresh.kind === "listen" && frame.data.listening !== undefined) {
    const [was, is] = [old, fresh].map(({ task }) => canonicalJson(listenTerms(task.listen.to)));
    if (was !== is) return `is listening, and ${target} has it listen for other events`;
  }
  if (old.kind === "for" && fresh.kind === "for" && frame.count) {
    const [was, is] = [old, fresh].map(({ task }) => task.metadata?.parallel !== undefined);
    if (was !== is) return `is a loop under way, and ${target} ${is ? "adds" : "removes"} its \`metadata.parallel\``;
  }
  if (old.kind === "fork" && fresh.kind === "fork" && frame.done && fresh.task.fork.compete)
    return `has a finished branch, and its branches compete in ${target}`;
  if (old.kind === "function" && fresh.kind === "function") {
    const called = pointerTo("/use/functions", old.task.call);
    const isInside = before.childrenOf(frame).some(({ pointer }) => pointer === called);
    if (isInside && matching.pointerOf(called) !== pointerTo("/use/functions", fresh.task.call))
      return `is inside the function ${quoted(old.task.call)}, and calls ${quoted(fresh.task.call)} in ${target}. If the function was renamed, give a mapping`;
  }
  return undefined;
}

function whyGone({ matching }: Moving, old: TaskNode): string {
  const [moved] = matching.namesakesOf(old);
  return moved
    ? `is at ${quoted(moved.path)} in ${matching.target}, and an open task cannot move to another list`
    : `has no match in ${matching.target}. If it was renamed, give a mapping`;
}

function taskProblem(moving: Moving, frame: Frame, old: TaskNode): string | undefined {
  const { before, matching } = moving;
  const fresh = matching.taskFor(old.pointer)?.node;
  if (fresh === undefined) return whyGone(moving, old);
  if (startsAfresh(moving, frame) || frame.stage === "enter") return undefined;
  if (!isSameKind(before, old, fresh))
    return `is a \`${kindName(before, old)}\` that has begun, and is a \`${kindName(before, fresh)}\` in ${matching.target}`;
  const chosen = old.kind === "switch" ? siblingNamed(moving, frame, frame.directive) : undefined;
  if (chosen && matching.taskFor(chosen.pointer) === undefined)
    return `has chosen ${quoted(chosen.name)}, which has no match in ${matching.target}`;
  return changeIn(moving, frame, old, fresh);
}

/** The task of the old version that a `then` of this frame's task names. */
export function siblingNamed({ before }: Moving, frame: Frame, name: string | undefined): TaskNode | undefined {
  if (name === undefined || ["continue", "exit", "end"].includes(name)) return undefined;
  return before.program.lists.get(before.parentOf(frame)?.pointer ?? "")?.find((each) => each.name === name);
}

function problemOf(moving: Moving, frame: Frame): string | undefined {
  const { before, matching } = moving;
  const old = before.taskOf(frame);
  if (old) return taskProblem(moving, frame, old);
  const isKept = matching.pointerOf(frame.pointer) !== undefined;
  return isKept ? undefined : `is running the tasks at ${frame.pointer}, a list that ${matching.target} does not have`;
}

/** What is inside a misfit is not looked at, but is named with it. */
export function misfitsIn(moving: Moving, parent = moving.before.frame(ROOT_FRAME)): Misfit[] {
  const { before, matching } = moving;
  return before.childrenOf(parent).flatMap((frame) => {
    const problem = problemOf(moving, frame);
    if (problem === undefined) return misfitsIn(moving, frame);
    const { pointer } = before.nearestTask(frame);
    const inner = openTasksIn(before, frame).filter((each) => each !== frame);
    const names = [...new Set(inner.map((each) => quoted(before.nearestTask(each).name)))];
    const open = names.length > 0 ? ` Open inside it: ${names.join(", ")}.` : "";
    return { pointer, message: `The task ${quoted(matching.oldPath(pointer))} ${problem}.${open}` };
  });
}
