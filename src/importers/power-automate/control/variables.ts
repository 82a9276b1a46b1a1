// The actions that set and change variables.

import { fromJson, isObject, type Json, type JsonObject, objectIn, own } from "../../../base/json.ts";
import { asYaml, type Jq, literal, objectOf, operation, piped } from "../../workflow/jq.ts";
import type { Shape } from "../../workflow/shape.ts";
import { type Body, Task, Untranslatable } from "../../workflow/task.ts";
import { asText, translateValue } from "../expressions/translate.ts";
import type { Place } from "../place.ts";
import { Slot } from "./slot.ts";
import { HARMLESS, type Step } from "./step.ts";
import type { Site } from "./surroundings.ts";

export type Simple = (site: Site, place: Place) => Omit<Step, "name">;

const TYPES: Record<string, { shape: Shape; empty: Json }> = {
  string: { shape: { type: "text" }, empty: "" },
  integer: { shape: { type: "integer" }, empty: 0 },
  float: { shape: { type: "number" }, empty: 0 },
  boolean: { shape: { type: "boolean" }, empty: false },
  array: { shape: { type: "list" }, empty: [] },
  object: { shape: { type: "object", fields: {}, mayBeNull: true }, empty: {} },
};

const lowerCase = (value: Json | undefined) => (typeof value === "string" ? value.toLowerCase() : "");

/** The value as a variable of the type holds it, so that the variable's shape stays true. */
function held(value: Jq, type: string): Jq {
  const given = value.constant?.value;
  const empty = literal(own(TYPES, type)?.empty ?? null);
  if (given === "" || (given === null && type !== "object")) return empty;
  if (type === "string") return asText(value);
  if (value.shape?.type === "text") {
    const isPlain = typeof given === "string" && /^(true|false|-?(0|[1-9]\d{0,14})(\.\d+)?)$/i.test(given);
    return isPlain ? literal(fromJson(given.toLowerCase())) : piped(value, "fromjson");
  }
  return type === "array" && (!value.shape || value.shape.mayBeNull) ? operation(value, "//", empty) : value;
}

const cannotFail = ({ constant, text }: Jq) => constant !== undefined || /^\$(context\.)?\w+$/.test(text);

const stepOf = ({ name }: Site, values: readonly Jq[], body: Body) => ({
  ...HARMLESS,
  canFail: !values.every(cannotFail),
  tasks: () => [new Task(name, body)],
});

const setting = (site: Site, entries: readonly (readonly [string, Jq])[]) =>
  stepOf(
    site,
    entries.map(([, value]) => value),
    { set: asYaml(objectOf(entries)), export: { as: "$context + ." } },
  );

function declare({ name, type: givenType }: JsonObject, { flow }: Site) {
  const type = lowerCase(givenType);
  const shape = own(TYPES, type)?.shape;
  if (typeof name !== "string" || shape === undefined)
    throw new Untranslatable(`A variable needs a name, and one of the types ${Object.keys(TYPES).join(", ")}.`);
  const key = flow.keys.take(name);
  flow.variables.set(name.toLowerCase(), { slot: new Slot(key, []), key, type, shape });
  return { key, type };
}

const initialize: Simple = (site, place) => {
  const { variables } = objectIn(site.action.inputs);
  if (!Array.isArray(variables) || !variables.every(isObject)) throw new Untranslatable("It has no list of variables.");
  // All are declared first, so that a value that cannot be translated does not make a todo of each reader.
  const declared = variables.map((each) => ({ ...declare(each, site), value: each.value }));
  return setting(
    site,
    declared.map(({ key, type, value }) => [key, held(translateValue(value ?? "", place), type)]),
  );
};

function variableOf({ action, flow }: Site) {
  const { name, value } = objectIn(action.inputs);
  const variable = flow.variables.get(lowerCase(name));
  if (variable === undefined)
    throw new Untranslatable(`The variable "${lowerCase(name) && name}" is not initialized before this.`);
  return { ...variable, value };
}

const set: Simple = (site, place) => {
  const { key, type, value } = variableOf(site);
  return setting(site, [[key, held(translateValue(value, place), type)]]);
};

/** `export` reads and writes the variable in one step, so parallel passes lose none of each other's changes. */
const changing =
  (types: readonly string[], field: string, change: string): Simple =>
  (site, place) => {
    const { slot, type, value: given } = variableOf(site);
    if (!types.includes(type)) throw new Untranslatable(`It does not work on a variable of the type ${type}.`);
    const translated = translateValue(given ?? (field === "by" ? 1 : null), place);
    const value = type === "array" ? translated : held(translated, type);
    const body = { set: asYaml(objectOf([[field, value]])), export: slot.storing(`(${slot.value.text} ${change})`) };
    return stepOf(site, [value], body);
  };

/** By type, in lower case. */
export const VARIABLE_ACTIONS: Record<string, Simple> = {
  initializevariable: initialize,
  setvariable: set,
  incrementvariable: changing(["integer", "float"], "by", "+ .by"),
  decrementvariable: changing(["integer", "float"], "by", "- .by"),
  appendtostringvariable: changing(["string"], "text", "+ .text"),
  appendtoarrayvariable: changing(["array"], "item", "+ [.item]"),
};
