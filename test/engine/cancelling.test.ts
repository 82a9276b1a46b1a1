import { expect, test } from "vitest";
import { cancelOpenTasks } from "../../src/engine/cancelling.ts";
import { newMachine } from "../../src/engine/machine.ts";
import { graphOf } from "../../src/language/graph.ts";
import { compileProgram } from "../../src/language/program.ts";
import { run } from "../support/engine.js";

const NOW = "2030-01-01T01:00:00.000Z";
const LISTEN = "{listen: {to: {one: {with: {type: never}}}}}";
const TASKS = `[
  {choose: {switch: [{always: {then: both}}]}},
  {both: {fork: {branches: [{quick: {set: {}}}, {left: {do: [{deep: ${LISTEN}}]}}, {right: ${LISTEN}}]}}},
  {later: {set: {}}}]`;

function cancel(workflow, frames, trail) {
  const program = compileProgram(workflow);
  const cancelled = cancelOpenTasks(program, frames, trail, Date.parse(NOW));
  const lines = cancelled.history.split("\n").slice(0, -1);
  return { entries: lines.map((line) => JSON.parse(line)), trail: cancelled.trail, program };
}

function cancelWaiting(body) {
  const waiting = run(body);
  const { machine, trail } = waiting.stored();
  return cancel(waiting.workflow, machine.frames, trail);
}

test("the open tasks are cancelled innermost first, and the trail keeps the rest", () => {
  const { entries, trail, program } = cancelWaiting(`do: ${TASKS}`);
  expect(entries.map(({ task }) => task)).toEqual(["deep", "left", "right", "both"]);
  expect(entries.at(-1)).toEqual({ at: NOW, type: "task.cancelled", task: "both", pointer: "/do/1/both" });
  expect(Object.fromEntries(graphOf(program, trail, false).nodes.map(({ name, state }) => [name, state]))).toEqual({
    choose: "completed",
    both: "cancelled",
    quick: "completed",
    left: "cancelled",
    deep: "cancelled",
    right: "cancelled",
    later: undefined,
  });
  expect(trail.cases).toEqual(["0>always"]);
});

test("the entries are those that the interpreter writes when it cancels the same tasks", () => {
  const racing = (rival) =>
    `do: [{race: {fork: {compete: true, branches: [{slow: {do: ${TASKS}}}, {rival: ${rival}}]}}}]`;
  const byInterpreter = run(racing("{wait: PT1H}")).history.filter(({ type }) => type === "task.cancelled");
  const { entries } = cancelWaiting(racing(LISTEN));
  expect(byInterpreter).toHaveLength(5);
  expect(entries.filter(({ task }) => task !== "rival" && task !== "race")).toEqual(byInterpreter);
});

test("a task that has not started is not cancelled", () => {
  const waiting = run(`do: [{outer: {do: [{inner: ${LISTEN}}]}}]`);
  const machine = JSON.parse(waiting.stored().machine.frames);
  machine.frames.at(-1).stage = "enter";
  expect(cancel(waiting.workflow, JSON.stringify(machine)).entries.map(({ task }) => task)).toEqual(["outer"]);
  expect(cancel(waiting.workflow, JSON.stringify(newMachine({}, 0))).entries).toEqual([]);
});
