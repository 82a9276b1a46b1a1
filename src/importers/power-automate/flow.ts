// Translates one Power Automate or Logic Apps definition.

import { objectIn } from "../../base/json.ts";
import { MAX_TASKS } from "../../language/sizes.ts";
import type { FlowSource } from "../sources/source.ts";
import { Findings } from "../workflow/findings.ts";
import { literal, objectOf, term } from "../workflow/jq.ts";
import type { Body, Task } from "../workflow/task.ts";
import type { ImportedWorkflow } from "../workflow/workflow.ts";
import { translateBlock } from "./control/block.ts";
import { namesIn } from "./control/container.ts";
import { limitDepth } from "./control/depth.ts";
import { attempt, leftToDo, translateEntry } from "./control/entry.ts";
import { RESPONSE } from "./control/leaf.ts";
import { Names } from "./control/names.ts";
import { placeAt } from "./control/references.ts";
import { everyTask } from "./control/step.ts";
import type { Flow, Surroundings } from "./control/surroundings.ts";
import { translateValue } from "./expressions/translate.ts";
import { translateTrigger } from "./triggers/index.ts";
import type { TranslatedTrigger } from "./triggers/trigger.ts";

/** Twice what Microsoft allows. */
const MAX_ACTIONS = 1000;
/** Leaves room for the trigger's tasks, and for functions. */
const MOST_TASKS = MAX_TASKS - 100;

function triggerOf(around: Surroundings): TranslatedTrigger {
  const { flow } = around;
  const [[name, given] = ["trigger", { type: "Request" }], ...others] = Object.entries(
    objectIn(flow.source.definition.triggers),
  );
  for (const [other] of others)
    flow.findings.todo.push({
      action: other,
      reason: "A workflow has one trigger. Make another workflow for this one.",
    });
  const trigger = attempt(() => translateTrigger(objectIn(given), placeAt(name, around)));
  return typeof trigger === "string"
    ? { outputs: flow.triggerOutputs, tasks: [leftToDo(name, trigger, given, flow)] }
    : trigger;
}

/** The body of the Response that ran. A flow with no Response gives its definition's `outputs`, if it has any. */
function outputOf(around: Surroundings): string {
  const { source, findings, hasResponse } = around.flow;
  const outputs = Object.entries(objectIn(source.definition.outputs));
  if (hasResponse && outputs.length > 0)
    findings.differs(
      "outputs",
      "The workflow's output is the Response's body, so the definition's outputs are left out.",
    );
  if (hasResponse) return `$context.${RESPONSE}`;
  const values = outputs.map(([name, each]) => {
    const value = attempt(() => translateValue(objectIn(each).value, placeAt(name, around)));
    if (typeof value === "string") findings.todo.push({ action: name, reason: value });
    return [name, typeof value === "string" ? literal(null) : value] as const;
  });
  return values.length > 0 ? objectOf(values).text : "null";
}

function tooLarge(flow: Flow): Task[] {
  flow.findings.translated = 0;
  flow.use = { retries: {}, functions: {} };
  const reason = "The flow is too large for one workflow. Move parts of it into child flows.";
  return [leftToDo(flow.taskNames.take("actions"), reason, { actions: flow.findings.actions }, flow)];
}

export function importFlow(source: FlowSource): ImportedWorkflow {
  const findings = new Findings();
  const actionNames = namesIn(source.definition);
  findings.actions = actionNames.length;
  const flow: Flow = {
    source,
    findings,
    triggerOutputs: term("$workflow.input"),
    taskNames: new Names(["continue", "exit", "end"]),
    keys: new Names([RESPONSE, "trigger"]),
    identifiers: new Names(["ENV"]),
    taskOf: new Map(),
    actions: new Map(),
    variables: new Map(),
    use: { retries: {}, functions: {} },
    hasResponse: false,
  };
  // The actions are named first, so that any name that is made up later gives way to them.
  for (const each of new Set(actionNames)) flow.taskOf.set(each, flow.taskNames.take(each));
  const around: Surroundings = { flow, loops: [], succeeded: new Set(), isHandled: false };

  const { outputs, tasks: opening = [], fields, metadata, sample, runsPerDay } = triggerOf(around);
  flow.triggerOutputs = outputs;
  for (const task of opening) task.name = flow.taskNames.take(task.name);
  const block =
    findings.actions > MAX_ACTIONS ? undefined : translateBlock(source.definition.actions, around, translateEntry);
  const output = { as: outputOf(around) };
  const written = block?.tasks();
  const fits = written && everyTask(written).length < MOST_TASKS && limitDepth(written, flow.use.functions);
  const tasks = fits ? written : tooLarge(flow);

  const use: Body = { ...(fields?.use as Body | undefined) };
  for (const [kind, parts] of Object.entries(flow.use))
    if (Object.keys(parts).length > 0) use[kind] = { ...(use[kind] as Body | undefined), ...parts };
  return {
    name: source.name,
    title: source.title,
    summary: source.description,
    metadata,
    fields: { ...fields, output, use: Object.keys(use).length > 0 ? use : undefined },
    tasks: [...opening, ...tasks],
    findings,
    sample,
    runsPerDay,
  };
}
