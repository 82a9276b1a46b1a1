// A workflow that starts when an item changes, and then changes an item, may start itself again and again.
import { objectIn, toJson } from "../../base/json.ts";
import { partsOf } from "../model/endpoint.ts";
import { type Filter, filtersOf } from "../model/events.ts";
import type { TaskNode } from "../program.ts";
import { isDataTest } from "../traits.ts";
import { isAboutChange, isUpdate } from "../updates.ts";
import { isSharePointType, isWatched, watchOptions } from "../watched.ts";
import { type Advice, warning } from "./advice.ts";
import type { Flow } from "./flow.ts";

const echoLoop = warning(
  "echo-loop",
  "This workflow starts on a change, and this update may be announced as another, which starts it again. Skip its own changes with a `data` test in schedule.on or an `if` here. If the update cannot come back, set document.metadata.echoLoop to `allow`.",
);

const takesEveryChange = ({ with: { type, data } }: Filter) =>
  (type === undefined || isAboutChange(toJson(type))) && !isDataTest("data", data);

/** `tracesOwn` says that a watch keeps the workflow's own `call: sharepoint` from starting it. */
function updates(node: TaskNode, tracesOwn: boolean): boolean {
  if (node.kind === "built-in")
    return !tracesOwn && isSharePointType(node.task.call) && /^update/.test(String(node.task.with.operation));
  if (node.kind === "openapi") return /update|patch|modify|edit/i.test(node.task.with.operationId);
  if (node.kind !== "http") return false;
  const { method, endpoint, headers } = node.task.with;
  const { uri } = partsOf(endpoint);
  const request = { method, path: uri, headers: objectIn(headers) };
  return isUpdate(request, { isAboutChange: true, namesItem: /\$workflow\.subject|[.{]subject\b|[.{]id\b/.test(uri) });
}

/** The first update that runs whatever the event says. After an `if` or a `switch`, the author may have a guard. */
function firstSureUpdate(
  flow: Flow,
  nodes: readonly TaskNode[],
  tracesOwn: boolean,
  seen = new Set<TaskNode>(),
): TaskNode | undefined {
  for (const node of nodes) {
    if (node.kind === "switch" || (node.task.if !== undefined && node.task.then !== undefined)) break;
    if (node.task.if !== undefined || seen.has(node)) continue;
    seen.add(node);
    const below = node.kind === "try" ? flow.list(`${node.pointer}/try`) : flow.below(node);
    const found = updates(node, tracesOwn) ? node : firstSureUpdate(flow, below, tracesOwn, seen);
    if (found) return found;
  }
  return undefined;
}

export function onEchoes(flow: Flow): Advice[] {
  const { schedule: { on } = {}, document } = flow.program.workflow;
  if (on === undefined || document.metadata?.echoLoop === "allow") return [];
  const startsOnChanges = "all" in on ? on.all.every(takesEveryChange) : filtersOf(on).some(takesEveryChange);
  const { ownChanges } = watchOptions.safeParse(document.metadata?.watch).data ?? {};
  const tracesOwn = !ownChanges && filtersOf(on).every(isWatched);
  const update = startsOnChanges ? firstSureUpdate(flow, flow.list("/do"), tracesOwn) : undefined;
  return update ? [echoLoop(update.pointer)] : [];
}
