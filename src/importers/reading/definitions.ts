// Finds the definition in each of the shapes that Power Automate and Logic Apps store one in.

import { posix } from "node:path";
import { isObject, type Json, type JsonObject, objectIn } from "../../base/json.ts";
import { field, readJson, textIn } from "./documents.ts";
import type { Bundle, Draft, Entry } from "./entry.ts";
import { environmentValues, processOf } from "./solutions.ts";

const GUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;

const hasSteps = (value: Json | undefined): value is JsonObject =>
  isObject(value) && (isObject(value.triggers) || isObject(value.actions));

/** At the top of a file it takes more to tell one from other JSON. */
const isDefinition = (value: Json | undefined): value is JsonObject =>
  isObject(value) &&
  (/workflowdefinition\.json/i.test(textIn(value.$schema) ?? "") ||
    (isObject(value.triggers) && isObject(value.actions)));

/** From `connectionReferences`, the value of `$connections`, or a connections.json, whose entries differ a little. */
export function connectorsIn(connections: Json | undefined): Record<string, string> {
  const entries = Object.entries(objectIn(connections)).flatMap(([reference, each]) => {
    const { api, id, apiId, apiName } = objectIn(each);
    const given = [field(api, "name"), field(api, "id"), id, apiId, apiName].map(textIn).find(Boolean);
    return given ? [[reference, posix.basename(given).replace(/^shared_/, "")]] : [];
  });
  return Object.fromEntries(entries);
}

/** From `{name: {value}}`, as a deployment or a parameters.json gives them. */
export function valuesIn(parameters: Json | undefined): Record<string, Json> {
  const entries = Object.entries(objectIn(parameters)).map(([name, each]) => [name, field(each, "value")]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** The gallery's templates have `${Resources.NAME}` where a translated text belongs. */
const wordsIn = (value: Json | undefined) => (/^\$\{\w+\.\w+\}$/.test(`${value}`) ? undefined : textIn(value));

/** The Dataverse API gives a flow as JSON text in `clientdata`. */
function holderIn(document: JsonObject): JsonObject {
  const stored = textIn(document.clientdata)?.startsWith("{")
    ? readJson(Buffer.from(`${document.clientdata}`))
    : document;
  const inner = objectIn(field(stored, "properties"));
  if (hasSteps(inner.definition)) return inner;
  return isDefinition(document) ? { definition: document } : document;
}

/** In Logic Apps Standard, a workflow has a folder, and the project's settings lie beside that. */
function projectOf(entry: Entry, bundle: Bundle) {
  if (posix.basename(entry.path).toLowerCase() !== "workflow.json") return {};
  const connections = field(bundle.beside(entry, "../connections.json", readJson), "managedApiConnections");
  return { connections, parameters: objectIn(bundle.beside(entry, "../parameters.json", readJson)) };
}

export function flowIn(document: JsonObject, entry: Entry, bundle: Bundle): Draft | undefined {
  const holder = holderIn(document);
  if (!hasSteps(holder.definition)) return undefined;
  const project = projectOf(entry, bundle);
  const parameters = { ...project.parameters, ...objectIn(holder.definition.parameters) };
  const { $connections, ...values } = { ...valuesIn(project.parameters), ...valuesIn(holder.parameters) };
  const process = processOf(entry, bundle);
  const ownName = textIn(document.name);
  const isFlow = "$authentication" in parameters || /^Microsoft\.(Flow|ProcessSimple)/i.test(`${document.type}`);
  return {
    kind: "flow",
    product: isFlow || process ? "power-automate" : "logic-apps",
    title:
      process?.title ?? wordsIn(holder.displayName) ?? (/^[\da-f-]{32,36}$/i.test(`${ownName}`) ? undefined : ownName),
    description: process?.description ?? wordsIn(holder.description) ?? wordsIn(holder.definition.description),
    definition: project.parameters ? { ...holder.definition, parameters } : holder.definition,
    connectors: {
      ...connectorsIn(project.connections),
      ...connectorsIn(field(parameters.$connections, "defaultValue")),
      ...connectorsIn($connections ?? field(holder.$connections, "value")),
      ...connectorsIn(holder.connectionReferences),
    },
    parameterValues: { ...values, ...environmentValues(parameters, entry, bundle) },
    aliases: [process?.id, ownName, textIn(document.workflowid), textIn(holder.workflowEntityId)]
      .concat(GUID.exec(posix.basename(entry.path))?.[0])
      .filter((each) => each !== undefined),
  };
}
