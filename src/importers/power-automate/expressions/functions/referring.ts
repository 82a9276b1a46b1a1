// The functions that read the trigger, other actions, variables and parameters.

import { objectIn } from "../../../../base/json.ts";
import { type Jq, listOf, literal, member, objectOf, operation, piped, term } from "../../../workflow/jq.ts";
import { TEXT } from "../../../workflow/shape.ts";
import { Untranslatable } from "../../../workflow/task.ts";
import { settingName } from "../../names.ts";
import type { Place } from "../../place.ts";
import { access } from "../access.ts";
import type { FlowFunction, FlowFunctions } from "./function.ts";

const RUN_ID = term("$workflow.id", TEXT);

function nameIn({ constant }: Jq): string {
  if (typeof constant?.value === "string") return constant.value;
  throw new Untranslatable("An action or a variable is named by an expression.");
}

const record = (fields: Record<string, Jq>) => objectOf(Object.entries(fields));
const bodyOf = (name: Jq, { references }: Place) => references.body(nameIn(name), (outputs) => member(outputs, "body"));
const triggerBody = ({ references }: Place) => member(references.triggerOutputs(), "body");

function trigger(place: Place): Jq {
  const startTime = term("$workflow.startedAt.iso8601", TEXT);
  return record({
    name: literal(Object.keys(objectIn(place.source.definition.triggers))[0] ?? "manual"),
    outputs: place.references.triggerOutputs(),
    startTime,
    endTime: startTime,
    scheduledTime: startTime,
    trackingId: RUN_ID,
    clientTrackingId: RUN_ID,
    originHistoryName: RUN_ID,
    code: literal("OK"),
    status: literal("Succeeded"),
  });
}

function workflow({ name: action, source: { name, title }, findings }: Place): Jq {
  findings.differs(
    action,
    "workflow() gives Weir's names and ids, so a link to the run that is built from them is dead.",
  );
  const environmentName = term("$runtime.metadata.scope", TEXT);
  return record({
    id: literal(`/workflows/${name}`),
    name: literal(name),
    type: literal("Microsoft.Logic/workflows"),
    location: literal("weir"),
    tags: record({ flowDisplayName: literal(title ?? name), logicAppName: literal(name), environmentName }),
    run: record({
      id: term(`"/workflows/${name}/runs/\\($workflow.id)"`, TEXT),
      name: RUN_ID,
      type: literal("Microsoft.Logic/workflows/runs"),
    }),
  });
}

/** Weir reads a form into its fields, and a name that comes more than once into a list. */
const formValues = (form: Jq, key: Jq, place: Place) =>
  piped(operation(access(form, key, true, place), "//", listOf([])), "to_list", { type: "list" });

const outputs: FlowFunction = { takes: [1, 1], write: ([name], { references }) => references.outputs(nameIn(name)) };
const body: FlowFunction = { takes: [1, 1], write: ([name], place) => bodyOf(name, place) };

export const REFERRING: FlowFunctions = {
  outputs,
  actionOutputs: outputs,
  body,
  actionBody: body,
  action: { takes: [0, 0], write: (_none, { name, references }) => references.action(name) },
  actions: { takes: [1, 1], write: ([name], { references }) => references.action(nameIn(name)) },
  result: { takes: [1, 1], write: ([name], { references }) => references.results(nameIn(name)) },
  variables: { takes: [1, 1], write: ([name], { references }) => references.variable(nameIn(name)) },
  parameters: { takes: [1, 1], write: ([name], { references }) => references.parameter(nameIn(name)) },
  item: { takes: [0, 0], write: (_none, { references }) => references.item() },
  items: { takes: [1, 1], write: ([name], { references }) => references.item(nameIn(name)) },
  iterationIndexes: { takes: [1, 1], write: ([name], { references }) => references.index(nameIn(name)) },
  trigger: { takes: [0, 0], write: (_none, place) => trigger(place) },
  triggerOutputs: { takes: [0, 0], write: (_none, { references }) => references.triggerOutputs() },
  triggerBody: { takes: [0, 0], write: (_none, place) => triggerBody(place) },
  workflow: { takes: [0, 0], write: (_none, place) => workflow(place) },
  formDataValue: { takes: [2, 2], write: ([name, key], place) => access(bodyOf(name, place), key, true, place) },
  formDataMultiValues: { takes: [2, 2], write: ([name, key], place) => formValues(bodyOf(name, place), key, place) },
  triggerFormDataValue: { takes: [1, 1], write: ([key], place) => access(triggerBody(place), key, true, place) },
  triggerFormDataMultiValues: { takes: [1, 1], write: ([key], place) => formValues(triggerBody(place), key, place) },
  appsetting: {
    takes: [1, 1],
    write: ([name], { findings }) =>
      findings.variable(settingName(nameIn(name)), { about: `The app setting ${name.text}.` }, TEXT),
  },
  listCallbackUrl: {
    takes: [0, 0],
    write: (_none, { callbackUrl, source, findings }) =>
      callbackUrl ??
      findings.variable(settingName(`${source.name} url`), { about: `The address that starts ${source.name}.` }, TEXT),
  },
};
