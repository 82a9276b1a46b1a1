// jq's equality, and its order of all values.

import { asPrinted, isNumber } from "../../../base/integers.ts";
import { isObject, type Json, type JsonObject, own } from "../../../base/json.ts";
import { COST, checkComparable, deeper, paidFor, spend } from "./attempt.ts";
import { hasSurrogates, keysOf, textOf, typeOf } from "./values.ts";

const TYPES = ["null", "boolean", "number", "string", "array", "object"];

export function equals(a: Json, b: Json, level = 0): boolean {
  const inner = deeper(level);
  if (isNumber(a) && isNumber(b)) return asPrinted(a) === asPrinted(b);
  if (Array.isArray(a) && Array.isArray(b)) {
    checkComparable(a, b);
    return a.length === b.length && a.every((item, at) => equals(item, b[at] ?? null, inner));
  }
  if (typeof a === "string" && typeof b === "string") return a.length === b.length && paidFor(a) === b;
  if (!isObject(a) || !isObject(b)) return a === b;
  const keys = keysOf(a);
  const isShared = (key: string) => own(b, key) !== undefined && equals(a[key] ?? null, b[key] ?? null, inner);
  return keys.length === keysOf(b).length && keys.every(isShared);
}

/** jq orders text by code point, as UTF-8 does. That differs from UTF-16's order only at surrogates. */
function compareTexts(a: string, b: string): number {
  spend(1 + (a.length + b.length) * COST.character);
  if (hasSurrogates(a) || hasSurrogates(b)) return Buffer.compare(Buffer.from(textOf(a)), Buffer.from(textOf(b)));
  return a < b ? -1 : a > b ? 1 : 0;
}

export const sortedKeys = (object: JsonObject) => keysOf(object).sort(compareTexts);

function compareLists(a: Json[], b: Json[], level: number): number {
  checkComparable(a, b);
  for (let at = 0; at < a.length && at < b.length; at++) {
    const order = compare(a[at] ?? null, b[at] ?? null, level);
    if (order !== 0) return order;
  }
  return a.length - b.length;
}

/** Below zero if `a` comes first, and above if `b` does. */
export function compare(a: Json, b: Json, level = 0): number {
  const inner = deeper(level);
  if (isNumber(a) && isNumber(b)) return Number(asPrinted(a) > asPrinted(b)) - Number(asPrinted(a) < asPrinted(b));
  if (typeof a === "string" && typeof b === "string") return compareTexts(a, b);
  if (Array.isArray(a) && Array.isArray(b)) return compareLists(a, b, inner);
  if (!isObject(a) || !isObject(b)) return TYPES.indexOf(typeOf(a)) - TYPES.indexOf(typeOf(b)) || Number(a) - Number(b);
  const keys = sortedKeys(a);
  const valuesOf = (object: JsonObject) => keys.map((key) => object[key] ?? null);
  return compareLists(keys, sortedKeys(b), inner) || compareLists(valuesOf(a), valuesOf(b), inner);
}
