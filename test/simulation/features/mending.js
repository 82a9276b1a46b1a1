// Mends race with each other and with cancels, answers, events and timers. Each that is accepted takes effect once.
import assert from "node:assert/strict";
import { apiCall } from "../internet.js";
import { cloudEvent } from "../scope.js";
import { below, DAY_MS, pick, sleep } from "../virtual-time.js";

/** Each mend has a mark, which is its reason and is also in the data that it gives. */
const MENDS = {
  input: (mark) => ["retry", { input: { mark } }],
  context: (mark) => ["retry", { context: { mark } }],
  version: (mark) => ["retry", { version: "2.0.0", context: { other: mark } }],
  skip: (mark) => ["skip", { output: { mark } }],
  plain: () => ["retry", {}],
};

async function publish(scope) {
  const tasks = (markOf) => {
    const check = { set: { mark: `\${ .mark // ${markOf} // error }` } };
    const branches = [
      { work: { do: [{ pause: { wait: "PT1S" } }, { check }, { send: apiCall(scope, "send", "?mark=\\(.mark)") }] } },
      { slow: apiCall(scope, "slow", "?ms=3000") },
      { nap: { wait: "PT20S" } },
      { hear: { listen: { to: { one: { with: { type: "go", subject: "${ $workflow.id }" } } } } } },
      { ask: { call: "approval", with: { title: "Go on?", assignees: ["a"] } } },
    ];
    return [{ all: { fork: { branches } } }];
  };
  await scope.publish("order", tasks("$context.mark"));
  const fixed = JSON.stringify([{ added: { set: {} } }, ...tasks("$context.other // $context.mark")]);
  const document = JSON.stringify({ dsl: "1.0.0", namespace: "tests", name: "order", version: "2.0.0" });
  await scope.must("POST", "/workflows", `document: ${document}\ndo: ${fixed}`);
}

export async function scenario(world, { some }) {
  const scope = await world.createScope();
  await publish(scope);
  /** By mark, the status that its request got. */
  const statuses = new Map();

  async function mendOnce({ id }, kind) {
    const mark = `${id}-${kind}-${statuses.size}`;
    const [action, body] = MENDS[kind](mark);
    statuses.set(mark, undefined);
    const { status } = await scope.callOnce("POST", `/instances/${id}/${action}`, { ...body, reason: mark });
    assert.ok([200, 409, 503].includes(status), `The mend ${mark} got ${status}`);
    statuses.set(mark, status);
  }

  async function answer(instance) {
    const { waitingFor } = await scope.must("GET", `/instances/${instance.id}`);
    const approval = waitingFor.find((each) => each.approval)?.approval;
    if (approval) await scope.call("POST", `/approvals/${approval}/decisions`, { outcome: "approve", by: "a" });
    await scope.call(
      "POST",
      `/instances/${instance.id}/events`,
      cloudEvent("go", instance.id, { subject: instance.id }),
    );
  }

  async function runOne(id) {
    const instance = await scope.start("order", id, { version: "1.0.0" });
    await scope.until(`${id} to fault`, () => instance.status === "faulted", DAY_MS);
    const soon = async (work) => sleep(below(pick([5, 200, 25_000]))).then(work);
    const cancels = below(4) === 0;
    await Promise.all([
      ...[1, 2, 3].map(() => soon(() => mendOnce(instance, pick(Object.keys(MENDS))))),
      soon(() => answer(instance)),
      cancels && soon(() => scope.call("POST", `/instances/${id}/cancel`)),
    ]);
    for (let round = 0; !["completed", "cancelled"].includes(instance.status); round++) {
      assert.ok(round < 1000, `${id} is still ${instance.status}`);
      await (instance.status === "faulted" ? mendOnce(instance, "input") : answer(instance));
      await sleep(30_000);
    }
    await Promise.all([1, 2].map(() => scope.must("POST", `/instances/${id}/restart`, { id: `${id}-again` })));
  }

  function check(instance, audit) {
    const { id, status } = instance;
    const accepted = instance.entries("instance.retried").map(({ reason }) => reason);
    for (const [mark, got] of [...statuses].filter(([each]) => each.startsWith(`${id}-`))) {
      const times = accepted.filter((each) => each === mark).length;
      assert.ok(
        got === 503 ? times <= 1 : times === Number(got === 200),
        `${mark} got ${got}, and is told ${times} times`,
      );
      assert.equal(audit.filter(({ details }) => details.reason === mark).length, times, `The audit trail of ${mark}`);
    }
    const effective = accepted.filter((mark) => !mark.includes("-plain-"));
    assert.ok(effective.length <= 1, `${id} was mended by each of ${effective}`);
    const sent = scope.requests.filter((each) => each.instance === id && each.query.has("mark"));
    for (const { query } of sent) assert.equal(query.get("mark"), effective[0]);
    const keys = new Set(sent.map(({ key }) => key)).size;
    assert.ok(status === "completed" ? keys === 1 : keys <= 1, `${id} is ${status}, and sent ${keys} keys`);
    assert.equal(instance.snapshot.workflow.version, effective[0]?.includes("-version-") ? "2.0.0" : "1.0.0");
    const completed = instance.entries("task.completed").map(({ task }) => task);
    assert.equal(new Set(completed).size, completed.length, `${id} completed a task twice: ${completed}`);

    const again = `${id}-again`;
    assert.deepEqual(
      instance.entries("instance.restarted").map((entry) => entry.instance),
      [again],
    );
    assert.equal(scope.instances.get(again).history[0].restartOf, id);
    assert.equal(audit.filter(({ details }) => details.restartedAs === again).length, 1, `The audit trail of ${again}`);
  }

  return async () => {
    const ids = some(["m1", "m2"]);
    await Promise.all(ids.map(runOne));
    await scope.untilIdle();
    const { items: audit } = await scope.must("GET", "/audit?limit=1000");
    for (const id of ids) check(scope.instances.get(id), audit);
  };
}
