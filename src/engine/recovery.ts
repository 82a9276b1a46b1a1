// Error handling. An error goes to the nearest `try` that catches it. If none does, the instance faults, and a later
// `retry` goes on from the task that failed.

import type { JsonObject } from "../base/json.ts";
import type { Step } from "./behaviour.ts";
import { completeError, errorForHistory } from "./errors.ts";
import { type Bookmark, type Input, isBuiltInNeed } from "./exchange.ts";
import { Fault } from "./fault.ts";
import { FETCHING, forgetFetched } from "./http/fetching.ts";
import type { Frame, Machine } from "./machine.ts";
import { applyMend } from "./mending.ts";
import { behaviourOf, builtInOf, startTimeout, stepOf } from "./pipeline.ts";
import type { Run } from "./run.ts";
import { noteEscapedError, owesFinally, stopAsFaulted } from "./stopping.ts";
import { planCatch, recover, startAttemptTimeout } from "./tasks/try.ts";
import { type Failure, unwind, unwindChildren } from "./unwinding.ts";

/** Runs `work`, and raises any `Fault` that it throws as an error of the frame. */
export function raisingAt(run: Run, frame: Frame, work: () => void): void {
  try {
    work();
  } catch (thrown) {
    if (thrown === FETCHING) return;
    if (!(thrown instanceof Fault)) throw thrown;
    raise(run, frame, thrown);
  }
}

/** Where `retry` goes on: at the task that failed, or at the outermost task around it whose `finally` will have run. */
function retryPoint(run: Run, origin: Frame, timedOut: boolean): NonNullable<Machine["failed"]> {
  const undone = [...run.lineage(origin)].findLast((frame) => frame.owesFinally);
  return undone ? { frame: undone.id, timedOut: false } : { frame: origin.id, timedOut };
}

/** True if the `try` has dealt with the error: it caught it, or its `catch` raised another. */
function offerTo(step: Step<"try">, thrown: Fault, failure: Failure): boolean {
  const { run, frame } = step;
  let passesOn = false;
  raisingAt(run, frame, () => {
    const recovery = planCatch(step, thrown);
    passesOn = recovery === undefined;
    if (recovery === undefined) return;
    if (unwindChildren(run, frame, "recover", failure)) recover(step, recovery);
    else frame.data.recovery = recovery;
  });
  return !passesOn;
}

/**
 * An error ends no more than the `finally` that it escapes. It waits in `escaped` for the frame that takes the next
 * step, since the task may be ending already, and the `finally` lists around it are then still to run.
 */
function escapeFinally(run: Run, list: Frame, failure: Failure): void {
  const [failed] = run.childrenOf(list);
  const { data } = run.parentOf(list) ?? list;
  data.escaped ??= failure.error as JsonObject;
  if (failed) data.unfinished = { slot: failed.slot, raw: failed.data.raw ?? null };
  noteEscapedError(run, failure.error);
  unwind(run, list, failure);
}

/**
 * Finds the `try` that catches the error before it ends any frame, so that an uncaught error leaves them for `retry`.
 */
export function raise(run: Run, origin: Frame, thrown: Fault, timedOut = false): void {
  const error = completeError(run, origin, thrown);
  const failure: Failure = { error, origin, path: new Set() };
  const [failedBefore, failed] = [run.machine.failed, retryPoint(run, origin, timedOut)];
  for (const frame of run.lineage(origin)) {
    const node = run.taskOf(frame);
    const mayCatch = frame !== origin && node?.kind === "try" && !frame.catching && !frame.around;
    if (mayCatch && offerTo(stepOf(run, frame, node) as Step<"try">, thrown, failure)) {
      // If the `catch` itself faulted the instance, `retry` must still go on from the task that failed first.
      if (run.machine.failed !== failedBefore) run.machine.failed = failed;
      return;
    }
    failure.path.add(frame);
    if (frame.isFinally) {
      escapeFinally(run, frame, failure);
      return;
    }
  }
  // A task that is unwound is recorded as it ends.
  const isUnwound = [...failure.path].some((frame) => frame.owesFinally);
  if (origin.parent !== undefined && !isUnwound) run.record("task.faulted", origin, { error: errorForHistory(error) });
  run.machine.failed = failed;
  if (owesFinally(run)) stopAsFaulted(run, failure);
  else run.ending = { kind: "faulted", error, retryAtMs: thrown.retryAtMs };
}

/** When an instance faults, the host cancels its awaited children, and some features drop their work for it too. */
function isAbandonedOnFault(run: Run, { need, frame }: Bookmark): boolean {
  if (need.kind === "child") return need.isAwaited;
  const node = run.taskOf(run.frame(frame));
  return isBuiltInNeed(need) && node?.kind === "built-in" && builtInOf(run, node).isAbandonedOnFault === true;
}

export function retryFailed(run: Run, inputs: readonly Input[]): void {
  // Other branches may be waiting for an answer that will now never come. They begin their task again.
  for (const bookmark of [...run.bookmarks.values()]) {
    if (!isAbandonedOnFault(run, bookmark)) continue;
    if (inputs.some((input) => "bookmark" in input && input.bookmark === bookmark.id)) continue;
    const waiting = run.frame(bookmark.frame);
    run.unpark(waiting, "bookmark");
    run.schedule(waiting, "begin");
  }
  const { failed } = run.machine;
  if (failed === undefined) return;
  run.machine.failed = undefined;
  const frame = run.frame(failed.frame);
  for (const above of run.lineage(frame)) {
    if (run.taskOf(above)?.kind !== "try") continue;
    above.count = undefined;
    above.retryUntilMs = undefined;
  }
  forgetFetched(frame);
  const [mend] = inputs.flatMap((input) => (input.kind === "retry" && input.mend) || []);
  if (mend && applyMend(run, frame, failed.timedOut, mend, inputs)) return;
  const node = run.taskOf(frame);
  if (failed.timedOut) {
    // The frames inside the one that timed out were kept. They carry on under a fresh timeout.
    raisingAt(run, frame, () => (node ? startTimeout(run, frame, node) : startAttemptTimeout(run, frame)));
  } else {
    const asksAgain = frame.stage === "resume" && node !== undefined && behaviourOf(run, node).asksAgainOnRetry;
    run.schedule(frame, asksAgain ? "begin" : frame.stage);
  }
}
