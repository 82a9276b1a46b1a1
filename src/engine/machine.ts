import type { Json } from "../base/json.ts";

/** The step that a frame runs when its turn comes. */
export type Stage = "enter" | "begin" | "rebuild" | "resume" | "recover" | "retake" | "leave" | "close";

/** A task or a task list that has started and not yet ended. */
export interface Frame {
  id: number;
  parent?: number;
  pointer: string;
  /** Its place in the parent: the index of the task, branch or item. */
  slot: number;
  depth: number;
  stage: Stage;
  startedAtMs: number;
  /**
   * All the tenant's values go here, where packing finds them and stores a large one once. Keys with `$` are variables.
   */
  data: Record<string, Json>;
  bookmark?: number;
  timeout?: number;
  /** Replaces the task's own `then`. */
  directive?: string;
  /** The name of the case that a `switch` chose. */
  chosen?: string;
  /** The task got its output without doing its work, such as from an extension. */
  isPassedOver?: true;
  /** An operator skipped it. If they gave no output, it passes its input on without `output` and `export`. */
  skipped?: "with-output" | "bare";
  /**
   * A counter whose meaning depends on the frame: a list's backward jumps, a loop's next item, a `try`'s retries, a
   * call's redirects or the events that a `listen` has consumed.
   */
  count?: number;
  /** How many branches of a fork, passes of a loop or events of a `listen` are finished, or where a list starts. */
  done?: number;
  /**
   * On a list, after a move to another version: the later tasks that have run in this pass already, and those of them
   * that the old version could also jump back to. See migration/order.ts.
   */
  hasRun?: { slots: number[]; returnsTo: number[] };
  /** A `try` that runs its `catch.do`, and so catches no more. */
  catching?: boolean;
  /** When a `try` stops retrying. Add the instance's `pausedMs` to get the time on the clock. */
  retryUntilMs?: number;
  /**
   * On a `try`: the idempotency keys of the calls inside it that have no definite answer yet. See http/idempotency.ts.
   */
  openKeys?: Record<string, string>;
  /**
   * Set while the frame waits for a token or a document: the key in `data` for the answer, and the redirects so far.
   */
  fetching?: { slot: string; hops: number };
  /** Whether a call's token came from the cache, and whether the server has refused it. */
  token?: "cached" | "stale";
  /** The number of the last kept event that this `listen` was offered, so that none is offered twice. */
  offeredKept?: number;
  /** The extensions whose `before` has not run yet. */
  unextended?: string[];
  /** The extensions whose `after` has not run yet. */
  extended?: string[];
  /** Which list of an extension is running, if one is. */
  around?: "before" | "after";
  /** A task that has started, and whose `metadata.finally` has not. */
  owesFinally?: true;
  /** The list of a `metadata.finally`. */
  isFinally?: true;
  /** It takes its next step once the frames inside it have gone. */
  isDraining?: true;
  /** It has faulted or been cancelled, and stays only for a `finally`. See unwinding.ts. */
  ending?: { status: "faulted" | "cancelled"; isOrigin?: true; restarts?: true };
}

/** The interpreter's whole memory, as plain JSON. */
export interface Machine {
  nextId: number;
  frames: Frame[];
  /** Frames that can take a step, first come first served. */
  ready: number[];
  /** Steps taken since an input was last applied. See `MAX_BUSY_STEPS`. */
  busyFor: number;
  /** Holds `context`, and events that no `listen` has taken. */
  data: Record<string, Json>;
  /** The frame in which an uncaught error arose. All frames are kept, so that `retry` can go on from there. */
  failed?: { frame: number; timedOut: boolean };
  /** The instance ends in this way once its `finally` lists have run. See stopping.ts. */
  stopping?: {
    kind: "faulted" | "cancelled";
    /** Without the instance's `pausedMs`, like a timeout. */
    sinceMs: number;
    /** The frames that could have taken a step meanwhile, and those whose timeout has passed. */
    held: number[];
    overdue: { frame: number; leftMs: number }[];
  };
}

/** The id of the frame that stands for the workflow itself. */
export const ROOT_FRAME = 0;

export function newMachine(input: Json, nowMs: number): Machine {
  const root: Frame = {
    id: ROOT_FRAME,
    pointer: "",
    slot: 0,
    depth: 0,
    stage: "enter",
    startedAtMs: nowMs,
    data: { raw: input },
  };
  return { nextId: 1, frames: [root], ready: [root.id], busyFor: 0, data: { context: {} } };
}
