import type { Toolkit } from "../engine/built-in.ts";
import { newMachine } from "../engine/machine.ts";
import { movedError } from "../engine/migration/frames.ts";
import { Matching } from "../engine/migration/matching.ts";
import { move, reshapeContext, spotOf } from "../engine/migration/move.ts";
import { Run } from "../engine/run.ts";
import { owesFinally } from "../engine/stopping.ts";
import { countUnconsumed } from "../engine/tasks/listen.ts";
import { moveTrail } from "../language/trail.ts";
import type { CpuMeter } from "./meter.ts";
import { Packer } from "./packing.ts";
import type { MoveJob, MoveReport, Texts } from "./protocol.ts";
import { programOf } from "./slice.ts";

export function runMove(
  job: MoveJob,
  texts: Texts,
  toolkit: Toolkit,
  meter: Pick<CpuMeter, "step" | "overhead">,
): { report: MoveReport } | { missing: string[] } {
  const { situation, machine, bookmarks } = job;
  const packer = new Packer(texts);
  const [from, to] = [programOf(job.from, texts), programOf(job.to, texts)];
  const missing = packer.lacks(machine?.values ?? []);
  if (from === undefined || to === undefined) return { missing: [job.from, job.to, ...missing] };
  if (missing.length > 0) return { missing };

  const stored = machine ? packer.unpackMachine(machine) : newMachine(null, situation.nowMs);
  const frames = stored.frames.map((frame) => ({ ...frame, data: { ...frame.data } }));
  const before = new Run(from, toolkit, situation, stored, bookmarks);
  const after = new Run(to, toolkit, situation, { ...stored, frames, data: { ...stored.data } }, bookmarks);
  before.history.trail = job.trail;

  meter.step("");
  const matching = new Matching(from, to, job.mapping);
  if (matching.mistakes.length > 0) return { report: { misfits: matching.mistakes } };
  const moved = move({ matching, before, after }, job.unsent);
  if ("misfits" in moved) return { report: moved };
  // An instance that has not begun builds its context as the new version does.
  const failure = machine && job.context !== undefined && reshapeContext(after, job.context);
  if (failure) return { report: { misfits: [failure] } };
  meter.overhead();

  const stillTimed = job.stoppedTimeouts.filter(({ id, frame }) => after.frame(frame).timeout === id);
  return {
    report: {
      moved,
      machine: machine && packer.packMachine(after.toMachine()),
      texts: packer.made,
      bookmarks: [...after.bookmarks.values()],
      stoppedTimeouts: stillTimed.map((each) => ({ ...each, ...spotOf(after, each.frame) })),
      trail: moveTrail(job.trail, from, to, (pointer) => matching.pointerOf(pointer)),
      error: job.error && movedError(matching, job.error),
      unconsumed: countUnconsumed(after),
      owesFinally: owesFinally(after),
      hasNewWork: after.frames.length > before.frames.length || after.frames.some(({ stage }) => stage === "rebuild"),
    },
  };
}
