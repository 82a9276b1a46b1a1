import { afterAll, expect, onTestFinished, test } from "vitest";
import { asFetch } from "../../src/http/exchange.ts";
import { SandboxPool } from "../../src/sandbox/pool.ts";
import { assemble } from "../../src/service.ts";
import { readSettings } from "../../src/settings.ts";
import { Outage } from "../../src/storage/store.ts";
import { event, send } from "../support/events.js";
import { useFrozenTime } from "../support/frozen-time.js";
import { useLog } from "../support/log.js";
import { memoryStore } from "../support/memory-store.js";
import { storedRows } from "../support/rows.js";
import { connect } from "../support/tenant.js";
import { mockForTest } from "../support/workers.js";

const time = useFrozenTime();
const logged = useLog();
const sandboxes = new SandboxPool();
afterAll(() => sandboxes.close());

const KEY = "k".repeat(32);
const ID = "one";

/** Its messages go nowhere and its starts are only stored, so an instance runs only when the test drives it. */
function startKernel(store, settings) {
  const env = {
    AzureWebJobsStorage: "In=memory",
    WEIR_OPERATOR_KEY: KEY,
    WEIR_MASTER_KEY: KEY,
    WEIR_OUTBOUND_ALLOW: "127.0.0.1",
    WEIR_INLINE_STARTS: "0",
    ...settings,
  };
  const parts = assemble(readSettings(env), { ...store, send: async () => undefined }, { sandboxes });
  onTestFinished(() => parts.sender.close());
  const api = connect("http://weir.test", KEY, asFetch(parts.answer));
  return { ...parts, api, scope: api.inScope("s"), drive: () => parts.kernel.executor.drive("s", ID) };
}

/** Two workers and one pending instance. The server answers a call only when the test says so. */
async function setUp(tasksWith, settings) {
  const [store, mock] = [memoryStore(), await mockForTest()];
  const calls = [];
  mock.on("*", ({ path }) => new Promise((answer) => calls.push({ path, answer })));
  const outage = { isOn: false, refusals: 0 };
  async function transact(...args) {
    if (outage.isOn && ++outage.refusals) throw new Outage("Injected");
    return store.transact(...args);
  }
  const [first, second] = [startKernel({ ...store, transact }, settings), startKernel(store, settings)];
  const scope = await first.api.scope({}, "s");
  await scope.publish(
    `do: ${tasksWith((path) => `{call: http, with: {method: post, endpoint: '${mock.url}${path}'}}`)}`,
  );
  await scope.start({ id: ID });
  return {
    first,
    second,
    outage,
    calls,
    snapshot: () => storedRows(store, "s").read(`instance|${ID}`),
    /** The second worker deletes the scope, and the purge takes its definition, before the first has heard of it. */
    async deleteUnderFirst() {
      const rows = storedRows(store, "s");
      await second.scope.ok("DELETE", "");
      for (const key of await rows.keys("definition|")) await rows.remove(key);
    },
    async call(index) {
      await expect.poll(() => calls[index], { interval: 5 }).toBeDefined();
      return calls[index];
    },
    async requestEntries() {
      const entries = (await scope.history({ id: ID })).filter(({ type }) => type.startsWith("request"));
      return entries.map(({ type, status, failure }) => `${type} ${status ?? failure ?? ""}`.trim());
    },
  };
}

const oneCall = (post) => `[{a: ${post("/a")}}]`;

const whileWaiting = {
  "nothing else happens": async () => undefined,
  "an event comes": (scope) => send(scope, event("note"), { id: ID }),
  async "it is suspended for an hour"(scope) {
    await scope.ok("POST", `/instances/${ID}/suspend`);
    time.pass(3_600_000);
    await scope.ok("POST", `/instances/${ID}/resume`);
  },
};

test.each(Object.keys(whileWaiting))("a timeout runs only once its call has found a worker, if %s", async (name) => {
  const timed = (post) => `[{a: ${post("/a").replace("{", "{timeout: {after: PT10S}, ")}}]`;
  const { first, second, call, snapshot } = await setUp(timed, { WEIR_INLINE_STARTS: "1" });
  time.pass(30_000);
  await whileWaiting[name](second.scope);
  time.pass(30_000);
  const driving = first.drive();
  await call(0);
  time.pass(9000);
  await second.drive();
  expect((await snapshot()).status).toBe("running");
  time.pass(1001);
  await first.drive();
  await driving;
  expect(await snapshot()).toMatchObject({ status: "faulted", error: { status: 408 } });
});

test("a change that changes nothing leaves an instance that waits for a worker as it is", async () => {
  const timed = (post) => `[{a: ${post("/a").replace("{", "{timeout: {after: PT10S}, ")}}]`;
  const { first, snapshot } = await setUp(timed, { WEIR_INLINE_STARTS: "1" });
  const before = await snapshot();
  time.pass(30_000);
  await first.kernel.instances.update({ id: "s" }, ID, () => undefined);
  expect(await snapshot()).toEqual(before);
});

test("an answer that comes during an outage is kept until storage is back, so the call is made once", async () => {
  const { first, outage, calls, call, snapshot, requestEntries } = await setUp(oneCall);
  const driving = first.drive();
  const { answer } = await call(0);
  outage.isOn = true;
  answer({ body: { n: 1 } });
  // A driver with nothing in hand gives up after three commits, each of which is sent twice.
  await expect.poll(() => outage.refusals).toBeGreaterThan(6);
  outage.isOn = false;
  await driving;
  expect(await snapshot()).toMatchObject({ status: "completed", output: { json: '{"n":1}' }, usage: { requests: 1 } });
  expect([calls.length, await requestEntries()]).toEqual([1, ["request 200"]]);
  expect(logged("step-delayed", first.scope)).toHaveLength(1);
});

test("a call that outlasts the work timeout keeps its claim, and another worker leaves it alone", async () => {
  const { first, second, calls, call, snapshot, requestEntries } = await setUp(oneCall, { WEIR_WORK_TIMEOUT: "PT1S" });
  const driving = first.drive();
  const { answer } = await call(0);
  time.pass(700);
  await expect.poll(async () => (await snapshot()).claims).toMatchObject([{ untilRealMs: Date.now() + 1000 }]);
  time.pass(700);
  await second.drive();
  answer();
  await driving;
  expect([(await snapshot()).status, calls.length, await requestEntries()]).toEqual(["completed", 1, ["request 200"]]);
});

test("a claim that was not renewed is taken over, and the first answer reaches only the history", async () => {
  const { first, second, call, snapshot, requestEntries } = await setUp(oneCall);
  const stalled = first.drive();
  const late = await call(0);
  time.pass(301_000);
  const takingOver = second.drive();
  const repeat = await call(1);
  late.answer({ status: 201, body: ["late"] });
  await stalled;
  repeat.answer({ body: ["repeat"] });
  await takingOver;
  expect((await snapshot()).output).toEqual({ json: '["repeat"]' });
  expect(await requestEntries()).toEqual([
    "request worker-lost",
    "request.repeated",
    "request.answered 201",
    "request 200",
  ]);
});

test("a worker that winds down hands its call back, so the next need not wait for the claim to run out", async () => {
  const { first, second, call, snapshot, requestEntries } = await setUp(oneCall);
  const driving = first.drive();
  await call(0);
  first.stop.abort();
  await driving;
  expect(await snapshot()).toMatchObject({ status: "running", claims: [], dueAtMs: Date.now() });
  const takingOver = second.drive();
  (await call(1)).answer();
  await takingOver;
  expect([(await snapshot()).status, await requestEntries()]).toEqual([
    "completed",
    ["request worker-lost", "request 200"],
  ]);
});

test("a poke makes a driver that waits for a call take up what another worker has stored", async () => {
  const afterEvent = (post) => `{do: [{hear: {listen: {to: {any: []}}}}, {b: ${post("/b")}}]}`;
  const { first, second, call, snapshot } = await setUp(
    (post) => `[{both: {fork: {branches: [{a: ${post("/a")}}, {then: ${afterEvent(post)}}]}}}]`,
  );
  const driving = first.drive();
  const slow = await call(0);
  await send(second.scope, event("go"), { id: ID });
  expect((await snapshot()).inbox).toHaveLength(1);
  expect([second, first].map(({ kernel }) => kernel.executor.poke("s", ID))).toEqual([false, true]);
  const next = await call(1);
  for (const { answer } of [next, slow]) answer();
  await driving;
  expect([next.path, (await snapshot()).status]).toEqual(["/b", "completed"]);
});

test("a driver goes from call to call within its quantum, and then leaves the instance due", async () => {
  const { first, calls, call, snapshot } = await setUp(
    (post) => `[{a: ${post("/a")}}, {b: ${post("/b")}}, {c: ${post("/c")}}]`,
  );
  const driving = first.drive();
  (await call(0)).answer();
  const { answer } = await call(1);
  time.pass(5000);
  answer();
  await driving;
  expect([calls.length, await snapshot()]).toMatchObject([2, { status: "running", claims: [], dueAtMs: Date.now() }]);
  const again = first.drive();
  (await call(2)).answer();
  await again;
  expect((await snapshot()).status).toBe("completed");
});

test("a step that trips over its scope's deletion neither suspends the instance nor logs a failure", async () => {
  const { first, deleteUnderFirst, snapshot } = await setUp(oneCall);
  await deleteUnderFirst();
  await expect(first.drive()).rejects.toMatchObject({ code: "not-found" });
  expect([(await snapshot()).status, logged("instance-failed", first.scope)]).toEqual(["pending", []]);
});

test("a request that trips over its scope's deletion gets 404, and logs no failure", async () => {
  const { first, deleteUnderFirst } = await setUp(oneCall);
  await deleteUnderFirst();
  const { status } = await first.scope.call("GET", "/workflows/test/versions/1.0.0");
  expect([status, logged("request-failed", first.scope)]).toEqual([404, []]);
});
