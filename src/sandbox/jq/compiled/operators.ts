// jq's arithmetic and comparisons. A result shares all that it can with its operands, which are never changed.

import { isObject, type Json, type JsonObject, own } from "../../../base/json.ts";
import type { Operator } from "../syntax/tree.ts";
import { askJq, fail } from "./ask-jq.ts";
import { COST, deeper, paidFor, spend } from "./attempt.ts";
import { compare, equals } from "./order.ts";
import { charactersOf, computed, doubleOf, keysOf, setField, textOf, typeOf } from "./values.ts";

export function copyOf(object: JsonObject): JsonObject {
  spend(Object.keys(object).length * COST.field);
  return { ...object };
}

/** Changes `target`, which nothing else may hold. */
export function addFields(target: JsonObject, source: JsonObject): JsonObject {
  for (const key of keysOf(source)) setField(target, key, source[key] ?? null);
  return target;
}

function numeric(a: Json, b: Json, operate: (a: number, b: number) => number): number {
  return typeOf(a) === "number" && typeOf(b) === "number" ? computed(operate(doubleOf(a), doubleOf(b))) : fail();
}

export function add(a: Json, b: Json): Json {
  if (a === null || b === null) return a ?? b;
  // V8 joins texts without copying them, so a text that grows at its end pays only for what is added.
  if (typeof a === "string" && typeof b === "string") return a + paidFor(b);
  if (Array.isArray(a) && Array.isArray(b)) return paidFor(a).concat(paidFor(b));
  return isObject(a) && isObject(b) ? addFields(copyOf(a), b) : numeric(a, b, (x, y) => x + y);
}

function subtract(a: Json, b: Json): Json {
  if (!Array.isArray(a) || !Array.isArray(b)) return numeric(a, b, (x, y) => x - y);
  return paidFor(a).filter((item) => !b.some((other) => equals(item, other)));
}

function merged(a: JsonObject, b: JsonObject, level: number): JsonObject {
  const result = copyOf(a);
  for (const key of keysOf(b)) {
    const [old, value = null] = [own(a, key), b[key]];
    setField(result, key, isObject(old) && isObject(value) ? merged(old, value, deeper(level)) : value);
  }
  return result;
}

function repeated(text: string, count: Json): string {
  if (typeof count !== "number" || !Number.isInteger(count) || count < 0) return askJq();
  spend(text.length * count * COST.character);
  return textOf(text).repeat(count);
}

function multiply(a: Json, b: Json): Json {
  if (typeof a === "string") return repeated(a, b);
  if (typeof b === "string") return repeated(b, a);
  return isObject(a) && isObject(b) ? merged(a, b, 0) : numeric(a, b, (x, y) => x * y);
}

export function split(input: Json, separator: Json): string[] {
  const [text, between] = [textOf(input), textOf(separator)];
  if (text === "" || between === "") return charactersOf(text);
  const parts = text.split(between);
  spend(parts.length);
  return parts;
}

const wholeOf = (value: number) => computed(Math.trunc(value) + 0);

export const OPERATORS: Record<Operator, (a: Json, b: Json) => Json> = {
  "+": add,
  "-": subtract,
  "*": multiply,
  "/": (a, b) => (typeof a === "string" ? split(a, b) : numeric(a, b, (x, y) => (y === 0 ? fail() : x / y))),
  "%": (a, b) => numeric(a, b, (x, y) => (wholeOf(y) === 0 ? fail() : (wholeOf(x) % wholeOf(y)) + 0)),
  "==": (a, b) => equals(a, b),
  "!=": (a, b) => !equals(a, b),
  "<": (a, b) => compare(a, b) < 0,
  ">": (a, b) => compare(a, b) > 0,
  "<=": (a, b) => compare(a, b) <= 0,
  ">=": (a, b) => compare(a, b) >= 0,
};
