// An ancestor's tick starts one instance in each scope that inherits it, and none in any other. An inherited trigger
// starts once, and its listen outlasts the disabling of its version.
import assert from "node:assert/strict";
import { cloudEvent } from "../scope.js";
import { below, MINUTE_MS, nowMs, pick, sleep } from "../virtual-time.js";

const DONE = [{ note: { set: { done: true } } }];
const startsOf = (scope, workflow) =>
  [...scope.instances.values()].filter(({ snapshot }) => snapshot.workflow.name === workflow);
const ticksOf = (scope) => startsOf(scope, "tick").map((each) => each.entries("instance.created")[0].schedule);

const WORKFLOWS = {
  tick: () => [DONE, { schedule: pick([{ every: "PT3M" }, { cron: "*/3 * * * *" }]) }],
  rest: () => [[{ nap: { wait: "PT20S" } }], { schedule: { after: "PT2M" } }],
  order: () => [
    [{ hear: { listen: { to: { one: { with: { type: "paid" } } } } } }],
    { schedule: { on: { one: { with: { type: "ordered" } } } } },
  ],
};

export async function scenario(world, { isBrief, some }) {
  const parent = await world.createScope({}, { parent: null });
  const child = (of = parent) => world.createScope({}, { parent: of });
  const names = some(Object.keys(WORKFLOWS));
  const heirs = [await child()];
  if (!isBrief) heirs.push(await child(heirs[0]));
  for (const each of heirs) await each.must("PUT", "", { inherit: true });
  /** Other children, which the ticks must reach late or not at all. */
  const others = {};
  for (const role of names.includes("tick") ? some(["overrider", "stranger", "late"]) : [])
    others[role] = await child();
  const { overrider, stranger, late } = others;
  await overrider?.must("PUT", "", { inherit: true });
  await overrider?.publish("tick", DONE);
  for (const name of names) await parent.publish(name, ...WORKFLOWS[name]());
  world.on("commit", ({ scope, before }) => {
    if (before || !heirs.includes(scope)) return;
    const live = startsOf(scope, "rest").filter(({ hasEnded }) => !hasEnded);
    assert.ok(live.length <= 1, `${scope.id} runs ${live.length} instances of a schedule with \`after\` at once`);
  });
  const disable = (name) => parent.must("POST", `/workflows/${name}/versions/1.0.0/disable`);
  const rounds = isBrief ? 1 : 3;

  /** Lets so many rounds pass without faults. Disabling ends a round that is under way, so the last minute's does not count. */
  async function runUntilDisabled(name) {
    await sleep(Math.max(0, world.cluster.calmFromMs - nowMs()) + 3 * (rounds + 1) * MINUTE_MS);
    const untilMs = nowMs() - MINUTE_MS;
    await disable(name);
    await Promise.all([parent, ...heirs, ...Object.values(others)].map((each) => each.untilIdle()));
    return untilMs;
  }

  async function tick() {
    await sleep(below(20_000));
    await late?.must("PUT", "", { inherit: true });
    const joinedAtMs = nowMs() + world.cluster.maxClockSkewMs;
    const untilMs = await runUntilDisabled("tick");
    const since = (scope, fromMs) =>
      ticksOf(scope)
        .filter((each) => Date.parse(each) > fromMs && Date.parse(each) < untilMs)
        .sort();
    assert.ok(since(parent, joinedAtMs).length >= rounds, "The parent's schedule hardly ticked");
    if (late)
      assert.deepEqual(since(late, joinedAtMs), since(parent, joinedAtMs), "A scope that joined later missed a tick");
    for (const each of heirs)
      assert.deepEqual(since(each, 0), since(parent, 0), `${each.id} did not have each of its ancestor's ticks once`);
    const strays = (overrider ? ticksOf(overrider).length : 0) + (stranger?.instances.size ?? 0);
    assert.equal(strays, 0, "A tick reached a scope that does not inherit it");
  }

  async function rest() {
    await runUntilDisabled("rest");
    for (const each of heirs)
      assert.ok(startsOf(each, "rest").length >= rounds, `${each.id} hardly ran the schedule with \`after\``);
  }

  async function order() {
    await sleep(below(20_000));
    for (const each of heirs) await each.must("POST", "/events", cloudEvent("ordered", "o1"));
    for (const each of heirs)
      await each.until("the order to wait", () => startsOf(each, "order")[0]?.status === "waiting");
    await disable("order");
    await sleep(Math.max(0, world.cluster.calmFromMs - nowMs()) + 12 * MINUTE_MS);
    for (const each of heirs) await each.must("POST", "/events", cloudEvent("paid", "p1"));
    for (const each of heirs) {
      await each.untilIdle();
      assert.deepEqual(
        startsOf(each, "order").map(({ status }) => status),
        ["completed"],
        `${each.id} did not run its inherited order to the end, once`,
      );
    }
  }

  return () => Promise.all(names.map((name) => ({ tick, rest, order })[name]()));
}
