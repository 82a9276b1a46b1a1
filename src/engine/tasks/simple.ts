// The tasks that keep no state of their own.

import { pointerTo, toJson } from "../../base/json.ts";
import { isTime, parseTime } from "../../base/time.ts";
import { raisedExpression } from "../../language/errors.ts";
import { casesOf } from "../../language/ways.ts";
import { type Behaviour, reused, type Step } from "../behaviour.ts";
import { faultFrom } from "../errors.ts";
import { Fault, fault } from "../fault.ts";

export const doTask: Behaviour<"do"> = {
  begin({ run, frame, input }) {
    run.spawn(frame, `${frame.pointer}/do`, input);
  },
};

export const setTask: Behaviour<"set"> = {
  begin({ run, frame, task, expressions }) {
    run.finish(frame, expressions.fill(task.set));
  },
};

export const switchTask: Behaviour<"switch"> = {
  begin({ run, frame, input, expressions }) {
    const cases = casesOf(run.nearestTask(frame));
    const chosen =
      cases.find(({ when }) => when !== undefined && expressions.holds(when)) ??
      cases.find(({ when }) => when === undefined);
    frame.directive = chosen?.then;
    frame.chosen = chosen?.name;
    run.finish(frame, input);
  },
};

export const raiseTask: Behaviour<"raise"> = {
  begin({ run, task, expressions }) {
    const expression = raisedExpression(task, run.program.workflow);
    if (expression !== undefined) throw faultFrom(expressions.evaluate(expression));
    const { type, status, ...texts } = reused(task.raise.error, run.program.workflow.use?.errors);
    const raised = new Fault({ type: expressions.text(type, "The error's type"), status });
    for (const field of ["title", "detail", "instance"] as const) {
      const value = expressions.fill(texts[field] ?? null);
      if (value !== null) raised.error[field] = typeof value === "string" ? value : toJson(value);
    }
    throw raised;
  },
};

const LATEST_MS = Date.UTC(9000, 0);

function endOfWait({ run, task, expressions }: Step<"wait">): number {
  const { until } = task.metadata ?? {};
  if (until === undefined) return expressions.endOf(task.wait);
  const value = isTime(until) ? until : expressions.evaluate(until);
  const { timeZone } = run.program.workflow.document.metadata ?? {};
  const atMs =
    typeof value === "number"
      ? value * 1000
      : typeof value === "string" && isTime(value)
        ? parseTime(value, timeZone)
        : undefined;
  if (atMs === undefined || atMs > LATEST_MS)
    throw fault("expression", "metadata.until must give an ISO 8601 time, or seconds since 1970.");
  return Math.max(Math.ceil(atMs), run.situation.nowMs);
}

export const waitTask: Behaviour<"wait"> = {
  begin(step) {
    step.run.park(step.frame, { kind: "timer", atMs: endOfWait(step) });
  },
  resume({ run, frame, input }) {
    run.finish(frame, input);
  },
};

export const functionTask: Behaviour<"function"> = {
  begin({ run, frame, task, input, expressions }) {
    run.requireRoom(frame, 1);
    const args = task.with === undefined ? input : expressions.fill(task.with);
    run.spawn(frame, pointerTo("/use/functions", task.call), args);
  },
};
