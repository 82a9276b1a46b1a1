// Cancelling or terminating an instance ends every task and every child that it had started.
import assert from "node:assert/strict";
import { apiCall } from "../internet.js";
import { below, pick, sleep } from "../virtual-time.js";

const OPENED_BY = { "task.started": 1, "task.completed": -1, "task.faulted": -1, "task.cancelled": -1 };

/** By task, how many more times it started than ended. */
function openTasksIn(history) {
  // A move to another version changes pointers.
  const field = history.some(({ type }) => type === "instance.migrated") ? "task" : "pointer";
  const open = new Map();
  /** The task that a `retry` took on. It has faulted, and can end once more without another start. */
  let [lastFaulted, reopened] = [];
  for (const { type, [field]: task } of history) {
    if (type === "instance.retried") reopened = lastFaulted;
    if (OPENED_BY[type] === undefined) continue;
    if (type === "task.faulted") lastFaulted = task;
    if (task !== reopened || type === "task.started") open.set(task, (open.get(task) ?? 0) + OPENED_BY[type]);
    if (task === reopened) reopened = undefined;
  }
  return open;
}

export function invariants(world) {
  world.on("end", ({ scope }) => {
    for (const { id, status, history } of scope.instances.values()) {
      if (status !== "cancelled" && status !== "terminated") continue;
      for (const [pointer, count] of openTasksIn(history)) {
        const problem = count > 0 ? "is still started" : "has ended more often than it started";
        assert.ok(count === 0, `${scope.id}/${id} is ${status}, and its task ${pointer} ${problem}`);
      }
    }
  });
}

export async function scenario(world, { some }) {
  const scope = await world.createScope();
  await scope.publish("child", [{ rest: { wait: "P1D" } }]);
  const branches = [
    { rest: { do: [{ inner: { wait: "P1D" } }] } },
    { hear: { listen: { to: { one: { with: { type: "never" } } } } } },
    { send: apiCall(scope, "send", "?ms=800") },
    { ask: { call: "approval", with: { title: "Go on?", assignees: ["a"] } } },
    { below: { run: { workflow: { namespace: "tests", name: "child", version: "latest", input: {} } } } },
  ];
  await scope.publish("parent", [{ all: { fork: { branches } } }]);

  async function stopOne(id) {
    const instance = await scope.start("parent", id);
    await sleep(below(pick([100, 1000, 30_000])));
    if (below(4) === 0) await scope.call("POST", `/instances/${id}/suspend`);
    const [action, status] = pick([
      ["cancel", "cancelled"],
      ["terminate", "terminated"],
    ]);
    await scope.call("POST", `/instances/${id}/${action}`);
    assert.equal(`${id} is ${instance.status}`, `${id} is ${status}`);
  }
  return async () => {
    await Promise.all(some(["p1", "p2"]).map(stopOne));
    await scope.untilIdle();
    for (const { id, hasEnded } of scope.instances.values()) assert.ok(hasEnded, `The child ${id} outlives its parent`);
  };
}
