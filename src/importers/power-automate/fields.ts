import { isObject, type Json, type JsonObject, objectIn } from "../../base/json.ts";
import { keyIn } from "./names.ts";

export const listIn = (value: Json | undefined): Json[] =>
  Array.isArray(value) ? value : value == null ? [] : [value];

/** A field of a definition, in any case. Undefined if it is left out, null or empty, as the designer leaves it. */
export function fieldOf(holder: Json | undefined, ...path: string[]): Json | undefined {
  let value = holder;
  for (const name of path) {
    const key = keyIn(objectIn(value), name);
    value = key === undefined ? undefined : objectIn(value)[key];
  }
  return value === null || value === "" ? undefined : value;
}

/** The triggers and all actions, nested ones included. */
export function* stepsIn(holder: JsonObject): Generator<[string, JsonObject]> {
  for (const [name, step] of Object.entries({ ...objectIn(holder.triggers), ...objectIn(holder.actions) })) {
    if (!isObject(step)) continue;
    yield [name, step];
    for (const inner of [step, step.else, step.default, ...Object.values(objectIn(step.cases))])
      yield* stepsIn(objectIn(inner));
  }
}
