import { expect, onTestFinished, test } from "vitest";
import { keysUnder, newestFirst } from "../../src/storage/rows.ts";
import { storedRows } from "../support/rows.js";
import { signal } from "../support/signal.js";
import { startWorker, useAzurite } from "../support/storage.js";
import { mockForTest } from "../support/workers.js";

const account = useAzurite();
const PAUSE = "do: [{pause: {wait: P100D}}]";

function workerWith(intercept) {
  const worker = startWorker(account.store, { intercept });
  onTestFinished(worker.close);
  return worker;
}

async function withInstances(worker, count, status, workflow = PAUSE, limits = {}) {
  const scope = await worker.scope(limits);
  await scope.publish(workflow);
  const ids = Array.from({ length: count }, (_each, index) => `i${String(index).padStart(2, "0")}`);
  await Promise.all(ids.map((id) => scope.start({ id })));
  await expect.poll(() => scope.all(`/instances?status=${status}`)).toHaveLength(count);
  return { scope, ids };
}

async function finished(scope, { id }) {
  const read = () => scope.ok("GET", `/operations/${id}`);
  await expect.poll(async () => (await read()).status).toBe("completed");
  return read();
}

const operate = async (scope, order) =>
  finished(scope, await scope.ok("POST", "/operations", { filter: {}, ...order }));
const call = (mock) => `{send: {call: http, with: {method: get, endpoint: '${mock.url}'}}}`;

/**
 * A worker that stalls before it reads any but the newest so many of a scope's instances. Another worker must have
 * started them, or this one would not read them.
 */
function stallingWorker() {
  const [reached, released] = [signal(), signal()];
  let keys = [];
  const worker = workerWith(async (name, [, key], proceed) => {
    if (name === "get" && keys.includes(key)) {
      reached.give();
      await released.given;
    }
    return proceed();
  });
  onTestFinished(() => released.give());
  async function stallAfter(scope, count) {
    keys = (await scope.all("/instances")).slice(count).map(({ id }) => `instance|${id}`);
  }
  return { worker, reached: reached.given, release: released.give, stallAfter };
}

test("the total is there at once, the figures move on the way, and what stops matching is counted", async () => {
  const { worker, reached, release, stallAfter } = stallingWorker();
  const { scope: other } = await withInstances(workerWith(), 45, "waiting");
  const scope = worker.inScope(other.id);
  await stallAfter(scope, 20);
  const started = await scope.ok("POST", "/operations", { action: "suspend", filter: { idPrefix: "i" } });
  expect(started).toMatchObject({ status: "running", total: 45, done: 0, remaining: 45 });
  await reached;
  await expect
    .poll(() => other.ok("GET", `/operations/${started.id}`))
    .toMatchObject({ total: 45, done: 20, remaining: 25 });
  for (const each of (await other.all("/instances?status=waiting")).slice(-7)) await other.command(each, "cancel");
  release();
  expect(await finished(scope, started)).toMatchObject({ total: 45, done: 38, skipped: 7, failed: 0, remaining: 0 });
});

test("once a cancellation is answered, even a worker that was in mid-batch commands nothing more", async () => {
  const { worker, reached, release, stallAfter } = stallingWorker();
  const { scope: other } = await withInstances(workerWith(), 45, "waiting");
  const scope = worker.inScope(other.id);
  await stallAfter(scope, 25);
  const { id } = await scope.ok("POST", "/operations", { action: "terminate", filter: {} });
  await reached;
  await expect.poll(() => other.all("/instances?status=terminated")).toHaveLength(25);
  const figures = { status: "completed", cancelled: { by: "operator" }, total: 45, done: 25, remaining: 20 };
  expect(await other.ok("POST", `/operations/${id}/cancel`, { reason: "Wrong ones" })).toMatchObject(figures);
  release();
  await worker.close();
  expect(await other.all("/instances?status=terminated")).toHaveLength(25);
  expect((await other.all("/audit"))[0]).toMatchObject({
    action: "cancelOperation",
    details: { id, reason: "Wrong ones" },
  });
  expect(await other.ok("POST", `/operations/${id}/cancel`)).toMatchObject(figures);

  const rest = await operate(other, { action: "terminate" });
  expect(rest).toMatchObject({ total: 20, done: 20, cancelled: null });
  const statuses = [rest.id, "none"].map(
    async (each) => (await other.call("POST", `/operations/${each}/cancel`)).status,
  );
  expect(await Promise.all(statuses)).toEqual([409, 404]);
});

test("every failure is listed with its instance, and all of an operation's rows go after 30 days", async () => {
  const [worker, mock] = [workerWith(), await mockForTest()];
  const { scope, ids } = await withInstances(worker, 25, "suspended", `do: [${call(mock)}]`, {
    scopeRequestsPerDay: 0,
  });
  const { id, failed, failures } = await operate(scope, { action: "resume" });
  const listed = [];
  for (let cursor = ""; cursor !== undefined; ) {
    const page = await scope.ok("GET", `/operations/${id}/failures?limit=7${cursor && `&cursor=${cursor}`}`);
    listed.push(...page.items);
    cursor = page.cursor;
  }
  expect([failed, failures]).toEqual([25, listed.slice(0, 10)]);
  expect(listed.map(({ instance }) => instance).sort()).toEqual(ids);
  expect(listed[24].detail).toContain("limit of 0");

  const kinds = async () => {
    const rows = await account.store.list(scope.id, { ...keysUnder(""), limit: 1000 });
    return [...new Set(rows.filter(({ key }) => key.includes(id)).map(({ key }) => key.split("|")[0]))];
  };
  expect(await kinds()).toEqual(["d", "failure", "operation"]);
  await worker.advance("P31D");
  await expect.poll(kinds).toEqual([]);
});

test("those that run into the quota again are counted by the time that the operation completes", async () => {
  const mock = await mockForTest();
  const { scope } = await withInstances(workerWith(), 12, "suspended", `do: [${call(mock)}]`, {
    scopeRequestsPerDay: 0,
  });
  await scope.limit({ scopeRequestsPerDay: 5 });
  const { done, failed, suspendedAgain } = await operate(scope, { action: "resume" });
  // One that is commanded after the quota has run out again is refused instead.
  expect([done + failed, done - suspendedAgain, mock.requests.length]).toEqual([12, 5, 5]);
  expect(suspendedAgain).toBeGreaterThan(0);
});

test("a suspension after the operation has completed is counted too, unless it is by hand", async () => {
  const [worker, mock] = [workerWith(), await mockForTest()];
  const workflow = `do: [{pause: {wait: PT1H}}, ${call(mock)}]`;
  const { scope } = await withInstances(worker, 4, "waiting", workflow, { scopeRequestsPerDay: 1 });
  await operate(scope, { action: "suspend" });
  expect(await operate(scope, { action: "resume" })).toMatchObject({ done: 4, suspendedAgain: 0 });
  await scope.command({ id: "i00" }, "suspend");
  await worker.advance("PT2H");
  await expect.poll(() => scope.all("/instances?reason=scope-requests")).toHaveLength(2);
  const readings = await Promise.all([1, 2, 3].map(() => scope.all("/operations")));
  expect(readings.map(([latest]) => latest.suspendedAgain)).toEqual([2, 2, 2]);
});

test("a dry run writes to no instance, and says what a retry would run into", async () => {
  const scope = await workerWith().scope();
  const fail = "{fail: {if: '${ .fails }', raise: {error: {type: 'https://example.com/bad', status: 400}}}}";
  await scope.publish(`do: [${fail}, {pause: {wait: P1D}}]`);
  for (const id of ["a", "b", "c"])
    await scope.until(await scope.start({ id, subject: id, input: { fails: true } }), "faulted");
  await scope.until(await scope.start({ subject: "c", input: {} }), "waiting");
  const etags = async () =>
    (await account.store.list(scope.id, { ...keysUnder("instance|"), limit: 9 })).map(({ etag }) => etag);
  const before = await etags();
  const order = { action: "retry", filter: { errorType: "https://example.com/bad" } };
  const at = { workflow: "test", version: "1.0.0", tasks: ["fail"] };
  const dry = await operate(scope, { ...order, dryRun: true });
  expect(dry.groups).toEqual([
    { ...at, fits: true, reason: null, count: 2, examples: ["b", "a"] },
    { ...at, fits: false, reason: expect.stringContaining("subject"), count: 1, examples: ["c"] },
  ]);
  expect(await etags()).toEqual(before);
  expect((await scope.all("/audit"))[0].details).toMatchObject({ dryRun: true });
  expect(await operate(scope, order)).toMatchObject({ done: dry.done, failures: dry.failures });
});

test.for(["counting", "working", "completed"])("an operation that formats 1 to 3 left %s finishes", async (stage) => {
  const first = workerWith();
  const { scope } = await withInstances(first, 12, "waiting");
  const listed = await scope.all("/instances");
  const ids = listed.map(({ id }) => id);
  await first.close();
  const deaf = workerWith((name, _args, proceed) => (name === "send" ? undefined : proceed()));
  const idle = deaf.inScope(scope.id);
  const { id } = await idle.ok("POST", "/operations", { action: "suspend", filter: {} });
  const stored = storedRows(account.store, scope.id);
  for (const key of await stored.keys("roster|")) await stored.remove(key);
  // One page of three is counted. Of the next, one is commanded and not counted, and the listing has lost the last.
  const failures = [{ instance: ids[0], detail: "No." }];
  const position = `${newestFirst(Date.parse(listed[5].createdAt))}|${ids[5]}`;
  const progress = {
    counting: { position, page: [], total: 6, done: 0, failed: 0, failures: [] },
    working: { position, page: ids.slice(3, 6), total: 12, done: 2, failed: 1, failures },
    completed: { page: [], total: 12, done: 9, failed: 1, failures },
  }[stage];
  await stored.rewrite(`operation|${id}`, ({ action, filter, by, createdAtMs, dueAtMs }) => ({
    ...{ action, filter, by, createdAtMs, dueAtMs, stage, ...progress },
  }));
  if (stage === "working") {
    for (const each of ids.slice(1, 4)) await idle.command({ id: each }, "suspend");
    await stored.rewrite(`instance|${ids[3]}`, (instance) => ({ ...instance, operations: [id] }));
    await idle.command({ id: ids[11] }, "cancel");
  }
  expect((await idle.ok("GET", `/operations/${id}`)).total).toBe(stage === "counting" ? null : 12);
  const next = workerWith();
  if (stage !== "completed") await next.service.sweep();
  const figures = {
    counting: { done: 12, failed: 0, skipped: 0 },
    working: { done: 10, failed: 1, skipped: 1, failures },
    completed: { done: 9, failed: 1, skipped: 2, failures },
  }[stage];
  expect(await finished(next.inScope(scope.id), { id })).toMatchObject({ total: 12, remaining: 0, ...figures });
  expect(await idle.all(`/operations/${id}/failures`)).toEqual(progress.failures);
  if (stage !== "completed") expect(await idle.all("/instances?status=suspended")).toHaveLength(figures.done);
});

test("an instance that cannot take the command just now is tried again after the rest", async () => {
  const { scope } = await withInstances(workerWith(), 3, "waiting");
  // Nothing can be done with it until a worker has put a stand-in in its place.
  await storedRows(account.store, scope.id).rewrite("instance|i01", () => ({ status: "damaged" }));
  expect(await operate(scope, { action: "cancel" })).toMatchObject({ total: 3, done: 3, failed: 0 });
  expect(await scope.all("/instances?status=cancelled")).toHaveLength(3);
});
