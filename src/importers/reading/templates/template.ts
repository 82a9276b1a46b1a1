// Finds the workflows in an ARM template.

import { posix } from "node:path";
import { isObject, type Json, type JsonObject, objectIn } from "../../../base/json.ts";
import { connectorsIn, valuesIn } from "../definitions.ts";
import { field, readJson, textIn } from "../documents.ts";
import type { Bundle, Draft, Entry } from "../entry.ts";
import { Unreadable } from "../limits.ts";
import { Evaluator } from "./evaluate.ts";
import { mapTexts } from "./holes.ts";

/** Each workflow, with the template whose parameters and variables it reads. */
function workflowsIn(holder: Json | undefined, template: JsonObject): [JsonObject, JsonObject][] {
  const resources = field(holder, "resources");
  return (Array.isArray(resources) ? resources : Object.values(objectIn(resources)))
    .filter(isObject)
    .flatMap((resource) => {
      const properties = objectIn(resource.properties);
      if (/^Microsoft\.Logic\/workflows$/i.test(`${resource.type}`))
        return properties.definition ? [[resource, template]] : [];
      const inner = objectIn(properties.template);
      const hasOwnScope = /inner/i.test(`${field(properties.expressionEvaluationOptions, "scope")}`);
      return [...workflowsIn(resource, template), ...workflowsIn(inner, hasOwnScope ? inner : template)];
    });
}

/** The flow's own parameters, whose values the template may take from its own. */
function settledParameters(declared: JsonObject, values: JsonObject, { holes }: Evaluator): JsonObject {
  const entries = Object.entries(declared).map(([name, each]) => {
    const rest = Object.fromEntries(Object.entries(objectIn(each)).filter(([key]) => !/^defaultValue$/i.test(key)));
    const value = field(values, name) ?? field(each, "defaultValue") ?? null;
    const open = holes.within(value);
    const isKnown = value !== null && open.every((hole) => hole.value !== undefined);
    const isSecure = open.some((hole) => hole.isSecure);
    const type: JsonObject = isSecure ? { type: /object/i.test(`${rest.type}`) ? "SecureObject" : "SecureString" } : {};
    return [name, { ...rest, ...type, ...(isKnown ? { defaultValue: holes.filled(value) } : {}) }];
  });
  return Object.fromEntries(entries);
}

/** Marks become expressions, except in a key and in a child workflow's id, which must be known now. */
function finished(value: Json, evaluator: Evaluator, key = ""): Json {
  const { holes } = evaluator;
  if (Array.isArray(value)) return value.map((each) => finished(each, evaluator));
  if (!isObject(value)) return mapTexts(value, (text) => holes.asFlowText(text));
  if (key === "workflow" && "id" in value) return holes.filled(value);
  const entries = Object.entries(value).map(([name, each]) => [
    `${holes.filled(evaluator.value(name))}`,
    finished(each, evaluator, name),
  ]);
  return Object.fromEntries(entries);
}

function flowOf(resource: JsonObject, template: JsonObject, given: JsonObject): Draft {
  const properties = objectIn(resource.properties);
  const evaluator = new Evaluator(template, given, objectIn(field(properties.definition, "parameters")));
  const { holes } = evaluator;
  const whole = evaluator.value(properties.definition ?? null);
  if (!isObject(whole))
    throw new Unreadable("The template does not hold its workflow's definition. Export the logic app itself.");
  const { parameters: declared, ...rest } = whole;
  const { $connections, ...values } = valuesIn(evaluator.value(properties.parameters ?? null));
  const definition = objectIn(finished(rest, evaluator));
  const name = `${holes.filled(evaluator.value(resource.name ?? ""))}`;
  const parameters = {
    ...settledParameters(objectIn(declared), values, evaluator),
    ...Object.fromEntries(evaluator.parameters),
  };
  return {
    kind: "flow",
    product: "$authentication" in parameters ? "power-automate" : "logic-apps",
    // Without a value, the name is that of a parameter, such as `workflows_Orders_name` or just `logicAppName`.
    title: textIn(name.replace(/^workflows_(.+)_name$/, "$1").replace(/(logic_?app|workflow|playbook)s?_?name$/i, "")),
    description: textIn(field(template.metadata, "description")),
    definition: { ...definition, parameters },
    connectors: connectorsIn(
      holes.filled($connections ?? field(field(declared, "$connections"), "defaultValue") ?? null),
    ),
    parameterValues: {},
    aliases: [name],
  };
}

export function flowsInTemplate(template: JsonObject, entry: Entry, bundle: Bundle): Draft[] {
  const workflows = workflowsIn(template, template);
  if (workflows.length === 0) return [];
  const { name } = posix.parse(entry.path);
  const file = bundle.beside(entry, name === "template" ? "parameters.json" : `${name}.parameters.json`, readJson);
  const given = valuesIn(field(file, "parameters"));
  return workflows.map(([resource, scope]) => flowOf(resource, scope, scope === template ? given : {}));
}
