// What the running expression has used so far. Only one runs at a time, since nothing in it waits.
//
// Compiled jq has a budget of steps, which stands for both time and memory. An expression that spends it is left to real
// jq. So a runaway ends as it does there: by the watchdog, by jq's capped memory, or by the regex engine's own limit.

import type { Json } from "../../../base/json.ts";
import { MAX_VALUE_LEVELS } from "../../../language/sizes.ts";
import { askJq } from "./ask-jq.ts";

const MAX_STEPS = 1_000_000;

/** In steps: to copy or read one character, list item or field, and to throw. */
export const COST = { character: 1 / 32, item: 1 / 8, field: 4, throw: 50 };

let stepsLeft = 0;
let levelsBuilt = 0;
let hasOddSpelling = false;
/** The list that each slice was first cut from. */
const origins = new Map<Json[], Json[]>();

export function spend(steps: number): void {
  stepsLeft -= steps;
  if (stepsLeft < 0) askJq();
}

/** Pays for a value that was made or read as a whole, but not for the values inside it. */
export function paidFor<Value extends Json>(value: Value): Value {
  if (typeof value === "string") spend(value.length * COST.character);
  else if (Array.isArray(value)) spend(value.length * COST.item);
  return value;
}

/** Notes that a value was put into a new list or object, which can make the result one level deeper. */
export function nest(): void {
  levelsBuilt++;
  spend(2);
}

/** Pays for one step into a value. Real jq runs out of stack on a very deep one, so those are left to it. */
export function deeper(level: number): number {
  spend(1);
  return level < MAX_VALUE_LEVELS ? level + 1 : askJq();
}

/** Real jq remembers that a number was written as `1.50` or `1e3`, and prints it so. A double cannot. */
export function noteOddSpelling(): void {
  hasOddSpelling = true;
}

export const canPrintNumbers = () => !hasOddSpelling;

export function noteSlice(slice: Json[], list: Json[]): Json[] {
  spend(COST.field);
  origins.set(slice, origins.get(list) ?? list);
  return slice;
}

/** Real jq takes any two slices of one list for equal if they are of the same length. */
export function checkComparable(a: Json[], b: Json[]): void {
  if (a.length === b.length && origins.has(a) && origins.get(a) === origins.get(b)) askJq();
}

function checkDepth(value: Json, level: number): void {
  if (typeof value !== "object" || value === null) return;
  const inner = deeper(level);
  for (const child of paidFor(Array.isArray(value) ? value : Object.values(value))) checkDepth(child, inner);
}

/** Runs one expression on a fresh budget. */
export function attempt(work: () => Json): Json {
  stepsLeft = MAX_STEPS;
  levelsBuilt = 0;
  hasOddSpelling = false;
  if (origins.size > 0) origins.clear();
  const result = work();
  // Most results are a large value with a small change, and must not cost a walk through all of it.
  if (levelsBuilt > MAX_VALUE_LEVELS) checkDepth(result, 0);
  return result;
}
