// Each time that an instance started with `notify` ends, its caller is told once, with the status that it ended in.
import assert from "node:assert/strict";
import { apiCall, webhookUrl } from "../internet.js";
import { below, pick, sleep } from "../virtual-time.js";

const ENDINGS = ["completed", "faulted", "cancelled", "terminated"];

export async function scenario(world, { isBrief, some }) {
  const scope = await world.createScope();
  const tasks = {
    quick: { set: '${ "x" * 20000 }' },
    call: apiCall(scope, "call"),
    fail: { raise: { error: { type: "https://errors.test/failed", status: 500 } } },
    rest: { wait: "PT2M" },
  };
  const workflows = some(Object.keys(tasks));
  for (const name of workflows) await scope.publish(name, [{ [name]: tasks[name] }]);
  /** By the webhook's id, by which a receiver knows a repeat. */
  const told = new Map();
  world.on("webhook", (webhook) => webhook.scope === scope && told.set(webhook.id, webhook.content));

  async function cause(_each, index) {
    await sleep(below(20_000));
    const workflow = pick(workflows);
    const { id } = await scope.start(workflow, `n${index}`, { notify: { url: webhookUrl(scope) } });
    await sleep(below(5000));
    await scope.call("POST", `/instances/${id}/${pick(["retry", "cancel", "terminate"])}`);
  }
  return async () => {
    await Promise.all(Array.from({ length: isBrief ? 1 : 3 + below(5) }, cause));
    await scope.untilIdle();
    const endings = [...scope.instances.values()].flatMap((instance) =>
      ENDINGS.flatMap((status) => instance.entries(`instance.${status}`).map(() => `${instance.id} ${status}`)),
    );
    assert.ok(endings.length >= scope.instances.size);
    assert.deepEqual([...told.values()].map(({ id, status }) => `${id} ${status}`).sort(), endings.sort());
  };
}
