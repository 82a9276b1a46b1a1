// The steps that every frame goes through: enter, begin, resume, leave. A task with a `finally` then has `close`.
import type { Json } from "../base/json.ts";
import { findBuiltIn } from "../language/built-in.ts";
import { FINALLY, type TaskNode } from "../language/program.ts";
import { type Behaviour, placeOf, reused, type Step } from "./behaviour.ts";
import type { BuiltIn } from "./built-in.ts";
import { giveOut, takeIn } from "./data-flow.ts";
import { raisedAgain } from "./errors.ts";
import type { WorkflowError } from "./exchange.ts";
import { Expressions } from "./expressions.ts";
import { chooseExtensions, extensionEnded, runExtension } from "./extensions.ts";
import { labelAfterTask, labelAtStart } from "./labelling.ts";
import { type Frame, ROOT_FRAME } from "./machine.ts";
import type { Run } from "./run.ts";
import { behaviours } from "./tasks/index.ts";
import { type Recovery, recover } from "./tasks/try.ts";
import { continueEnding, finishEarly, retire, startFinally, unwind } from "./unwinding.ts";
import { forHistory } from "./values.ts";

export function builtInOf({ builtIns }: Run, { task }: TaskNode<"built-in">): BuiltIn {
  const builtIn = findBuiltIn(builtIns, task.call);
  if (builtIn === undefined) throw new Error(`This build has no built-in function ${task.call}`);
  return builtIn;
}

export function behaviourOf(run: Run, node: TaskNode): Behaviour {
  return node.kind === "built-in" ? builtInOf(run, node) : behaviours[node.kind];
}

export function stepOf(run: Run, frame: Frame, node: TaskNode): Step {
  return { task: node.task, ...placeOf(run, frame) };
}

export function takeStep(run: Run, frame: Frame): void {
  const node = run.taskOf(frame);
  const { escaped, recovery } = frame.data;
  if (frame.ending) {
    continueEnding(run, frame);
    return;
  }
  delete frame.data.escaped;
  delete frame.data.recovery;
  // The error that a `try` has caught came first, and so wins over one from a `finally`.
  if (escaped !== undefined && frame.stage !== "recover") throw raisedAgain(escaped as WorkflowError);
  if (node === undefined) continueList(run, frame, frame.done ?? 0, frame.data.raw ?? null);
  else if (frame.stage === "enter") enter(run, frame, node);
  else if (frame.stage === "begin") begin(run, frame, node);
  else if (frame.stage === "rebuild") rebuild(run, frame, node);
  else if (frame.stage === "retake") retake(run, frame, node);
  else if (frame.stage === "leave") leave(run, frame, node);
  else if (frame.stage === "close") close(run, frame, node);
  else if (frame.stage === "recover") recover(stepOf(run, frame, node) as Step<"try">, recovery as Recovery);
  else behaviourOf(run, node).resume?.(stepOf(run, frame, node));
}

function enter(run: Run, frame: Frame, node: TaskNode): void {
  const { task } = node;
  delete frame.data.input;
  const place = placeOf(run, frame);
  run.tasksStarted++;
  if (run.parentOf(frame)?.hasRun?.slots.includes(frame.slot)) {
    run.record("task.skipped", frame, { reason: "It ran before the instance was migrated." });
    run.history.path.mark(node, "past");
    end(run, frame, place.input, task.then ?? "continue");
    return;
  }
  if (frame.parent === undefined) labelAtStart(run, frame);
  if (task.if !== undefined && !place.expressions.holds(task.if)) {
    run.record("task.skipped", frame);
    run.history.path.mark(node, "unmet");
    end(run, frame, place.input, "continue");
    return;
  }
  const input = takeIn(place, task.input);
  frame.data.input = input;
  frame.unextended = chooseExtensions(placeOf(run, frame), node);
  startTimeout(run, frame, node);
  if (frame.parent !== undefined) run.record("task.started", frame, forHistory("input", input));
  if (run.program.lists.has(node.pointer + FINALLY)) frame.owesFinally = true;
  frame.stage = "begin";
  begin(run, frame, node);
}

function begin(run: Run, frame: Frame, node: TaskNode): void {
  if (!runExtension(run, frame, "before")) behaviourOf(run, node).begin(stepOf(run, frame, node));
}

export function startTimeout(run: Run, frame: Frame, { task }: TaskNode): void {
  if (task.timeout === undefined) return;
  const atMs = new Expressions(run, frame).endOf(reused(task.timeout, run.program.workflow.use?.timeouts).after);
  run.park(frame, { kind: "timeout", unpausedAtMs: atMs - run.situation.pausedMs });
}

/** For a call that a move has changed before its request left. Its `if` and its extensions have had their turn. */
function rebuild(run: Run, frame: Frame, node: TaskNode): void {
  delete frame.data.input;
  frame.data.input = takeIn(placeOf(run, frame), node.task.input);
  startTimeout(run, frame, node);
  frame.stage = "begin";
  begin(run, frame, node);
}

/** For a task that has done its work and has then been given another input. The work is not repeated. */
function retake(run: Run, frame: Frame, node: TaskNode): void {
  const { input, result = null } = frame.data;
  delete frame.data.input;
  frame.data.input = takeIn(placeOf(run, frame), node.task.input);
  // A task such as `wait` has its input as its result.
  run.finish(frame, typeof input === "object" && result === input ? frame.data.input : result);
}

function leave(run: Run, frame: Frame, node: TaskNode): void {
  if (runExtension(run, frame, "after")) return;
  const { result = null } = frame.data;
  const output = frame.skipped === "bare" ? result : giveOut(placeOf(run, frame), node.task, result);
  if (!frame.owesFinally) {
    complete(run, frame, node, output);
    return;
  }
  frame.data.output = output;
  frame.stage = "close";
  startFinally(run, frame, { status: "completed", output });
}

/** Follows the `finally` of a task that completed. After an error in that list, `retry` runs the rest of it. */
function close(run: Run, frame: Frame, node: TaskNode): void {
  const { output = null, unfinished } = frame.data;
  delete frame.data.unfinished;
  if (unfinished === undefined) complete(run, frame, node, output);
  else startFinally(run, frame, { status: "completed", output }, unfinished as { slot: number; raw: Json });
}

function markWayOut({ history: { path } }: Run, frame: Frame, node: TaskNode): void {
  if (frame.chosen !== undefined) path.markCase(node, frame.chosen);
  else if (frame.catching) path.mark(node, "caught");
  else if (frame.isPassedOver) path.mark(node, "past");
  // A `switch` that chose under an earlier format has only its directive, and its turn is in the trail already.
  else if (frame.directive === undefined) path.mark(node, "own");
}

function complete(run: Run, frame: Frame, node: TaskNode, output: Json): void {
  if (frame.skipped) {
    run.record("task.skipped", frame, { isByHand: true, ...forHistory("output", output) });
    run.history.path.withdrawPass(node);
  } else if (frame.parent !== undefined) run.record("task.completed", frame, forHistory("output", output));
  labelAfterTask(run, frame, output);
  markWayOut(run, frame, node);
  end(run, frame, output, frame.directive ?? node.task.then ?? "continue");
}

function end(run: Run, frame: Frame, output: Json, directive: string): void {
  if (frame.isFinally) {
    retire(run, frame);
    return;
  }
  const parent = run.parentOf(frame);
  run.remove(frame);
  if (parent === undefined) {
    run.ending = { kind: "completed", output };
  } else if (directive === "end") {
    // Inside a `finally`, it ends only that list.
    const list = [...run.lineage(parent)].find(({ isFinally }) => isFinally);
    if (list) unwind(run, list);
    else finishEarly(run, run.frame(ROOT_FRAME), output);
  } else {
    const node = run.taskOf(parent);
    if (node === undefined) follow(run, parent, frame.slot, output, directive);
    else if (parent.around) extensionEnded(run, parent, frame, output);
    else childEnded(stepOf(run, parent, node), behaviourOf(run, node), frame, output);
  }
}

function childEnded(step: Step, behaviour: Behaviour, child: Frame, output: Json): void {
  if (behaviour.childEnded) behaviour.childEnded(step, child, output);
  else step.run.finish(step.frame, output);
}

function follow(run: Run, list: Frame, from: number, data: Json, directive: string): void {
  const tasks = run.list(list.pointer);
  let next = from + 1;
  list.directive = directive === "exit" ? directive : undefined;
  if (directive === "exit") next = tasks.length;
  else if (directive !== "continue") next = tasks.findIndex((task) => task.name === directive);
  if (next < 0) throw new Error(`${list.pointer} has no task named ${directive}`);
  if (next <= from) list.count = (list.count ?? 0) + 1;
  // Going back begins another pass, in which every task runs.
  if (next <= from || (directive !== "continue" && list.hasRun?.returnsTo.includes(next))) list.hasRun = undefined;
  continueList(run, list, next, data);
}

function continueList(run: Run, list: Frame, index: number, data: Json): void {
  const task = run.list(list.pointer)[index];
  if (task === undefined) end(run, list, data, "continue");
  else run.spawn(list, task.pointer, data, index);
}
