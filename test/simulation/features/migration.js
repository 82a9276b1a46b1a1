// Migrations race with answers, events, timers and calls. Each task still runs once, and each wait ends as it would have.
import assert from "node:assert/strict";
import { definition } from "../../support/definition.js";
import { apiCall } from "../internet.js";
import { cloudEvent } from "../scope.js";
import { below, pick, sleep } from "../virtual-time.js";

const VERSIONS = ["1.0.0", "2.0.0", "3.0.0"];
const REST_MS = 40_000;

/** Each version has its tasks in other places, and the last calls the approval by another name. */
function tasksOf(scope, version) {
  const shift = VERSIONS.indexOf(version);
  const padded = (...tasks) => [...Array.from({ length: shift }, (_, at) => ({ [`pad${at}`]: { set: {} } })), ...tasks];
  const marked = (name, ...tasks) => ({ [`in-${name}`]: { do: padded(...tasks, { mark: { set: { name } } }) } });
  // Every attempt times out, so the call never has a definite answer and must keep its key.
  const retry = { delay: "PT20S", limit: { attempt: { count: 2 } } };
  const call = { ...apiCall(scope, "pay", "?busy&ms=86400000"), timeout: { after: "PT2S" } };
  const pay = { guard: { try: padded({ pay: call }), catch: { retry, then: "continue" } } };
  const branches = [
    marked("ask", {
      [nameOfAsk(version)]: { call: "approval", with: { title: "Go on?", assignees: ["a", "b"], rule: "all" } },
    }),
    marked("hear", { hear: { listen: { to: { one: { with: { type: "go", subject: "${ $workflow.id }" } } } } } }),
    marked("rest", { rest: { wait: `PT${REST_MS / 1000}S` } }),
    marked("send", { each: { for: { in: "[1, 2]" }, do: padded({ send: apiCall(scope, "send", "-\\($item)") }) } }),
    marked("pay", pay),
  ];
  const rotated = [...branches.slice(shift), ...branches.slice(0, shift)];
  return padded({ all: { fork: { branches: rotated } } }, { done: { set: "${ map(.name) | sort }" } });
}

const nameOfAsk = (version) => (version === "3.0.0" ? "approve" : "ask");

export async function scenario(world, { isBrief, some }) {
  const scope = await world.createScope();
  world.on("commit", (commit) => commit.scope === scope && checkWaitsKept(commit));
  for (const version of VERSIONS)
    await scope.must("POST", "/workflows", definition(tasksOf(scope, version), { name: "order", version }));

  async function keepMoving(instance) {
    for (let left = isBrief ? 3 : 6; left > 0 && !instance.hasEnded; left--) {
      await sleep(below(pick([50, 2000, 20_000])));
      const from = instance.snapshot.workflow.version;
      const version = pick(VERSIONS.filter((each) => each !== from));
      const body = { version, mapping: { [nameOfAsk(from)]: nameOfAsk(version) }, reason: `move ${left}` };
      const { status, body: answer } = await scope.call("POST", `/instances/${instance.id}/migrate`, body);
      const moves = instance.entries("instance.migrated").filter(({ reason }) => reason === body.reason).length;
      // An instance that was unloaded at a padding task does not fit a version that has fewer of those.
      const isGone = ({ pointer }) => Number(/\/pad(\d)$/.exec(pointer)?.[1]) >= VERSIONS.indexOf(version);
      if (answer.code === "misfit" && moves === 0 && answer.errors.every(isGone)) continue;
      // A request that is repeated after a lost answer finds the instance on its version.
      const isExplained =
        status === 200 ? moves === 1 : answer.code === "wrong-state" && (moves === 1 || instance.hasEnded);
      assert.ok(isExplained, `A move of ${instance.id} landed ${moves} times, and got ${status}: ${answer.detail}`);
    }
  }

  async function answer(instance) {
    await scope.until(`${instance.id} to ask`, () => instance.entries("approval.opened").length > 0);
    const [{ approval }] = instance.entries("approval.opened");
    for (const by of ["a", "b"]) {
      await sleep(below(pick([100, 30_000])));
      await scope.call("POST", `/approvals/${approval}/decisions`, { by, outcome: "approve" });
    }
  }

  async function sendEvent(instance) {
    await scope.until(`${instance.id} to listen`, () => entriesOf(instance, "task.started", "hear").length > 0);
    const isListening = () => instance.snapshot.bookmarks.some(({ need }) => need.kind === "event");
    await scope.until(`${instance.id} to wait for its event`, isListening);
    await sleep(below(pick([100, 30_000])));
    await scope.must("POST", "/events", cloudEvent("go", instance.id, { subject: instance.id }));
  }

  async function runOne(id) {
    await sleep(below(500));
    const instance = await scope.start("order", id, { version: VERSIONS[0] });
    await Promise.all([keepMoving(instance), answer(instance), sendEvent(instance)]);
    await scope.until(`${id} to end`, () => instance.hasEnded);
    check(scope, instance);
  }
  return () => Promise.all(some(["m1", "m2"]).map(runOne));
}

/**
 * A commit that moves an instance leaves it waiting for just the same things, at the same times. As at any commit, the
 * timeout of a call that has not left may have stood still since the commit before.
 */
function checkWaitsKept({ instance: { id, snapshot }, before, entries }) {
  if (!entries.some(({ type }) => type === "instance.migrated")) return;
  const isUnsent = (each) =>
    each.need.kind === "request" && !before.claims.some(({ bookmark }) => bookmark === each.id);
  const unsent = new Set(before.bookmarks.filter(isUnsent).map(({ frame }) => frame));
  const expected = before.bookmarks.map(({ id, frame, need }, at) => {
    const excusedAtMs = need.unpausedAtMs + snapshot.updatedAtMs - before.updatedAtMs;
    const isExcused = unsent.has(frame) && snapshot.bookmarks[at]?.need.unpausedAtMs === excusedAtMs;
    return [id, isExcused ? { ...need, unpausedAtMs: excusedAtMs } : need];
  });
  const waits = snapshot.bookmarks.map((each) => [each.id, each.need]);
  assert.deepEqual([waits, snapshot.claims], [expected, before.claims], `A move changed what ${id} waits for`);
}

const entriesOf = (instance, type, name) => instance.entries(type).filter(({ task }) => task === name);

function check(scope, instance) {
  const { id, status, snapshot } = instance;
  assert.equal(
    `${id} is ${status} with ${snapshot.output?.json}`,
    `${id} is completed with ["ask","hear","pay","rest","send"]`,
  );
  for (const [name, times] of Object.entries({ all: 1, hear: 1, rest: 1, send: 2, guard: 1, pay: 3, mark: 5 }))
    assert.equal(entriesOf(instance, "task.started", name).length, times, `${id} did not start ${name} ${times} times`);
  assert.equal(instance.entries("approval.opened").length, 1, `${id} asked again`);

  const [began, ended] = ["task.started", "task.completed"].map((type) => entriesOf(instance, type, "rest")[0].at);
  const restedMs = Date.parse(ended) - Date.parse(began);
  assert.ok(restedMs >= REST_MS, `The timer of ${id} rang after ${restedMs} ms`);

  const paying = scope.requests.filter(({ url }) => url.includes(`/${id}/pay`));
  assert.ok(new Set(paying.map(({ key }) => key)).size <= 1, `${id} paid with several keys`);
}
