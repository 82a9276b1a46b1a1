// The rows by which features find an instance, such as one for each kind of event that it listens for.

import { assign } from "./assign.ts";
import type { Draft } from "./draft.ts";
import { isFinal } from "./record.ts";

/** The most index rows that one commit changes. A transaction takes 100 writes, and other rows need room in it too. */
const MAX_INDEX_CHANGES = 40;

export interface WantedIndex {
  keys: readonly string[];
  /** A key that finds the instance for anything. It is there for as long as any of `keys` is still to be written. */
  catchAll?: string;
}

/** Where more rows must change than fit one transaction, the rest follow in the next commits. */
export function moveIndexes(draft: Draft, indexes: readonly WantedIndex[]): void {
  const { instance, nowMs } = draft;
  // A stand-in does not know what its instance waits for, so it keeps the rows that it found until it ends.
  if (instance.isStandIn && !isFinal(instance)) return;
  const present = new Map(Object.entries(instance.indexed));
  const wanted = new Set(indexes.flatMap(({ keys }) => keys));
  let changesLeft = MAX_INDEX_CHANGES;
  for (const { keys, catchAll } of indexes) {
    // If the catch-all stood in for a row until now, the instance has been waiting since the catch-all was written.
    const sinceMs = (catchAll === undefined ? undefined : present.get(catchAll)) ?? nowMs;
    const missing = [...new Set(keys)].filter((key) => !present.has(key));
    for (const key of missing.slice(0, Math.max(0, changesLeft))) present.set(key, sinceMs);
    changesLeft -= missing.length;
    if (catchAll === undefined || missing.length === 0 || changesLeft >= 0) continue;
    present.set(catchAll, sinceMs);
    wanted.add(catchAll);
  }
  for (const key of present.keys()) if (!wanted.has(key) && changesLeft-- > 0) present.delete(key);
  if (changesLeft === MAX_INDEX_CHANGES && !instance.isIndexBehind) return;
  // V8 would make a new class for each instance's keys, unless the object has no prototype.
  const indexed: Record<string, number> = Object.create(null);
  for (const [key, sinceMs] of present) indexed[key] = sinceMs;
  assign(draft, { indexed, isIndexBehind: changesLeft < 0 || undefined });
}
