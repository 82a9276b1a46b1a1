// Measures a value without writing it out. Values are never changed in place, so the parts that a new value shares with
// an earlier one are not measured again. Adding an item to a long list therefore costs little more than the item.
import { type Json, type JsonObject, toJson } from "../base/json.ts";
import { MAX_VALUE_LEVELS } from "../language/sizes.ts";

export interface Size {
  /** Of its JSON text, in UTF-8. */
  bytes: number;
  levels: number;
}

/** Measuring stops at this depth, before the stack runs out. The interpreter wraps some values in a few more levels. */
const DEEPEST = 2 * MAX_VALUE_LEVELS;
const TOO_DEEP: Size = { bytes: Number.POSITIVE_INFINITY, levels: Number.POSITIVE_INFINITY };
/** A smaller part is measured again in about the time that remembering it would take. */
const MIN_REMEMBERED_BYTES = 1024;
const MAX_RECENT = 8;
/** A character that JSON escapes, or that takes more than one byte. */
const SPECIAL = /[^ !#-[\]-~]/;

const measured = new WeakMap<object, Size>();

type Growing = string | Json[];
/** The long texts and lists that were last measured, newest first. The next one may well begin with one of them. */
let recent: { value: Growing; size: Size }[] = [];

const isLong = (value: Growing) => value.length >= (typeof value === "string" ? 4096 : 64);

function beginsWith(value: Growing, start: Growing): boolean {
  if (typeof value !== typeof start || start.length > value.length) return false;
  if (typeof value === "string") return value.slice(0, start.length) === start;
  for (let at = 0; at < start.length; at++) if (value[at] !== start[at]) return false;
  return true;
}

/** The size of texts, lists or objects joined into one. None may be empty. */
export function joinedSize(sizes: readonly Size[]): Size {
  const levels = Math.max(...sizes.map((size) => size.levels));
  // Two quotes go at each joint, or two brackets give way to a comma.
  const saved = (levels === 0 ? 2 : 1) * (sizes.length - 1);
  return { bytes: sizes.reduce((sum, { bytes }) => sum + bytes, -saved), levels };
}

export function noteSize(value: Json, size: Size): void {
  if (typeof value === "object" && value !== null) measured.set(value, size);
  if ((typeof value === "string" || Array.isArray(value)) && isLong(value))
    recent = [{ value, size }, ...recent.slice(0, MAX_RECENT - 1)];
}

/** Lets go of the values that are kept for comparing. */
export function forgetRecentSizes(): void {
  recent = [];
}

const textBytes = (text: string) => (SPECIAL.test(text) ? Buffer.byteLength(toJson(text)) : text.length + 2);

function sumOfParts(value: string | Json[] | JsonObject, depth: number): Size {
  if (typeof value === "string") return { bytes: textBytes(value), levels: 0 };
  let [bytes, levels] = [1, 0];
  const add = (part: Json, besideBytes: number) => {
    const size = measure(part, depth + 1);
    bytes += size.bytes + besideBytes;
    levels = Math.max(levels, size.levels);
    return size !== TOO_DEEP;
  };
  const isSound = Array.isArray(value)
    ? value.every((item) => add(item, 1))
    : Object.keys(value).every((key) => value[key] === undefined || add(value[key], textBytes(key) + 2));
  return isSound ? { bytes: Math.max(bytes, 2), levels: levels + 1 } : TOO_DEEP;
}

function measureLong(value: Growing, depth: number): Size {
  const start = recent.find((each) => beginsWith(value, each.value));
  if (start?.value.length === value.length) return start.size;
  const rest = sumOfParts(start ? value.slice(start.value.length) : value, depth);
  if (rest === TOO_DEEP) return rest;
  const size = start ? joinedSize([start.size, rest]) : rest;
  recent = recent.filter((each) => each !== start);
  noteSize(value, size);
  return size;
}

/** A value that is far too deep has an infinite size. */
export function measure(value: Json, depth = 0): Size {
  if (typeof value === "string") return isLong(value) ? measureLong(value, depth) : sumOfParts(value, depth);
  if (typeof value !== "object" || value === null) return { bytes: String(value).length, levels: 0 };
  const known = measured.get(value);
  if (known) return known;
  if (depth >= DEEPEST) return TOO_DEEP;
  const size = Array.isArray(value) && isLong(value) ? measureLong(value, depth) : sumOfParts(value, depth);
  if (size !== TOO_DEEP && (depth === 0 || size.bytes >= MIN_REMEMBERED_BYTES)) measured.set(value, size);
  return size;
}
