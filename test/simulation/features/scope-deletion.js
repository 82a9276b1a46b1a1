// Once the deletion of a busy scope is answered, it and its children accept nothing, and all their data goes.
import assert from "node:assert/strict";
import { apiCall } from "../internet.js";
import { cloudEvent } from "../scope.js";
import { LARGE_VALUE } from "../users.js";
import { below, nowMs, pick, sleep } from "../virtual-time.js";

/** Longer than a worker caches a scope. */
const WRITE_ON_FOR_MS = 6000;

async function publishWork(scope) {
  const tasks = [{ send: apiCall(scope, "send", "?ms=300") }, { rest: { wait: "PT2S" } }];
  await scope.publish("work", tasks, { schedule: { on: { one: { with: { type: "work" } } } } });
}

export async function scenario(world, { isBrief }) {
  const tenant = await world.createScope({}, { parent: null });
  const root = await world.createScope({}, { parent: tenant });
  const doomed = isBrief && below(4) > 0 ? [root] : [root, await world.createScope({}, { parent: root })];
  for (const scope of [tenant, ...doomed]) await publishWork(scope);
  let deletedAtMs = Number.POSITIVE_INFINITY;
  let stopAtMs = Number.POSITIVE_INFINITY;

  async function write(scope, id) {
    const sentAtMs = nowMs();
    const [path, body] = pick([
      ["/workflows/work/instances", { id, input: pick([{}, {}, LARGE_VALUE]) }],
      ["/events", cloudEvent("work", id)],
    ]);
    const { status } = await scope.callOnce("POST", path, body);
    // A worker that stalls after its write has landed gives a true answer, however late.
    const lateMs = (world.cluster.hasStalled ? sentAtMs : nowMs()) - deletedAtMs;
    assert.ok(status >= 300 || lateMs <= 0, `POST ${scope.id}${path} got ${status}, ${lateMs} ms after the deletion`);
  }

  async function keepBusy(scope) {
    // A deletion that is stalled for minutes must not be met by thousands of writes.
    for (let count = 0; nowMs() < stopAtMs; count++) {
      await Promise.all([write(scope, `w${count}`), sleep(count < (isBrief ? 4 : 30) ? below(1500) : 3000)]);
    }
  }

  async function remove() {
    await sleep(below(3000));
    for (const scope of doomed) scope.isDoomed = true;
    // A deletion that is repeated after a lost answer finds no scope.
    const { status } = await root.call("DELETE", "");
    assert.ok(status === 204 || (status === 404 && world.cluster.hasFaulted), `The deletion got ${status}`);
    if (status === 204) deletedAtMs = nowMs();
    stopAtMs = nowMs() + WRITE_ON_FOR_MS;
  }

  return async () => {
    const [survivor] = await Promise.all([tenant.start("work", "survivor"), remove(), ...doomed.map(keepBusy)]);
    await tenant.until("the parent's instance to complete", () => survivor.status === "completed");
    for (const scope of doomed) {
      await scope.untilIdle();
      const { status } = await scope.call("GET", "");
      assert.ok(status === 404, `The deleted scope ${scope.id} answers ${status}`);
      // The purge waits only as long as a storage call can take, and a stalled worker can write after that.
      if (world.cluster.hasStalled) continue;
      const keys = [...scope.rows()].map(({ key }) => key);
      const left = [...keys, ...scope.blobNames];
      assert.ok(left.length === 0, `The deleted scope ${scope.id} has left ${left}`);
    }
  };
}
