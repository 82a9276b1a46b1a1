// The partner never sees more than its throttle allows. Without faults, the room is used and a waiter costs a few commits.
import assert from "node:assert/strict";
import { apiCall } from "../internet.js";
import { publishRandomWorkflow } from "../random-workflow.js";
import { runInstances } from "../users.js";
import { below, HOUR_MS, nowMs, pick, random, sleep } from "../virtual-time.js";

export const hasLargeForm = true;

/** By scope, the most that any of its throttles has allowed so far. */
const allowed = new WeakMap();
const RETRY_AFTER_MS = 30_000;
/** A request that had its pass before a 429 came may still leave within this time. */
const UNDER_WAY_MS = 750;

function throttle(scope, { requests, perMs, concurrent }) {
  allowed.set(scope, { requests, perMs, concurrent });
  const per = requests && { milliseconds: perMs };
  return scope.must("PUT", "/throttles/partner", { host: "api.test", requests, per, concurrent });
}

export function invariants(world) {
  const { cluster } = world;
  world.on("request", ({ scope }) => {
    if (!allowed.has(scope) || scope.isDoomed) return;
    const { requests = Infinity, perMs = 0, concurrent = Infinity } = allowed.get(scope);
    // Each worker goes by its own clock.
    const recent = scope.requests.filter(({ atMs }) => atMs > nowMs() - perMs + cluster.maxClockSkewMs);
    assert.ok(recent.length <= requests, `${scope.id} sent ${recent.length} requests within its throttle's span`);
    // A worker that stands still for longer than the work timeout loses its share, and cannot know.
    const open = scope.requests.filter(({ isOpen, worker }) => isOpen && !worker.isDown);
    assert.ok(open.length <= concurrent || cluster.hasStalled, `${scope.id} has ${open.length} requests in flight`);

    const refusal = scope.requests.findLast(({ status }) => status === 429);
    const sinceMs = nowMs() - (refusal?.answeredAtMs ?? -Infinity);
    const isEarly =
      sinceMs > UNDER_WAY_MS + cluster.maxClockSkewMs && sinceMs < RETRY_AFTER_MS - cluster.maxClockSkewMs;
    assert.ok(!isEarly || cluster.hasFaulted, `${scope.id} sent a request ${sinceMs} ms after a 429`);
  });
  world.on("end", ({ scope }) => {
    assert.ok([...scope.rows("waiter|")].length === 0, `${scope.id} has waiters left in line`);
  });
}

const refusedOnce = (scope, name = "refused", takesMs = 30) => ({
  try: [{ ask: apiCall(scope, name, `?ms=${takesMs}&busy=429&retryAfter=${RETRY_AFTER_MS / 1000}`) }],
  catch: { retry: { limit: { attempt: { count: 1 } } } },
});

/** Many instances of one call wait for far longer than its timeout. */
async function crowd(world, count, requests) {
  const scope = await world.createScope({ maxActive: 15 });
  const limits = { requests, perMs: 5000 };
  await throttle(scope, limits);
  world.cluster.aimAt(scope, "gate|", "stall");
  await scope.publish("ask", [{ ask: { ...apiCall(scope, "ask", "?ms=30"), timeout: { after: "PT4S" } } }]);
  let commits = 0;
  world.on("commit", (commit) => {
    if (commit.scope === scope) commits++;
  });
  return async () => {
    const instances = await Promise.all(Array.from({ length: count }, (_, index) => scope.start("ask", `c${index}`)));
    await scope.until("the crowd to end", () => instances.every(({ hasEnded }) => hasEnded), 2 * HOUR_MS);
    if (world.cluster.hasFaulted || world.cluster.hasUnreliableQueue) return;
    assert.deepEqual(new Set(instances.map(({ status }) => status)), new Set(["completed"]));
    const tookMs = scope.requests.at(-1).atMs - scope.requests[0].atMs;
    const leastMs = (Math.ceil(count / limits.requests) - 1) * limits.perMs;
    assert.ok(tookMs < leastMs * 1.3 + 2000, `The crowd took ${tookMs} ms, where ${leastMs} are needed`);
    assert.ok(commits <= count * 8, `${count} waiters cost ${commits} commits`);
  };
}

/** Each 429 comes while the next call has its pass, and waits for its time to leave. */
async function refusals(world) {
  const scope = await world.createScope();
  await throttle(scope, { requests: 1, perMs: 700 });
  const branches = ["a", "b", "c"].map((name) => ({ [name]: refusedOnce(scope, name, 600) }));
  await scope.publish("refused", [{ all: { fork: { branches } } }]);
  return async () => {
    const instance = await scope.start("refused", "refused");
    await scope.until("the refused calls to be repeated", () => instance.hasEnded, 4 * HOUR_MS);
    if (world.cluster.hasFaulted) return;
    for (const { answeredAtMs, worker } of scope.requests.filter(({ status }) => status === 429)) {
      const next = scope.requests.find((each) => each.worker === worker && each.atMs > answeredAtMs);
      const sinceMs = (next?.atMs ?? Infinity) - answeredAtMs;
      assert.ok(sinceMs > UNDER_WAY_MS, `The worker that got a 429 sent another request ${sinceMs} ms later`);
    }
  };
}

/** Random workflows, slow calls and a 429, with commands, under a throttle that is raised or deleted on the way. */
async function mixture(world, isBrief) {
  const scope = await world.createScope();
  const rate = { requests: pick([1, 3]), perMs: pick([3000, 60_000]) };
  const limits = pick([rate, { concurrent: 2 }, { ...rate, concurrent: pick([1, 2]) }, undefined]);
  if (limits) await throttle(scope, limits);
  world.cluster.aimAt(scope, "gate|", "stall");
  const plan = await publishRandomWorkflow(scope, isBrief ? 1 : undefined);
  const slow = (name) => ({ [name]: apiCall(scope, name, `?ms=${pick([400, 45_000])}`) });
  await scope.publish("rude", [{ all: { fork: { branches: [slow("a"), { b: refusedOnce(scope) }, slow("c")] } } }]);

  async function change() {
    await sleep(below(100_000));
    if (random() < 0.5) return throttle(scope, { ...limits, requests: limits.requests && limits.requests + 2 });
    allowed.delete(scope);
    return scope.call("DELETE", "/throttles/partner");
  }
  async function runRude() {
    const instance = await scope.start("rude", "rude");
    await scope.until("the refused call to be repeated", () => instance.hasEnded, 4 * HOUR_MS);
    assert.equal(instance.status, "completed");
  }
  return () => Promise.all([runInstances(scope, plan, isBrief ? 1 : 2 + below(3)), runRude(), limits && change()]);
}

export async function scenario(world, { isBrief, isLarge, some }) {
  const crowded = () => (isBrief ? crowd(world, 5, 2) : crowd(world, isLarge ? 200 : 12, 5));
  const parts = some([crowded, () => mixture(world, isBrief), () => refusals(world)]);
  const plays = await Promise.all(parts.map((setUp) => setUp()));
  return () => Promise.all(plays.map((play) => play()));
}
