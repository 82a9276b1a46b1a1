// An instance's state as the API shows it. Only named values of a frame are shown, so its tokens and tickets never are.
import { z } from "zod";
import { isObject, type Json, type JsonObject, own, toJson } from "../../base/json.ts";
import { Refusal } from "../../base/refusal.ts";
import { workflowError } from "../../engine/exchange.ts";
import type { Frame } from "../../engine/machine.ts";
import { hasResult } from "../../engine/mending.ts";
import { anyJson } from "../../http/input.ts";
import { maskError, maskFor } from "../../kernel/instance/masking.ts";
import { type Instance, isFinal } from "../../kernel/instance/record.ts";
import { CONTEXT } from "../../kernel/instance/stored-frames.ts";
import type { Kernel } from "../../kernel/kernel.ts";
import type { TaskNode } from "../../language/program.ts";
import { MIB } from "../../language/sizes.ts";
import type { ScopeId } from "../../storage/store.ts";
import { type OpenTask, OpenTasks } from "./open-tasks.ts";

/** A thousand passes can share one large input, which the answer would repeat for each. */
const MAX_PAGE_CHARACTERS = 8 * MIB;

const taskState = z.object({
  name: z.string(),
  pointer: z.string(),
  status: z.enum(["failed", "open"]),
  input: anyJson.describe("Before `input.from`. This is what `retry` replaces."),
  transformedInput: anyJson.optional().describe("What `input.from` made of it."),
  result: anyJson.optional().describe("Before `output.as`, if the task has done its work."),
  error: workflowError.optional(),
  item: anyJson.optional().describe("Of the innermost loop pass that it is in."),
  index: z.int().optional(),
  variables: z.record(z.string(), anyJson).describe("Those of each loop, `catch` and `finally` around it."),
});
type TaskState = z.infer<typeof taskState>;

export const stateView = z
  .object({
    context: anyJson,
    tasks: z.array(taskState).describe("The failed task, then the innermost open tasks, then those around them."),
    nextOffset: z.int().optional().describe("There are more tasks. Ask for them with this `offset`."),
  })
  .meta({ id: "InstanceState" });

/** The name of the item, if this list is the body of the task's loop. */
function itemNameIn(list: Frame, node: TaskNode | undefined): string | undefined {
  if (node?.kind === "for" && list.pointer === `${node.pointer}/do`) return node.task.for.each ?? "item";
  const isEach = node?.kind === "listen" && list.pointer === `${node.pointer}/foreach/do`;
  return isEach ? (node.task.foreach?.item ?? "item") : undefined;
}

/** An error's response can hold a cookie, which no secret names. */
function withoutCookies(list: Frame, value: Json): Json {
  const hide = (error: JsonObject) => maskError(maskFor({ hidden: [] }), error);
  if (!isObject(value)) return value;
  if (list.isFinally) return isObject(value.error) ? { ...value, error: hide(value.error) } : value;
  return list.pointer.endsWith("/catch/do") ? hide(value) : value;
}

type Show = (value: Json) => Json;

async function variablesOf(open: OpenTasks, { frame }: OpenTask, show: Show) {
  const variables = new Map<string, Json>();
  const lineage = [...open.frames.lineage(frame.id)];
  let pass: Pick<TaskState, "item" | "index"> | undefined;
  for (const [level, list] of lineage.entries()) {
    const declared: [string, Json][] = [];
    for (const key of Object.keys(list.data).filter((each) => each.startsWith("$")))
      declared.push([key.slice(1), show(withoutCookies(list, (await open.read({ frame: list.id, key })) ?? null))]);
    for (const [name, value] of declared) if (!variables.has(name)) variables.set(name, value);
    const itemName = itemNameIn(list, open.program.tasks.get(lineage[level + 1]?.pointer ?? ""));
    if (itemName !== undefined) pass ??= { item: own(Object.fromEntries(declared), itemName), index: list.slot };
  }
  return { ...pass, variables: Object.fromEntries(variables) };
}

async function describeTask(open: OpenTasks, task: OpenTask, show: Show): Promise<Omit<TaskState, "status">> {
  const { name, pointer, frame, unfinished } = task;
  const shownAt = async (key: string) => {
    const value = unfinished ? undefined : await open.read({ frame: frame.id, key });
    return value === undefined ? undefined : show(value);
  };
  const { input } = open.program.tasks.get(pointer)?.task ?? open.program.workflow;
  return {
    name,
    pointer,
    input: show(await open.inputOf(task)),
    transformedInput: input?.from === undefined ? undefined : await shownAt("input"),
    result: hasResult(frame) ? await shownAt("result") : undefined,
    ...(await variablesOf(open, task, show)),
  };
}

function requireState({ status, isStandIn }: Instance): void {
  if (isStandIn) throw new Refusal("wrong-state", "The instance's stored state cannot be read.");
  if (isFinal({ status }) && status !== "faulted")
    throw new Refusal("wrong-state", `The instance is ${status}, and only a live or faulted instance has a state.`);
}

export async function showState(
  { instances, programs }: Pick<Kernel, "instances" | "programs">,
  scope: ScopeId,
  instance: Instance,
  offset: number,
): Promise<z.infer<typeof stateView>> {
  requireState(instance);
  if (instance.machine === undefined) return { context: {}, tasks: [] };
  const open = new OpenTasks(instances, instance, await programs.get(scope, instance.workflow.definition));
  // Each value has a mask of its own, so it looks the same when it is sent back alone.
  const show: Show = (value) => maskFor(instance)(value);
  const failed = instance.status === "faulted" ? await open.failed() : undefined;
  const others = open.all().filter(({ frame }) => frame !== failed?.frame || failed.unfinished);
  const all = failed ? [failed, ...others] : others;
  const error = instance.error && maskError(maskFor(instance), instance.error);

  const tasks: TaskState[] = [];
  let characters = 0;
  for (const task of all.slice(offset)) {
    if (characters > MAX_PAGE_CHARACTERS) break;
    const { name, pointer, ...values } = await describeTask(open, task, show);
    tasks.push({ name, pointer, ...(task === failed ? { status: "failed", error } : { status: "open" }), ...values });
    characters += toJson(values).length;
  }
  const nextOffset = offset + tasks.length < all.length ? offset + tasks.length : undefined;
  return { context: show((await open.read(CONTEXT)) ?? null), tasks, nextOffset };
}
