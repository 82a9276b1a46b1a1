// A `finally` runs once for each start of its task, innermost first, however the task ends and whatever fails meanwhile.
import assert from "node:assert/strict";
import { apiCall } from "../internet.js";
import { below, DAY_MS, pick, sleep } from "../virtual-time.js";

export async function scenario(world, { isBrief, some }) {
  const scope = await world.createScope({ scopeRequestsPerDay: pick([isBrief ? 3 : 6, 1000]), autoResume: true });
  const undone = (name, tasks) => ({
    [name]: {
      do: tasks,
      metadata: { finally: [{ [`undo-${name}`]: apiCall(scope, `undo-${name}`, "?\\($outcome.status)") }] },
    },
  });
  const rest = { rest: { wait: "PT1M" } };
  await scope.publish("child", [undone("child", [rest])]);
  const child = { below: { run: { workflow: { namespace: "tests", name: "child", version: "latest", input: {} } } } };
  const pay = { pay: apiCall(scope, "pay", "?\\($workflow.input.query)") };
  await scope.publish("trip", [
    undone("outer", [{ both: { fork: { branches: [child, undone("inner", [pay, rest])] } } }]),
  ]);

  async function runOne(id) {
    const how = pick(["complete", "cancel", "cancel", "fault"]);
    const instance = await scope.start("trip", id, { input: { query: how === "fault" ? "busy" : "" } });
    await sleep(below(pick([100, 1000, 70_000])));
    if (how === "cancel" && below(3) === 0) await scope.call("POST", `/instances/${id}/suspend`);
    for (let times = how === "cancel" ? pick([1, 2]) : 0; times > 0; times--)
      await scope.call("POST", `/instances/${id}/cancel`);
    await scope.until(`${id} to end`, () => instance.hasEnded, 30 * DAY_MS);
    if (instance.status === "faulted") {
      await scope.call("POST", `/instances/${id}/retry`);
      await scope.until(`${id} to complete after its retry`, () => instance.status === "completed", 30 * DAY_MS);
    }
    assert.ok(instance.status === "completed" || how === "cancel", `${id} is ${instance.status}`);
  }

  function checkUndone(instance) {
    const count = (type, name) => instance.entries(type).filter(({ task }) => task === name).length;
    for (const name of ["outer", "inner", "child"]) {
      const sent = scope.requests.filter(({ url }) => url.includes(`/${instance.id}/undo-${name}?`));
      const counts = [count("task.completed", `undo-${name}`), new Set(sent.map(({ key }) => key)).size];
      const starts = count("task.started", name);
      assert.deepEqual(
        counts,
        [starts, starts],
        `${instance.id} started ${name} ${starts} times, and undid it ${counts}`,
      );
    }
  }

  // Workers' clocks differ, so this goes by the order of the commits.
  world.on("commit", ({ scope: where, instance, entries }) => {
    if (where !== scope || !entries.some(({ type, task }) => type === "task.started" && task === "undo-outer")) return;
    for (const { instance: id } of instance.entries("child.started"))
      assert.ok(scope.instances.get(id)?.hasEnded, `${instance.id} undid itself before its child ${id} had ended`);
  });

  return async () => {
    await Promise.all(some(["t1", "t2"]).map(runOne));
    await scope.untilIdle();
    for (const instance of scope.instances.values()) checkUndone(instance);
  };
}
