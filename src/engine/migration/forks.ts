// A fork's outputs are kept by the slot of their branch, so they follow the branches into their new order.

import type { Frame } from "../machine.ts";
import { forgetGathered, gather, gathered, gatheredBySlot } from "../tasks/gather.ts";
import { inputOf } from "../variables.ts";
import type { Moving } from "./moving.ts";

/** A new branch starts now. The output of a finished branch that the new version lacks is dropped. */
export function moveBranches({ before, after, matching }: Moving, fork: Frame): void {
  const old = before.frame(fork.id);
  const open = new Set(before.childrenOf(old).map(({ slot }) => slot));
  if (fork.stage !== "begin" || fork.around || fork.ending || open.size === 0) return;
  const outputs = gatheredBySlot(old);
  forgetGathered(fork);
  for (const [slot, { pointer }] of after.list(`${fork.pointer}/fork/branches`).entries()) {
    const source = matching.sourceOf(pointer);
    if (source === undefined) {
      after.requireRoom(fork, 1);
      after.spawn(fork, pointer, inputOf(fork), slot);
    } else if (!open.has(source.slot)) {
      gather(fork, slot, outputs[source.slot] ?? null);
    }
  }
}

/** For a fork whose branches had all finished. One that is new has null as its output. */
export function moveForkResult({ before, after, matching }: Moving, fork: Frame): void {
  if (fork.stage !== "leave" || !fork.done) return;
  const outputs = gatheredBySlot(before.frame(fork.id));
  forgetGathered(fork);
  for (const [slot, { pointer }] of after.list(`${fork.pointer}/fork/branches`).entries()) {
    const source = matching.sourceOf(pointer);
    gather(fork, slot, source ? (outputs[source.slot] ?? null) : null);
  }
  fork.data.result = gathered(fork);
}
