// Reads the `runAfter` graph of one list of actions.

import { isObject, type Json, type JsonObject, objectIn } from "../../../../base/json.ts";
import type { Step } from "../step.ts";

const STATUSES = ["Succeeded", "Failed", "Skipped", "TimedOut"] as const;
export type Status = (typeof STATUSES)[number];

/** By what has to end first, the statuses that it may end in. They are sorted, and none is there twice. */
export type After<Earlier> = Map<Earlier, readonly Status[]>;

export interface Entry {
  name: string;
  action: JsonObject;
  after: After<Entry>;
  /** Why it cannot be translated. */
  problem?: string;
}

export interface Node {
  step: Step;
  after: After<Node>;
}

export const isPlain = (allowed: readonly Status[] | undefined) => allowed?.join() === "Succeeded";

export const followersOf = <Each extends { after: After<Each> }>(earlier: Each, all: readonly Each[]) =>
  all.filter(({ after }) => after.has(earlier));

function readAfter(entry: Entry, byName: ReadonlyMap<string, Entry>): void {
  const runAfter = entry.action.runAfter ?? {};
  if (!isObject(runAfter)) entry.problem = "Its runAfter is not an object.";
  for (const [name, given] of Object.entries(objectIn(runAfter))) {
    const earlier = byName.get(name.toLowerCase());
    const words = new Set([given].flat().map((each) => (typeof each === "string" ? each.toLowerCase() : "")));
    const allowed = STATUSES.filter((each) => words.has(each.toLowerCase()));
    const isValid = allowed.length > 0 && allowed.length === words.size;
    if (earlier === undefined) entry.problem = `It runs after "${name}", which is not an action beside it.`;
    else entry.after.set(earlier, isValid ? allowed : ["Succeeded"]);
    if (!isValid) entry.problem = `It must run after "${name}" in some of the statuses ${STATUSES.join(", ")}.`;
  }
}

/** Every waiting entry waits for another, so going back from any of them leads into a cycle. */
function breakCycle(start: Entry, waiting: ReadonlySet<Entry>): Entry {
  const seen = new Set<Entry>();
  let entry = start;
  for (; !seen.has(entry); entry = [...entry.after.keys()].find((each) => waiting.has(each)) ?? entry) seen.add(entry);
  for (const each of waiting) entry.after.delete(each);
  entry.problem = "Its runAfter leads back to itself.";
  return entry;
}

/** Each action comes after all that it waits for, and a chain stays together. */
export function readGraph(actions: Json | undefined): Entry[] {
  const entries = Object.entries(objectIn(actions)).map(
    ([name, action]): Entry =>
      isObject(action)
        ? { name, action, after: new Map() }
        : { name, action: {}, after: new Map(), problem: "It is not an object with a type." },
  );
  const byName = new Map(entries.map((entry) => [entry.name.toLowerCase(), entry]));
  for (const entry of entries) readAfter(entry, byName);
  const waiting = new Set(entries);
  const sorted: Entry[] = [];
  for (let [first] = waiting; first; [first] = waiting) {
    const ready = [...waiting].filter(({ after }) => [...after.keys()].every((each) => !waiting.has(each)));
    const last = sorted.at(-1);
    const next = ready.find(({ after }) => last && after.has(last)) ?? ready[0] ?? breakCycle(first, waiting);
    waiting.delete(next);
    sorted.push(next);
  }
  return sorted;
}
