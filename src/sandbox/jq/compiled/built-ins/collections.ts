// Functions that look into lists and objects.

import { isNumber } from "../../../../base/integers.ts";
import { isObject, type Json, type JsonObject, own } from "../../../../base/json.ts";
import { askJq, fail } from "../ask-jq.ts";
import { COST, deeper, nest, spend } from "../attempt.ts";
import { Draft, keyOf, pathOf, without } from "../draft.ts";
import { equals, sortedKeys } from "../order.ts";
import { collect, type Emit } from "../streams.ts";
import * as values from "../values.ts";
import type { ValueFunctions } from "./all.ts";

function lengthOf(input: Json): number {
  if (input === null) return 0;
  if (Array.isArray(input)) return input.length;
  if (isObject(input)) return values.keysOf(input).length;
  if (isNumber(input)) return values.computed(Math.abs(values.doubleOf(input)));
  const text = values.textOf(input);
  return values.hasSurrogates(text) ? values.charactersOf(text).length : text.length;
}

const keysInOrder = (input: Json) => collect((emit) => values.eachIn(input, (_value, key) => emit(key)));

function has(input: Json, key: Json): boolean {
  if (input === null) return false;
  if (isObject(input)) return own(input, values.textOf(key)) !== undefined;
  const position = Array.isArray(input) ? keyOf(key) : fail();
  return typeof position === "number" ? position >= 0 && position < lengthOf(input) : fail();
}

export function toEntries(input: Json): Json[] {
  nest();
  return collect((emit) => values.eachIn(input, (value, key) => emit({ key, value })));
}

export function fromEntries(input: Json): JsonObject {
  const result = {};
  values.eachIn(input, (entry) => {
    const key = ["key", "Key", "name", "Name"].map((name) => values.index(entry, name)).find(values.isTrue);
    spend(COST.field);
    values.setField(result, values.textOf(key ?? null), values.index(entry, has(entry, "value") ? "value" : "Value"));
  });
  return result;
}

function contains(a: Json, b: Json, level: number): boolean {
  const inner = deeper(level);
  if (typeof a === "string" && typeof b === "string") return values.textOf(a).includes(values.textOf(b));
  if (Array.isArray(a) && Array.isArray(b)) return b.every((part) => a.some((item) => contains(item, part, inner)));
  if (!isObject(a) || !isObject(b)) return equals(a, b, level);
  return values.keysOf(b).every((key) => has(a, key) && contains(a[key] ?? null, b[key] ?? null, inner));
}

/** To jq, true and false are of different kinds. */
const kindOf = (value: Json) => (typeof value === "boolean" ? value : values.typeOf(value));

const containsAll = (a: Json, b: Json) => (kindOf(a) === kindOf(b) ? contains(a, b, 0) : fail());

function positionsInText(text: string, part: string, emit: Emit): void {
  if (part === "" || values.hasSurrogates(text)) askJq();
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) emit(at);
}

function indices(input: Json, wanted: Json): Json {
  if (input === null) return values.index(input, wanted);
  if (typeof input === "string" && typeof wanted === "string")
    return collect((emit) => positionsInText(values.textOf(input), values.textOf(wanted), emit));
  if (Array.isArray(wanted)) return askJq();
  return values.listOf(input).flatMap((item, at) => (equals(item, wanted) ? [at] : []));
}

function flatten(input: Json, levels: number, level: number, emit: Emit): void {
  values.eachIn(input, (item) =>
    Array.isArray(item) && level !== levels ? flatten(item, levels, deeper(level), emit) : emit(item),
  );
}

function setPath(input: Json, path: Json, value: Json): Json {
  const draft = new Draft(input);
  draft.set(pathOf(path), value);
  return draft.value;
}

export const COLLECTION_FUNCTIONS: ValueFunctions = {
  "not/0": (input) => !values.isTrue(input),
  "type/0": values.typeOf,
  "length/0": lengthOf,
  "keys/0": (input) => (isObject(input) ? sortedKeys(input) : keysInOrder(input)),
  "keys_unsorted/0": keysInOrder,
  "has/1": has,
  "in/1": (key, holder) => has(holder, key),
  "contains/1": containsAll,
  "inside/1": (part, whole) => containsAll(whole, part),
  "to_entries/0": toEntries,
  "from_entries/0": fromEntries,
  "first/0": (input) => values.index(input, 0),
  "last/0": (input) => values.index(input, -1),
  "nth/1": values.index,
  "reverse/0": (input) => values.listOf(input).toReversed(),
  "indices/1": indices,
  "index/1": (input, wanted) => values.index(indices(input, wanted), 0),
  "rindex/1": (input, wanted) => values.index(indices(input, wanted), -1),
  "flatten/0": (input) => collect((emit) => flatten(input, -1, 0, emit)),
  "flatten/1": (input, levels) =>
    values.doubleOf(levels) < 0 ? fail() : collect((emit) => flatten(input, values.doubleOf(levels), 0, emit)),
  "getpath/1": (input, path) => values.valueAt(input, pathOf(path)),
  "setpath/2": setPath,
  "delpaths/1": (input, paths) => without(input, values.listOf(paths).map(pathOf)),
};
