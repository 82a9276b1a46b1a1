import { runMove } from "../../src/sandbox/move.ts";
import { hashOf } from "../../src/sandbox/protocol.ts";
import { read, toolkit } from "./engine.js";

/** Gives an edit for `run`'s `change` or `beforeSlice`, which moves the state to this definition as the host would. */
export function moveTo(body, { mapping, context } = {}) {
  const parsed = read(body, { version: "2.0.0" });
  if (!parsed.ok) throw new Error(JSON.stringify(parsed.errors));
  const json = JSON.stringify(parsed.workflow);
  const to = hashOf(json);
  return (job, texts) => {
    const { definition: from, state, bookmarks, trail = { states: "", turns: [] }, situation } = job;
    const order = { from, to, mapping, context, machine: state.machine, bookmarks, trail, situation };
    texts[to] = json;
    const { report } = runMove({ ...order, stoppedTimeouts: [], unsent: [] }, texts, toolkit, {
      step() {},
      overhead() {},
    });
    if (report.misfits) return report;
    Object.assign(texts, report.texts);
    const moved = report.machine ? { machine: report.machine } : state;
    Object.assign(job, { definition: to, state: moved, bookmarks: report.bookmarks, trail: report.trail });
    return report.moved;
  };
}
