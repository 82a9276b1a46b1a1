// What a sandbox does with each kind of job.

import { canonicalJson, fromJson, toJson } from "../base/json.ts";
import type { Toolkit } from "../engine/built-in.ts";
import { gatherStart, route } from "../engine/events/routing.ts";
import { forgetRecentSizes } from "../engine/measuring.ts";
import { compileProgram } from "../language/program.ts";
import { readDefinition } from "../language/read.ts";
import { shapesOf, traitsOf } from "../language/traits.ts";
import { evaluate } from "./evaluate.ts";
import { Trapped } from "./jq/real.ts";
import type { CpuMeter } from "./meter.ts";
import { mistakesIn } from "./mistakes.ts";
import { runMove } from "./move.ts";
import {
  hashOf,
  type Job,
  type MoveJob,
  type Order,
  type ReadJob,
  type ReadReport,
  type Reply,
  type ReportOf,
  type SliceJob,
} from "./protocol.ts";
import { runSlice } from "./slice.ts";

/**
 * Each task is charged at least this much. Otherwise a fast endless loop could write a huge history within its budget.
 */
const MIN_TASK_CPU_MS = 0.05;

export function read({ source, limits }: ReadJob, toolkit: Toolkit): ReadReport {
  const result = readDefinition(source, toolkit, limits);
  if (!result.ok) return result;
  const { workflow, warnings, references } = result;
  const { name, namespace, version } = workflow.document;
  const program = compileProgram(workflow);
  const fingerprint = hashOf(canonicalJson(workflow));
  return {
    ok: true,
    name,
    namespace,
    version,
    json: toJson(workflow),
    fingerprint,
    warnings,
    references,
    traits: traitsOf(program),
    shapes: shapesOf(program),
  };
}

function inOneStep(job: Exclude<Job, SliceJob | MoveJob>, toolkit: Toolkit): ReportOf<Job> {
  if (job.kind === "read") return read(job, toolkit);
  if (job.kind === "evaluate") return evaluate(job, toolkit);
  const { evaluator } = toolkit;
  if (job.kind === "check") return { mistakes: mistakesIn(job.schema, job.value, job.isComplete) };
  if (job.kind === "route") return route(evaluator, job.surroundings, job.shapes, job.triggers, fromJson(job.event));
  return {
    complete: gatherStart(
      evaluator,
      job.surroundings,
      job,
      job.events.map((event) => fromJson(event)),
    ),
  };
}

export function serve(
  { job, stepCpuMs, texts }: Order,
  place: number,
  toolkit: Toolkit,
  meter: CpuMeter,
): Reply<ReportOf<Job>> {
  meter.begin(place, stepCpuMs, job.kind === "slice" ? job.budgetMs : 0);
  try {
    if (job.kind === "move") {
      const result = runMove(job, texts, toolkit, meter);
      if ("missing" in result) return { kind: "missing", hashes: result.missing };
      return { kind: "done", report: result.report, cpuMs: meter.spentMs() };
    }
    if (job.kind !== "slice") {
      meter.step("");
      return { kind: "done", report: inOneStep(job, toolkit), cpuMs: meter.spentMs() };
    }
    const result = runSlice(job, texts, toolkit, meter);
    if ("missing" in result) return { kind: "missing", hashes: result.missing };
    return { kind: "done", report: result.report, cpuMs: Math.max(meter.spentMs(), result.tasks * MIN_TASK_CPU_MS) };
  } catch (error) {
    // A string or a list past what V8 can hold is the tenant's doing, like any other lack of memory.
    if (
      error instanceof Trapped ||
      (error instanceof RangeError && /Invalid (string|array) length/.test(error.message))
    )
      return { kind: "out-of-memory" };
    return { kind: "bug", stack: error instanceof Error ? (error.stack ?? error.message) : String(error) };
  } finally {
    forgetRecentSizes();
    meter.idle();
  }
}
