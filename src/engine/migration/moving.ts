import type { Frame } from "../machine.ts";
import type { Run } from "../run.ts";
import type { Matching } from "./matching.ts";

/** One move in progress. A frame has the same id in both runs. `before` is only read. */
export interface Moving {
  matching: Matching;
  before: Run;
  after: Run;
}

/** The innermost open tasks at or below a frame. */
export function openTasksIn(run: Run, frame: Frame): Frame[] {
  const inner = run.childrenOf(frame).flatMap((child) => openTasksIn(run, child));
  return inner.length === 0 && frame.parent !== undefined && run.taskOf(frame) ? [frame] : inner;
}
