import { parseHidingEscapes } from "./escaped-keys.ts";
import { canonicalNumber, isLarge, parseNumber } from "./integers.ts";

/** A `bigint` is an integer whose digits a double would change. To a workflow it is a number like any other. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

type Holder = Record<string, unknown>;

/** Looks for what `JSON.parse` may have got wrong. It does not recurse, so any depth is safe. */
function survey(value: unknown) {
  const found = { hasLargeNumber: false, hasBackslashInKey: false };
  const open: Holder[] = [];
  const meet = (child: unknown) => {
    if (typeof child === "object" && child !== null) open.push(child as Holder);
    else if (isLarge(child)) found.hasLargeNumber = true;
  };
  meet(value);
  for (let holder = open.pop(); holder; holder = open.pop()) {
    if (Array.isArray(holder)) {
      holder.forEach(meet);
    } else {
      // Every parsed value passes here, and `Object.entries` takes several times as long.
      for (const key in holder) {
        if (key.includes("\\")) found.hasBackslashInKey = true;
        meet(holder[key]);
      }
    }
  }
  return found;
}

/** Whether the value is or holds a number past 2^53. */
export const holdsLargeNumber = (value: unknown): boolean => survey(value).hasLargeNumber;

/** In valid JSON: an escape, a quote, or the whole of a number with 16 digits or more. */
const TOKEN = /\\.|"|(?<![\w.+-])-?[\d.]{16,}(?:e[-+]?\d+)?/gi;

function withBigIntsQuoted(text: string): string {
  let isInString = false;
  return text.replace(TOKEN, (token, offset) => {
    if (token === '"') isInString = !isInString;
    if (isInString || token === '"') return token;
    const number = parseNumber(token, offset);
    return typeof number === "bigint" ? `"${number}"` : token;
  });
}

/** The two have the same shape. Where `rounded` has a number and `quoted` has text, the text is a `bigint`'s digits. */
function restoreBigInts(rounded: Holder, quoted: Holder): void {
  const open: [Holder, Holder][] = [[rounded, quoted]];
  for (let pair = open.pop(); pair; pair = open.pop()) {
    const [holder, twin] = pair;
    for (const key of Array.isArray(holder) ? holder.keys() : Object.keys(holder)) {
      const [child, other] = [holder[key], twin[key]];
      if (typeof child === "number" && typeof other === "string") holder[key] = BigInt(other);
      else if (typeof child === "object" && child !== null) open.push([child as Holder, other as Holder]);
    }
  }
}

/** `JSON.parse`, except that an integer keeps its digits. Node 20 does not show a reviver the number's own text. */
export function fromJson<Value = Json>(text: string): Value {
  const root = { value: JSON.parse(text) };
  const { hasLargeNumber, hasBackslashInKey } = survey(root.value);
  if (hasBackslashInKey) root.value = parseHidingEscapes(text);
  if (hasBackslashInKey ? holdsLargeNumber(root.value) : hasLargeNumber)
    restoreBigInts(root, { value: (hasBackslashInKey ? parseHidingEscapes : JSON.parse)(withBigIntsQuoted(text)) });
  return root.value;
}

/** A `bigint` passes through `JSON.stringify` as the text `#123`. Text that looks like that gets one `#` more. */
function marked(_key: string, value: unknown): unknown {
  return typeof value === "bigint" || (typeof value === "string" && /^#+-?\d+$/.test(value)) ? `#${value}` : value;
}

/** A marked string, but not a key, nor the end of a longer string. */
const MARKED = /(?<!\\)"#(#*)(-?\d+)"(?!:)/g;

const unmarked = (text: string) =>
  text.replace(MARKED, (_match, marks, digits) => (marks === "" ? digits : `"${marks}${digits}"`));

/** `JSON.stringify`, except that a `bigint` is written as a number. */
export function toJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, null, indent);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    return unmarked(JSON.stringify(value, marked, indent));
  }
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value if it is an object, and otherwise an empty one. */
export const objectIn = (value: unknown): JsonObject => (isObject(value) ? value : {});

/** Text as it is, and any other value as JSON. */
export const textOrJson = (value: unknown): string => (typeof value === "string" ? value : toJson(value));

/** Reads a key that a tenant chose, so that `constructor` or `__proto__` finds nothing inherited. */
export function own<T>(record: Readonly<Record<string, T>> | null | undefined, key: string): T | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}

/** Extends a JSON pointer (RFC 6901). */
export function pointerTo(base: string, ...path: readonly PropertyKey[]): string {
  return base + path.map((part) => `/${String(part).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}

/** Stops descending at the limit, so it is safe on a value too deep for `JSON.stringify`. */
export function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (levels === 0) return true;
  return (Array.isArray(value) ? value : Object.values(value)).some((child) => isDeeperThan(child, levels - 1));
}

/** The same text for equal values, whatever the order of their keys. Stored hashes and index keys are made from it. */
export function canonicalJson(value: unknown): string {
  const canonical = (key: string, child: unknown) =>
    isObject(child)
      ? Object.fromEntries(Object.entries(child).sort(([a], [b]) => (a < b ? -1 : 1)))
      : marked(key, typeof child === "bigint" ? canonicalNumber(child) : child);
  // Undefined has no text.
  const text = JSON.stringify(value, canonical);
  return text && unmarked(text);
}
