// Large values and files leave behind several copies of themselves. V8 lets 64 MB of buffers gather before it collects
// them, and lets its heap grow to four times what is in use. So the code that handles them asks for a collection sooner.
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

const MAX_GARBAGE_BYTES = 16 * 1024 * 1024;
const KINDS = ["external_memory", "used_heap_size"] as const;

type Collect = (options?: { type: "minor" }) => void;
let collect: Collect | undefined;
/** The least that has been held since the last full collection. */
let least = getHeapStatistics();

function gatheredBytes(): number {
  const now = getHeapStatistics();
  for (const kind of KINDS) least[kind] = Math.min(least[kind], now[kind]);
  return Math.max(...KINDS.map((kind) => now[kind] - least[kind]));
}

/** For a worker's own process. Its heap is then collected once it has doubled. */
export function limitHeapGrowth(): void {
  setFlagsFromString("--heap-growing-percent=100");
}

/** Call it after each large piece of work. A full collection takes tens of milliseconds, so it is the last resort. */
export function limitGarbage(): void {
  if (gatheredBytes() < MAX_GARBAGE_BYTES) return;
  if (collect === undefined) setFlagsFromString("--expose-gc");
  collect ??= runInNewContext("gc") as Collect;
  // Another thread frees the buffers, and they are counted until the next collection begins.
  for (let minors = 0; minors < 2; minors++) {
    collect({ type: "minor" });
    if (gatheredBytes() < MAX_GARBAGE_BYTES / 2) return;
  }
  collect();
  least = getHeapStatistics();
}
