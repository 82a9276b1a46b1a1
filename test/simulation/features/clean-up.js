// An instance is cleaned up after its retention and not before, and leaves no rows or blobs but its marker.
import assert from "node:assert/strict";
import { publishRandomWorkflow } from "../random-workflow.js";
import { cloudEvent } from "../scope.js";
import { kindOf, LASTING } from "../stored.js";
import { LARGE_VALUE, runInstances } from "../users.js";
import { below, DAY_MS, HOUR_MS, MINUTE_MS, nowMs, sleep } from "../virtual-time.js";

/** Longer than the faults last, so that no repeated start finds its instance gone. */
const RETENTION_MS = 20 * MINUTE_MS;

export function invariants(world) {
  world.on("commit", ({ instance: { id, isCleanedUp, snapshot } }) => {
    if (!isCleanedUp) return;
    const earliestMs = snapshot.ended?.cleanUpAtMs - world.cluster.maxClockSkewMs;
    assert.ok(nowMs() >= earliestMs, `${id} was cleaned up before its retention was over`);
  });
}

/** Each of these writes a large input to a blob before it finds that it cannot start. */
async function startInVain(scope) {
  const refuse = async (body) => {
    const { status } = await scope.call("POST", "/workflows/hold/instances", { ...body, input: LARGE_VALUE });
    assert.ok(status === 409, `A start that had to be refused got ${status}`);
  };
  await scope.start("hold", "holder", { subject: "taken" });
  await Promise.all([
    refuse({ id: "holder" }),
    refuse({ id: "second", subject: "taken" }),
    scope.must("POST", "/events", cloudEvent("hold", "skipped", { subject: "taken", data: LARGE_VALUE })),
  ]);
}

export async function scenario(world, { isBrief, some }) {
  const scope = await world.createScope({ retention: `PT${RETENTION_MS / MINUTE_MS}M` });
  const plan = await publishRandomWorkflow(scope, isBrief ? 1 : undefined);
  await scope.publish("hold", [{ rest: { wait: "PT1H" } }], { schedule: { on: { one: { with: { type: "hold" } } } } });

  return async () => {
    const parts = [() => runInstances(scope, plan, isBrief ? 1 : 1 + below(3), 0.7), () => startInVain(scope)];
    await Promise.all(some(parts).map((play) => play()));
    const instances = () => [...scope.instances.values()];
    await scope.until("the clean-up", () => instances().every(({ isCleanedUp }) => isCleanedUp), 2 * HOUR_MS);
    // A scope's events are kept for a day at least.
    await sleep(DAY_MS);
    await scope.untilIdle();
    const keys = [...scope.rows()].map(({ key }) => key);
    const left = keys.filter((key) => !LASTING.includes(kindOf(key.replace(/^d\|[^|]+\|/, ""))));
    assert.ok(left.length === 0, `These rows outlive retention: ${left}`);
    assert.ok(scope.blobNames.length === 0, `${scope.blobNames.length} blobs of ${scope.id} outlive retention`);
    const { status } = await scope.call("GET", `/instances/${instances()[0].id}`);
    assert.ok(status === 410, `An instance that was cleaned up answers ${status}`);
  };
}
