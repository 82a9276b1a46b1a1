// Random workflows end with their right result, whatever fails meanwhile, and the service never blames itself.
import assert from "node:assert/strict";
import { publishRandomWorkflow } from "../random-workflow.js";
import { runInstances } from "../users.js";
import { below } from "../virtual-time.js";

export const hasLargeForm = true;

export function invariants(world) {
  world.on("commit", ({ instance: { id, status, snapshot }, before }) => {
    assert.ok(snapshot.suspension?.reason !== "internal", `${id} was suspended: ${snapshot.suspension?.message}`);
    if (["completed", "cancelled", "terminated"].includes(before?.status))
      assert.ok(status === before.status, `${id} was ${before.status}, and has become ${status}`);
  });
  world.on("log", ({ event, line }) => {
    assert.ok(!event.endsWith("-failed"), `A worker logged ${line}`);
  });
}

export async function scenario(world, { isBrief, isLarge }) {
  const scope = await world.createScope();
  const plan = await publishRandomWorkflow(scope, isLarge ? 1 : 1 + below(isBrief ? 2 : 3));
  return () => runInstances(scope, plan, isLarge ? 200 + below(100) : 1 + below(isBrief ? 2 : 3));
}
