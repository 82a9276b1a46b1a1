// Finds the parts of the editor schema that apply at a place in a half-written definition.
import { validate } from "@cfworker/json-schema";
import { isObject, type Json, objectIn, own } from "../../../../base/json.ts";
import type { Level } from "../../code/yaml-tree.ts";
import { childOf } from "../document/paths.ts";

export interface Schema {
  $ref?: string;
  definitions?: Record<string, Schema>;
  description?: string;
  type?: string;
  const?: Json;
  enum?: Json[];
  required?: string[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  if?: object;
  then?: Schema;
  else?: Schema;
}

/** Whether a field such as `operation` has chosen another alternative. */
const isRuledOut = ({ properties = {} }: Schema, value: Json | undefined) =>
  Object.entries(properties).some(([key, part]) => {
    const given = childOf(value, key);
    return "const" in part && given != null && given !== String(part.const);
  });

/** The schema, and all those that it refers to or chooses for this value. */
export function unfolded(root: Schema, schema: Schema | undefined, value?: Json): Schema[] {
  if (schema === undefined) return [];
  const passes = schema.if && validate(objectIn(value), schema.if, "7", {}).valid;
  const inner = [
    schema.$ref ? own(root.definitions, schema.$ref.replace("#/definitions/", "")) : undefined,
    ...(schema.allOf ?? []),
    ...(schema.anyOf ?? schema.oneOf ?? []).filter((each) => !isRuledOut(each, value)),
    passes ? schema.then : schema.else,
  ];
  return [schema, ...inner.flatMap((each) => unfolded(root, each, value))];
}

function partOf({ items, properties, additionalProperties }: Schema, key: string | number): Schema | undefined {
  if (typeof key === "number") return items;
  return own(properties, key) ?? (typeof additionalProperties === "object" ? additionalProperties : undefined);
}

/** The schemas of each level's holder, and last those of the place itself. What is being typed rules nothing out. */
export function schemasAlong(root: Schema, levels: readonly Level[]): Schema[][] {
  const along: Schema[][] = [];
  let parts: (Schema | undefined)[] = [root];
  for (const [depth, { holder, key }] of levels.entries()) {
    const value = depth === levels.length - 1 && isObject(holder) ? { ...holder, [key]: null } : holder;
    const schemas = parts.flatMap((part) => unfolded(root, part, value));
    along.push(schemas);
    parts = schemas.map((schema) => partOf(schema, key));
  }
  return [...along, parts.flatMap((part) => unfolded(root, part))];
}
