import { LRUCache } from "lru-cache";
import { fromJson, toJson } from "../base/json.ts";
import type { Toolkit } from "../engine/built-in.ts";
import { decide } from "../engine/decide.ts";
import type { Input } from "../engine/exchange.ts";
import { newMachine } from "../engine/machine.ts";
import { Run } from "../engine/run.ts";
import { shed } from "../engine/shedding.ts";
import { owesFinally } from "../engine/stopping.ts";
import { countUnconsumed } from "../engine/tasks/listen.ts";
import { compileProgram, type Program } from "../language/program.ts";
import { MAX_STATE_BYTES, MIB } from "../language/sizes.ts";
import type { CpuMeter } from "./meter.ts";
import { Packer, trimParsed } from "./packing.ts";
import { bytesOf, type PackedMachine, type SliceJob, type SliceReport, type Texts } from "./protocol.ts";

const programs = new LRUCache<string, Program>({ maxSize: 16 * MIB });

export function programOf(hash: string, texts: Texts): Program | undefined {
  const text = texts[hash];
  if (text !== undefined && !programs.has(hash))
    programs.set(hash, compileProgram(fromJson(text)), { size: text.length });
  return programs.get(hash);
}

function stateBytes(run: Run, { frames, values }: PackedMachine): number {
  let bytes = frames.length;
  for (const value of values) bytes += bytesOf(value);
  for (const { need } of run.bookmarks.values()) bytes += toJson(need).length;
  return bytes;
}

export type SliceResult = { report: SliceReport; tasks: number } | { missing: string[] };

export function runSlice(
  job: SliceJob,
  texts: Texts,
  toolkit: Toolkit,
  meter: Pick<CpuMeter, "step" | "isSpent" | "spentMs" | "overhead">,
): SliceResult {
  const { state, situation } = job;
  const packer = new Packer(texts);
  const program = programOf(job.definition, texts);
  const missing = packer.lacks([...("machine" in state ? state.machine.values : [state.input]), ...job.inputs]);
  if (program === undefined) return { missing: [job.definition, ...missing] };
  if (missing.length > 0) return { missing };

  const stored =
    "machine" in state ? packer.unpackMachine(state.machine) : newMachine(packer.unpack(state.input), situation.nowMs);
  const run = new Run(program, toolkit, situation, stored, job.bookmarks);
  if (job.trail) run.history.trail = job.trail;
  const decision = decide(
    run,
    job.inputs.map((input) => packer.unpack(input) as Input),
    meter,
    job.hasMoreInputs,
  );
  meter.overhead();

  let machine = packer.packMachine(run.toMachine());
  while (run.ending?.kind !== "completed" && stateBytes(run, machine) > MAX_STATE_BYTES && shed(run)) {
    machine = packer.packMachine(run.toMachine());
    decision.unloaded = run.ending === undefined;
  }
  const ending =
    run.ending?.kind === "completed" ? { ...run.ending, output: packer.packWhole(run.ending.output) } : run.ending;
  trimParsed(machine.values.reduce((sum, value) => sum + bytesOf(value), 0));
  const bookmarks = [...run.bookmarks.values()];
  return {
    report: {
      machine,
      ...decision,
      bookmarks,
      texts: packer.made,
      history: run.history.text,
      trail: run.history.trail,
      labels: run.labels,
      effects: run.effects,
      openings: run.openings,
      hidden: [...run.hidden],
      unconsumed: countUnconsumed(run),
      owesFinally: owesFinally(run),
      ending,
    },
    tasks: run.tasksStarted,
  };
}
