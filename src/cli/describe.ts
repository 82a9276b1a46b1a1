// Instances and their histories in words.
import { setTimeout as sleep } from "node:timers/promises";
import { textOrJson, toJson } from "../base/json.ts";
import type { HistoryEntry, Instance, ScopeClient } from "../client/index.ts";

const POLL_MS = 250;
const OUTPUT_CHARACTERS = 1000;

export const isAtRest = ({ status, endedAt }: Instance) => status === "suspended" || endedAt !== null;

export function describeWaits({ waitingFor }: Instance): string[] {
  return waitingFor.map(
    ({ task, type, throttle, until, request, events, instance, suspended }) =>
      `${task} waits for: ${[type, throttle, until, request, instance, events?.map((each) => each.type)].filter(Boolean).join(" ")}` +
      (suspended ? `\n  ${suspended.instance} is suspended (${suspended.reason}): ${suspended.message}` : ""),
  );
}

function describeRelations({ id, labels, parent, children, hasMoreChildren }: Instance): string[] {
  const pairs = Object.entries(labels).map(([name, value]) => `${name}:${toJson(value)}`);
  return [
    ...(pairs.length > 0 ? [`Labels: ${pairs.join(" ")}`] : []),
    ...(parent ? [`Parent: ${parent}`] : []),
    ...children.map((child) => `Child: ${child.id} (${child.workflow.name}) is ${child.status}.`),
    ...(hasMoreChildren ? [`It has more children. See: weir instances --parent ${id}`] : []),
  ];
}

export function describeInstance(instance: Instance): string {
  const { id, workflow, status, suspension, error, usage } = instance;
  const suspendedFirst = instance.waitingFor.toSorted((a, b) => Number(!a.suspended) - Number(!b.suspended));
  return [
    `${id} (${workflow.name} ${workflow.version}) is ${status}. It used ${usage.requests} request${usage.requests === 1 ? "" : "s"} and ${usage.cpuMs} ms of CPU.`,
    instance.cancelling && "It is being cancelled, and ends once its `finally` lists have run.",
    suspension && `${suspension.reason}: ${suspension.message}`,
    error &&
      `${error.title ?? error.type} (${error.status})${error.instance ? ` at ${error.instance}` : ""}: ${error.detail ?? error.type}`,
    ...(error?.callers ?? []).map((caller) => `  called from ${caller}`),
    ...describeWaits({ ...instance, waitingFor: suspendedFirst }).slice(0, 10),
    ...describeRelations(instance),
  ]
    .filter(Boolean)
    .join("\n");
}

export function describeOutput({ output }: Instance): string[] {
  if (output === null || output === undefined) return [];
  const text = toJson(output);
  return [text.length > OUTPUT_CHARACTERS ? "Its output is long. Add --json to see it." : `Output: ${text}`];
}

const TOLD = [
  "task",
  "instance",
  "event",
  "request",
  "status",
  "failure",
  "by",
  "outcome",
  "level",
  "labels",
  "label",
  "message",
] as const;

export function describeEntry(entry: HistoryEntry): string {
  const { at, type, error } = entry;
  const told = [...TOLD.map((name) => entry[name]), (error as Instance["error"])?.detail].filter(
    (part) => part !== undefined,
  );
  return [at, type.padEnd(18), ...told.map(textOrJson)].join("  ").trimEnd();
}

/** Shows each entry as it comes, until the instance is finished or suspended, or at once caught up. */
export async function followHistory(
  scope: ScopeClient,
  id: string,
  show: (entry: HistoryEntry) => void,
  isDone = isAtRest,
  filter: { task?: string; type?: string; pass?: string } = {},
): Promise<Instance> {
  for (let after = 0; ; await sleep(POLL_MS)) {
    const instance = await scope.request("GET /instances/{id}", { id });
    for await (const entry of scope.list("GET /instances/{id}/history", {
      id,
      query: { ...filter, after, limit: 1000 },
    })) {
      show(entry);
      after = entry.sequence;
    }
    // With a filter, the last entry that was shown can be far from the last that was read.
    after = Math.max(after, instance.historyLength);
    if (isDone(instance)) return instance;
  }
}
