import type { JsonObject } from "../../base/json.ts";
import { isoTime } from "../../base/time.ts";
import type { ErrorFilter, RetryPolicy } from "../../language/model/parts.ts";
import type { Task } from "../../language/model/tasks.ts";
import { type Behaviour, reused, type Step } from "../behaviour.ts";
import { caughtValue } from "../errors.ts";
import type { WorkflowError } from "../exchange.ts";
import { Expressions } from "../expressions.ts";
import { type Fault, isSameErrorType } from "../fault.ts";
import type { Frame } from "../machine.ts";
import type { Run } from "../run.ts";

/** Caps exponential backoff, which would otherwise soon give times that no date can hold. */
const MAX_BACKOFF_MS = 366 * 24 * 3600 * 1000;

function policyOf(run: Run, { catch: { retry } }: Task<"try">): RetryPolicy | undefined {
  return retry === undefined ? undefined : reused(retry, run.program.workflow.use?.retries);
}

function attempt({ run, frame, task, input }: Step<"try">): void {
  const limit = policyOf(run, task)?.limit;
  const expressions = new Expressions(run, frame, { [task.catch.as ?? "error"]: null });
  if (limit?.duration !== undefined) frame.retryUntilMs ??= expressions.endOf(limit.duration) - run.situation.pausedMs;
  const attemptMs = limit?.attempt?.duration && expressions.spanOf(limit.attempt.duration);
  const list = run.spawn(frame, `${frame.pointer}/try`, input);
  if (typeof attemptMs !== "number") return;
  list.data.attemptMs = attemptMs;
  startAttemptTimeout(run, list);
}

export function startAttemptTimeout(run: Run, list: Frame): void {
  const { nowMs, pausedMs } = run.situation;
  run.park(list, { kind: "timeout", unpausedAtMs: nowMs - pausedMs + Number(list.data.attemptMs) });
}

export const tryTask: Behaviour<"try"> = {
  begin: attempt,
  resume(step) {
    attempt(step);
    step.run.history.path.mark(step.run.nearestTask(step.frame), "retry");
  },
};

/** What a `try` does with an error: another attempt at this time, or else `catch.do` with the error. */
export type Recovery = { retryAtMs: number } | { error: JsonObject };

/** Undefined if this `try` passes the error on. Deciding can fault, which is why it is done before anything changes. */
export function planCatch(step: Step<"try">, thrown: Fault): Recovery | undefined {
  const { run, frame, task } = step;
  const error = caughtValue(run, thrown.error);
  const expressions = new Expressions(run, frame, { [task.catch.as ?? "error"]: error });
  if (!matches(task.catch.errors?.with ?? {}, thrown.error) || !applies(task.catch, expressions)) return undefined;

  const policy = policyOf(run, task);
  const retryAtMs = policy && nextAttemptAtMs(step, policy, expressions, thrown);
  if (retryAtMs !== undefined) return { retryAtMs };
  if (policy !== undefined && task.catch.do === undefined && task.catch.then === undefined) return undefined;
  return { error };
}

/** Carries the plan out, once the failed attempt's frames have gone. */
export function recover({ run, frame, task, input }: Step<"try">, recovery: Recovery): void {
  if ("retryAtMs" in recovery) {
    frame.count = (frame.count ?? 0) + 1;
    run.record("task.retried", frame, { retry: frame.count, retryAt: isoTime(recovery.retryAtMs) });
    run.park(frame, { kind: "timer", atMs: recovery.retryAtMs });
    return;
  }
  frame.catching = true;
  frame.directive = task.catch.then;
  if (task.catch.do === undefined) run.finish(frame, input);
  else run.spawn(frame, `${frame.pointer}/catch/do`, input).data[`$${task.catch.as ?? "error"}`] = recovery.error;
}

function matches({ type, details, ...rest }: ErrorFilter, error: WorkflowError): boolean {
  if (details !== undefined && details !== error.detail) return false;
  if (type !== undefined && !isSameErrorType(type, error.type)) return false;
  return (["status", "instance", "title", "detail"] as const).every(
    (field) => rest[field] === undefined || rest[field] === error[field],
  );
}

function applies({ when, exceptWhen }: { when?: string; exceptWhen?: string }, expressions: Expressions): boolean {
  return (
    (when === undefined || expressions.holds(when)) && (exceptWhen === undefined || !expressions.holds(exceptWhen))
  );
}

function nextAttemptAtMs(
  { run, frame }: Step<"try">,
  policy: RetryPolicy,
  expressions: Expressions,
  thrown: Fault,
): number | undefined {
  const retry = (frame.count ?? 0) + 1;
  if (retry > (policy.limit?.attempt?.count ?? Number.POSITIVE_INFINITY) || !applies(policy, expressions)) {
    return undefined;
  }
  const { nowMs, pausedMs } = run.situation;
  const delayMs = expressions.spanOf(policy.delay);
  const backoffMs = Math.min(delayMs * backoffFactor(policy, retry), Math.max(delayMs, MAX_BACKOFF_MS));
  const leastMs = expressions.spanOf(policy.jitter?.from);
  const share = policy.jitter ? run.draw().readUInt32BE() / 2 ** 32 : 0;
  const jitterMs = leastMs + (expressions.spanOf(policy.jitter?.to) - leastMs) * share;
  const atMs = Math.max(nowMs + Math.ceil(backoffMs + jitterMs), thrown.retryAtMs ?? 0);
  return frame.retryUntilMs !== undefined && atMs > frame.retryUntilMs + pausedMs ? undefined : atMs;
}

function backoffFactor({ backoff }: RetryPolicy, retry: number): number {
  if (backoff === undefined || "constant" in backoff) return 1;
  return "linear" in backoff ? retry : 2 ** Math.min(retry - 1, 64);
}
