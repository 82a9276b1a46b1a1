// Which tasks a cancellation ends, and in what order. The interpreter and the host both follow these rules.

import { fromJson } from "../base/json.ts";
import type { Program } from "../language/program.ts";
import type { Trail } from "../language/trail.ts";
import { History } from "./history.ts";
import { type Frame, type Machine, ROOT_FRAME } from "./machine.ts";

/** All the frames below one. Each comes after its own children, and siblings come in the order they were opened. */
export function innermostFirst(parent: number, childrenOf: (id: number) => Iterable<Frame> | undefined): Frame[] {
  const found: Frame[] = [];
  function descend(id: number): void {
    for (const child of childrenOf(id) ?? []) {
      descend(child.id);
      found.push(child);
    }
  }
  descend(parent);
  return found;
}

/** A task that is still to be entered has no `task.started` in the history, so it gets no `task.cancelled` either. */
export const hasStarted = ({ stage }: Frame) => stage !== "enter";

/** The pointers of the tasks that are under way in `PackedMachine.frames`. One that has faulted the instance is not. */
export function openTasksIn({ tasks }: Program, packed: string): Set<string> {
  const { frames, failed } = fromJson(packed) as Machine;
  const origin = frames.find(({ id }) => id === failed?.frame);
  // When an attempt of a `try` times out, the frame that fails is its list.
  const faulted = origin && !tasks.has(origin.pointer) ? frames.find(({ id }) => id === origin.parent) : origin;
  const open = frames.filter((frame) => hasStarted(frame) && frame.pointer !== faulted?.pointer);
  return new Set(open.map(({ pointer }) => pointer));
}

/**
 * The `task.cancelled` entries and the new trail of an instance that is cancelled from outside. `frames` is
 * `PackedMachine.frames`. This evaluates nothing that the tenant wrote, so the host may call it.
 */
export function cancelOpenTasks(
  program: Program,
  frames: string,
  trail: Trail | undefined,
  nowMs: number,
): { history: string; trail: Trail } {
  const children = new Map<number | undefined, Set<Frame>>();
  for (const frame of (fromJson(frames) as Machine).frames)
    children.set(frame.parent, (children.get(frame.parent) ?? new Set<Frame>()).add(frame));
  const history = new History(program, nowMs);
  if (trail) history.trail = trail;
  for (const frame of innermostFirst(ROOT_FRAME, (id) => children.get(id))) {
    const task = program.tasks.get(frame.pointer);
    if (task && hasStarted(frame)) history.record("task.cancelled", task);
  }
  return { history: history.text, trail: history.trail };
}
