// What a `retry` does with the failed task when an operator has changed something, or skips it. The host has already put
// a new input or context into the machine.
import { fromJson } from "../base/json.ts";
import type { TaskKind } from "../language/model/tasks.ts";
import { casesOf } from "../language/ways.ts";
import type { Input, Mend } from "./exchange.ts";
import { settleKey } from "./http/idempotency.ts";
import type { Frame } from "./machine.ts";
import { takeStep } from "./pipeline.ts";
import type { Run } from "./run.ts";
import { finishEarly } from "./unwinding.ts";

/** Running these again repeats nothing in the world. */
const PURE: readonly TaskKind[] = ["set", "switch", "script"];
/** These wait for something that was built from their definition and data, and lose nothing if it is built again. */
const ASKING: readonly TaskKind[] = ["http", "openapi", "listen"];

/** The task has done its work, and failed after that. */
export const hasResult = ({ stage }: Frame) => stage === "retake" || stage === "leave" || stage === "close";

/** It has done something in the world, which a mend must not repeat. */
export const keepsResult = (frame: Frame, kind: TaskKind) => hasResult(frame) && !PURE.includes(kind);

/** Some of its passes, events or inner tasks have run, and others have not. It cannot start again without a repeat. */
export const hasPartlyRun = (frame: Frame, kind: TaskKind | undefined, hasChildren: boolean) =>
  hasChildren || (!hasResult(frame) && (kind === "for" || kind === "listen") && (frame.count ?? 0) > 0);

/** A request or a child can succeed just after its task's timeout. */
function hasSucceededLate({ bookmark }: Frame, inputs: readonly Input[]): boolean {
  return inputs.some((input) => {
    if (input.kind === "outcome") return input.bookmark === bookmark && input.error === undefined;
    const result = input.kind === "result" && input.bookmark === bookmark ? input.result : undefined;
    return result?.kind === "response" && result.status < 300;
  });
}

/** Opens a `finally` again at the task that failed in it, and gives that task's frame. */
function reopenFinally(run: Run, frame: Frame): Frame {
  let inner = frame;
  do {
    run.unschedule(inner);
    takeStep(run, inner);
    [inner = frame] = run.childrenOf(inner);
  } while (inner.isFinally);
  return inner;
}

function skip(run: Run, failed: Frame, output: string | undefined): void {
  const holder = [...run.lineage(failed)].find((each) => run.taskOf(each)) ?? failed;
  const frame = holder.data.unfinished === undefined ? holder : reopenFinally(run, holder);
  if (!hasResult(frame)) {
    frame.isPassedOver = true;
    // A `switch` goes on as if no `when` had held.
    const fallback = casesOf(run.nearestTask(frame)).find(({ when }) => when === undefined);
    if (fallback) Object.assign(frame, { directive: fallback.then, chosen: fallback.name });
  }
  run.unpark(frame, "bookmark");
  run.unpark(frame, "timeout");
  frame.fetching = undefined;
  frame.around = undefined;
  frame.skipped = output === undefined ? "bare" : "with-output";
  finishEarly(run, frame, output === undefined ? (frame.data.raw ?? null) : fromJson(output));
}

/** True if it has set the task going. Otherwise the task goes on as after a plain `retry`. */
export function applyMend(run: Run, frame: Frame, timedOut: boolean, mend: Mend, inputs: readonly Input[]): boolean {
  if (mend.kind === "skip") {
    skip(run, frame, mend.output);
    return true;
  }
  const kind = run.taskOf(frame)?.kind;
  const isNewInput = mend.kind === "input";
  if (kind === undefined || frame.stage === "close") return false;
  if (hasPartlyRun(frame, kind, run.childrenOf(frame).length > 0) || hasSucceededLate(frame, inputs)) return false;
  if (keepsResult(frame, kind)) {
    if (isNewInput) run.schedule(frame, "retake");
    return isNewInput;
  }
  if (timedOut && !isNewInput && !ASKING.includes(kind)) return false;
  // A connector's operation keeps its key after a refusal, and would take the new request for a repeat.
  if (kind === "built-in" && !timedOut && isNewInput) settleKey(run, frame);
  run.restart(frame);
  // With the same input it is the same piece of work, so it keeps its child, or the answers that people have given.
  if (!isNewInput) run.frame(frame.id).data = frame.data;
  return true;
}
