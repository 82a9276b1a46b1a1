// An acknowledged callback is heard once, however early it comes. A hook's sender gets its own workflow's reply, or
// the fallback, and no reply outlives its instance.
import assert from "node:assert/strict";
import { apiCall } from "../internet.js";
import { LARGE_VALUE } from "../users.js";
import { below, HOUR_MS, pick, sleep } from "../virtual-time.js";

/** As a partner would, it has no key and repeats what got no answer. */
async function post(world, url, body, headers) {
  const path = new URL(url).pathname.slice("/v1".length);
  for (; ; await sleep(500)) {
    const answer = await world.cluster.ask({ method: "POST", path, body, headers: { authorization: "", ...headers } });
    if (answer.status !== 503) return answer;
  }
}

async function callBack(world, scope, id, count) {
  const instance = await scope.start("job", id, { input: { count } });
  await scope.until(`the URL of ${id}`, () => instance.entries("log").length > 0);
  const numbers = Array.from({ length: count }, (_each, n) => n);
  async function send(n) {
    await sleep(below(pick([10, 40_000])));
    const { status } = await post(world, instance.entries("log")[0].message, { n }, { "idempotency-key": `k${n}` });
    assert.equal(status, 202, `The callback ${n} to ${id} got ${status}`);
  }
  await Promise.all(numbers.map(send));
  await scope.until(`${id} to end`, () => instance.hasEnded);
  assert.deepEqual(instance.entries("log")[1]?.message, numbers, `${id} did not hear each callback once`);
}

async function ask(world, scope, url, n) {
  await sleep(below(3000));
  const { status, body } = await post(world, url, { n, text: pick(["", LARGE_VALUE]) });
  assert.ok(status === 202 || (status === 201 && body.n === n), `The request ${n} got ${status} for ${body.n}`);
  // Each lost message costs a minute, until the next sweep, so two can use up the hook's wait.
  const mayBeLate = world.cluster.hasFaulted || world.cluster.struck["lost message"] >= 2;
  assert.ok(status === 201 || mayBeLate, `The request ${n} got no reply, although nothing failed`);
  const hasLogged = (instance) => instance.entries("log")[0]?.message === n;
  await scope.until(`the instance of request ${n}`, () => [...scope.instances.values()].some(hasLogged));
}

const log = (message) => ({ call: "log", with: { message } });

export async function scenario(world, { some }) {
  const scope = await world.createScope({ retention: "PT20M", maxActive: 15 });
  const to = { any: [{ with: { type: "weir.callback" } }], until: "${ length == $workflow.input.count }" };
  await scope.publish("job", [
    { show: log("${ $workflow.callbackUrl }") },
    { ask: apiCall(scope, "ask") },
    { hear: { listen: { to } } },
    { heard: log("${ map(.body.n) | sort }") },
  ]);
  await scope.publish(
    "serve",
    [
      { show: log("${ .[0].data.body.n }") },
      { work: apiCall(scope, "work", "?ms=30") },
      { reply: { call: "respond", with: { status: 201, body: "${ $workflow.input[0].data.body }" } } },
    ],
    { schedule: { on: { one: { with: { type: "asked" } } } } },
  );
  const { url } = await scope.must("POST", "/hooks", { type: "asked", request: true, waitSeconds: 120 });

  return async () => {
    const parts = [
      ...["j0", "j1"].map((id) => () => callBack(world, scope, id, 1 + below(3))),
      ...[0, 1, 2].map((n) => () => ask(world, scope, url, n)),
    ];
    await Promise.all(some(parts).map((play) => play()));
    await scope.untilIdle();
    await scope.until(
      "the clean-up",
      () => [...scope.instances.values()].every((each) => each.isCleanedUp),
      2 * HOUR_MS,
    );
    await scope.untilIdle();
    assert.deepEqual(
      [...scope.rows("reply|")].map(({ key }) => key),
      [],
      "Replies outlive their instances",
    );
  };
}
