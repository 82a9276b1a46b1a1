// The task at which an instance has faulted may change in any way, since mending it is the reason for most moves.
import { canonicalJson, type JsonObject } from "../../base/json.ts";
import type { TaskNode } from "../../language/program.ts";
import type { Frame } from "../machine.ts";
import { hasResult, keepsResult } from "../mending.ts";
import { behaviourOf } from "../pipeline.ts";
import { isSameKind } from "./kinds.ts";
import type { Moving } from "./moving.ts";

const HOLDERS = ["do", "for", "fork", "try", "function"];

/**
 * What a task is told to do, without the parts that a `retry` reads afresh. Once the work is done, the parts that only
 * say whether and for how long to do it are left out too.
 */
function workOf({ task }: TaskNode, frame: Frame, timedOut: boolean): string {
  const { output: _output, export: _export, then: _then, if: condition, timeout, metadata, ...work } = task;
  const { finally: _finally, labels: _labels, ...settings } = (metadata ?? {}) as JsonObject;
  if (hasResult(frame)) return canonicalJson(work);
  return canonicalJson({ ...work, condition, settings, timeout: timedOut ? undefined : timeout });
}

/** Beginning such a task again would repeat the tasks inside it. */
function hasRunOtherTasks(frame: Frame, node: TaskNode): boolean {
  const holdsTasks = node.kind === "listen" ? node.task.foreach?.do : HOLDERS.includes(node.kind);
  return Boolean(holdsTasks) && (hasResult(frame) || (frame.done ?? 0) > 0);
}

/** Whether this is the failed task, and has changed so much that a `retry` must begin it from its input. */
export function startsAfresh({ before, matching }: Moving, frame: Frame): boolean {
  const { failed, stopping } = before.machine;
  const [old, fresh] = [before.taskOf(frame), matching.taskFor(frame.pointer)?.node];
  if (failed?.frame !== frame.id || stopping || old === undefined || fresh === undefined) return false;
  if (frame.stage === "close" || before.childrenOf(frame).length > 0) return false;
  if (!isSameKind(before, old, fresh)) return true;
  if (keepsResult(frame, old.kind) || hasRunOtherTasks(frame, old)) return false;
  return workOf(old, frame, failed.timedOut) !== workOf(fresh, frame, failed.timedOut);
}

/** A task that asks again on a `retry` keeps what it knows of its earlier tries, such as the approval that it opened. */
export function startAfresh({ before, after }: Moving, frame: Frame): void {
  const [old, fresh] = [before.nearestTask(before.frame(frame.id)), after.nearestTask(frame)];
  const { input: _input, result: _result, answer: _answer, ...known } = frame.data;
  after.restart(frame);
  const restarted = after.frame(frame.id);
  after.unschedule(restarted);
  after.machine.failed = { frame: frame.id, timedOut: false };
  const isOtherChild =
    old.kind === "workflow" &&
    fresh.kind === "workflow" &&
    canonicalJson(old.task.run) !== canonicalJson(fresh.task.run);
  if (isSameKind(before, old, fresh) && behaviourOf(after, fresh).asksAgainOnRetry && !isOtherChild)
    restarted.data = known;
}
