// Counts the requests that every run of a workflow makes, whatever its input.

import { addDuration } from "../../base/time.ts";
import { DAY_MS } from "../../quota/window.ts";
import { nextTickMs } from "../cron.ts";
import { bareJq } from "../expression.ts";
import type { Task } from "../model/tasks.ts";
import type { Workflow } from "../model/workflow.ts";
import type { TaskNode } from "../program.ts";
import { CALLS, directivesOf, type Flow } from "./flow.ts";

const SAMPLE_FROM_MS = Date.UTC(2030, 0);
const MAX_SAMPLED_TICKS = 300;

function surePasses({ for: { in: items }, while: condition }: Task<"for">): number {
  if (condition !== undefined) return 0;
  if (Array.isArray(items)) return items.length;
  const source = bareJq(items).replaceAll(/\s/g, "");
  const [, from = 0, to] = /^\[range\((?:(\d+);)?([\d.e]+)\)\]$/.exec(source) ?? [];
  if (to !== undefined) return Math.max(0, Number(to) - Number(from)) || 0;
  return /^\[[\w".-]+(,[\w".-]+)*\]$/.test(source) ? source.split(",").length : 0;
}

export function sureRequests(flow: Flow): number {
  const counted = new Map<TaskNode, number>();

  function inTask(node: TaskNode): number {
    if (node.task.if !== undefined) return 0;
    if (CALLS.includes(flow.kindOf(node))) return 1;
    if (node.kind === "do") return inList(`${node.pointer}/do`);
    if (node.kind === "try") return inList(`${node.pointer}/try`);
    if (node.kind === "for") return surePasses(node.task) * inList(`${node.pointer}/do`);
    if (node.kind !== "function" && (node.kind !== "fork" || node.task.fork.compete)) return 0;
    if (!counted.has(node))
      counted.set(node, 0).set(
        node,
        flow.below(node).reduce((sum, each) => sum + inTask(each), 0),
      );
    return counted.get(node) ?? 0;
  }

  /** Stops at the first task that may jump or raise, since the tasks after it may not run. */
  function inList(pointer: string): number {
    const nodes = flow.list(pointer);
    const turn = nodes.findIndex(
      (node) => node.kind === "raise" || directivesOf(node).some((then) => then !== "continue"),
    );
    return (turn < 0 ? nodes : nodes.slice(0, turn + 1)).reduce((sum, node) => sum + inTask(node), 0);
  }

  return inList("/do");
}

export function runsPerDay({ schedule: { cron, every, after } = {} }: Workflow): number {
  const span = every ?? after;
  if (span !== undefined) return Math.floor(DAY_MS / addDuration(0, span));
  if (cron === undefined) return 0;
  let ticks = 0;
  const firstMs = nextTickMs(cron, "UTC", SAMPLE_FROM_MS - 1);
  const dayMs = firstMs - (firstMs % DAY_MS);
  for (let atMs = firstMs; atMs < dayMs + DAY_MS; atMs = nextTickMs(cron, "UTC", atMs)) {
    // To save time, a dense schedule that runs in every hour is sampled, and the count is scaled up to a day.
    const isSteady = /(^|\s)\*\s+\S+\s+\S+\s+\S+$/.test(cron.trim());
    if (ticks >= MAX_SAMPLED_TICKS && isSteady && atMs % 3_600_000 === 0) return (ticks * DAY_MS) / (atMs - dayMs);
    if (++ticks > 20 * MAX_SAMPLED_TICKS) break;
  }
  return ticks;
}
