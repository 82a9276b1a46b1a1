// Reads values as jq does: their types, fields, items and slices.

import { isLarge, isNumber } from "../../../base/integers.ts";
import { isObject, type Json, type JsonObject, own } from "../../../base/json.ts";
import type { Key } from "../syntax/tree.ts";
import { askJq, fail } from "./ask-jq.ts";
import { noteOddSpelling, noteSlice, paidFor, spend } from "./attempt.ts";

const SURROGATE = /[\ud800-\udfff]/;

export const isTrue = (value: Json) => value !== false && value !== null;

export function typeOf(value: Json): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  // An infinity reaches real jq as null.
  if (typeof value === "number" && !Number.isFinite(value)) return askJq();
  return isNumber(value) ? "number" : typeof value;
}

export const listOf = (value: Json): Json[] => (Array.isArray(value) ? paidFor(value) : askJq());

/** Text for a function that looks inside it. Real jq would see U+FFFD in the place of half a surrogate pair. */
export function textOf(value: Json): string {
  if (typeof value !== "string") return fail();
  return hasSurrogates(paidFor(value)) && /\p{Cs}/u.test(value) ? askJq() : value;
}

/** jq counts code points, and JavaScript UTF-16 units. They agree unless there are surrogates. */
export const hasSurrogates = (text: string) => SURROGATE.test(text);

export function charactersOf(text: string): string[] {
  spend(text.length);
  return [...textOf(text)];
}

/**
 * jq prints negative zero and infinities differently from JavaScript. It also compares a large result as a double, but a
 * large number that it has read by its digits, and only jq knows which of the two a value is.
 */
export const computed = (value: number) =>
  Number.isNaN(value) || isLarge(value) || Object.is(value, -0) ? askJq() : value;

/** A number to compute with. Negative zero reaches real jq as zero. */
export const doubleOf = (value: Json) => (typeof value === "number" && Number.isFinite(value) ? value + 0 : askJq());

/** jq compares written numbers by all their digits, so an oddly spelt one must have no more than a double keeps. */
export function readNumber(digits: string): number {
  const value = computed(Number(digits));
  if (String(value) === digits) return value;
  if (!/^-?[\d.]{1,15}(?:e[-+]?\d\d?)?$/i.test(digits)) askJq();
  noteOddSpelling();
  return value;
}

/** In no order to rely on. A field that the engine left undefined is not there. */
export function keysOf(object: JsonObject): string[] {
  const keys = Object.keys(object);
  spend(keys.length);
  return keys.filter((key) => object[key] !== undefined);
}

/** jq keeps fields in the order they were added, but JavaScript moves keys such as "7" to the front. */
export function entriesOf(object: JsonObject): [string, Json][] {
  const keys = keysOf(object);
  if (keys.length > 1 && /^\d+$/.test(keys[0] ?? "")) askJq();
  return keys.map((key) => [key, object[key] ?? null]);
}

/** Sets a field of an object that nothing else holds yet. Assigning to `__proto__` would set its prototype. */
export function setField(object: JsonObject, key: string, value: Json): void {
  if (key !== "__proto__") object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

export const isIterable = (value: Json) => typeof value === "object" && value !== null;

/** `.[]`, which also tells each value's key. */
export function eachIn(target: Json, emit: (value: Json, key: Key) => void): void {
  for (const [key, value] of Array.isArray(target) ? target.entries() : isObject(target) ? entriesOf(target) : fail()) {
    spend(1);
    emit(value, key);
  }
}

/** `target[key]`, or undefined where that is an error. */
export function lookUp(target: Json, key: Json): Json | undefined {
  if (typeof key === "string") {
    if (hasSurrogates(key)) textOf(key);
    return target === null ? null : isObject(target) ? (own(target, key) ?? null) : undefined;
  }
  if (key === null || typeof key === "boolean") return undefined;
  if (typeof key !== "number" || !Number.isInteger(key)) return askJq();
  return target === null ? null : Array.isArray(target) ? (target.at(key) ?? null) : undefined;
}

export function index(target: Json, key: Json): Json {
  const value = lookUp(target, key);
  return value === undefined ? fail() : value;
}

export const valueAt = (target: Json, path: readonly Json[]): Json => path.reduce(index, target);

const boundOf = (value: Json) => (value === null ? undefined : Number.isInteger(value) ? Number(value) : askJq());

/** `target[from:to]`, or undefined where that is an error. */
export function slice(target: Json, from: Json, to: Json): Json | undefined {
  if (target === null) return null;
  const [start, end] = [boundOf(from), boundOf(to)];
  if (Array.isArray(target)) return noteSlice(paidFor(target.slice(start, end)), target);
  if (typeof target !== "string") return undefined;
  return hasSurrogates(paidFor(target)) ? charactersOf(target).slice(start, end).join("") : target.slice(start, end);
}
