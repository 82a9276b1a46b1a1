// The alerts that a scope is sent count each happening once, and so do those of an ancestor that covers it.
import assert from "node:assert/strict";
import { webhookUrl } from "../internet.js";
import { below, pick, sleep } from "../virtual-time.js";

const KINDS = ["faulted", "suspended", "terminated"];
/** A worker may go by its cached copy of a scope for four seconds. */
const SCOPE_CACHE_MS = 5000;

export async function scenario(world, { isBrief }) {
  const ancestor = await world.createScope();
  await ancestor.must("PUT", "/alerts", { on: KINDS, webhook: webhookUrl(ancestor), descendants: true });
  const scope = await world.createScope(undefined, { parent: ancestor });
  await scope.must("PUT", "/alerts", { on: KINDS, webhook: webhookUrl(scope) });
  await scope.publish("fail", [{ fail: { raise: { error: { type: "https://errors.test/failed", status: 500 } } } }]);
  await scope.publish("rest", [{ rest: { wait: "P1D" } }]);
  await sleep(SCOPE_CACHE_MS);
  /** By the webhook's id, by which a receiver knows a repeat. */
  const messages = new Map();
  world.on("webhook", (webhook) => messages.set(webhook.id, webhook));

  async function cause(_each, index) {
    await sleep(below(pick([100, 100, 400_000])));
    const workflow = pick(["fail", "rest"]);
    const { id } = await scope.start(workflow, `a${index}`);
    if (workflow === "fail") return;
    for (const action of ["suspend", "terminate"]) await scope.call("POST", `/instances/${id}/${action}`);
  }
  return async () => {
    await Promise.all(Array.from({ length: isBrief ? 1 + below(2) : 3 + below(4) }, cause));
    await scope.untilIdle();
    await ancestor.untilIdle();
    for (const [receiver, kind] of [scope, ancestor].flatMap((each) => KINDS.map((kind) => [each, kind]))) {
      const alerts = [...messages.values()]
        .flatMap((webhook) => (webhook.scope === receiver ? webhook.content.alerts : []))
        .filter((alert) => alert.scope === scope.id);
      const happened = [...scope.instances.values()].flatMap((each) => each.entries(`instance.${kind}`)).length;
      const told = alerts.reduce((sum, { type, count }) => sum + (type === kind ? count : 0), 0);
      assert.ok(
        told === happened,
        `${happened} instances were ${kind}, and the alerts of ${receiver.id} count ${told}`,
      );
    }
  };
}
