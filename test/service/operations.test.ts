import { expect, test } from "vitest";
import { keysUnder } from "../../src/storage/rows.ts";
import { event, send } from "../support/events.js";
import { storedRows } from "../support/rows.js";
import { startWorker, useAzurite } from "../support/storage.js";

const account = useAzurite();
const PAUSE = "do: [{pause: {wait: P1D}}]";

async function withScope(onTestFinished, limits) {
  const worker = startWorker(account.store);
  onTestFinished(worker.close);
  return { worker, scope: await worker.scope(limits) };
}

async function operate(scope, action, filter) {
  const { id } = await scope.ok("POST", "/operations", { action, filter });
  await expect.poll(async () => (await scope.ok("GET", `/operations/${id}`)).status).toBe("completed");
  return scope.ok("GET", `/operations/${id}`);
}

test("an operation goes by the reason of a suspension, and counts a refusal as failed", async ({ onTestFinished }) => {
  const { scope } = await withScope(onTestFinished, { scopeRequestsPerDay: 0 });
  await scope.run("do: [{send: {call: http, with: {method: get, endpoint: 'http://127.0.0.1:1'}}}]");
  await scope.begin(PAUSE);
  expect(await operate(scope, "suspend", {})).toMatchObject({ done: 1, failed: 0 });
  expect(await operate(scope, "resume", { reason: "scope-requests" })).toMatchObject({
    done: 0,
    failed: 1,
    failures: [{ detail: expect.stringContaining("limit") }],
  });
  expect(await operate(scope, "terminate", { reason: "manual" })).toMatchObject({ total: 1, done: 1 });
});

test("the audit trail says who changed what, and holds no secret", async ({ onTestFinished }) => {
  const { worker, scope } = await withScope(onTestFinished);
  const key = await scope.key("admin", "it@example.com");
  const admin = worker.as(key).inScope(scope.id);
  await admin.ok("PUT", "", { limits: { maxActive: 3 }, variables: { where: "hush" } });
  await admin.ok("PUT", "/secrets/word", { value: "hush" });
  const instance = await admin.begin(PAUSE);
  await admin.command(instance, "cancel", { reason: "Why not" });
  const trail = (await scope.all("/audit")).reverse();
  expect(trail.map(({ by, action }) => `${by} ${action}`)).toEqual([
    ...["putScope", "createKey"].map((action) => `operator ${action}`),
    ...["putScope", "putSecret", "publishWorkflow", "cancelInstance"].map((action) => `it@example.com ${action}`),
  ]);
  expect([trail[2].details.limits, trail[5].details]).toEqual([
    { maxActive: 3 },
    { id: instance.id, reason: "Why not" },
  ]);
  expect(JSON.stringify(trail)).not.toMatch(new RegExp(`hush|${key.slice(-20)}`));
});

test("deleting a scope removes every row and blob of it and its children", async ({ onTestFinished }) => {
  const { worker, scope } = await withScope(onTestFinished);
  const scopes = [scope, await worker.scope({}, `${scope.id}.child`)];
  for (const each of scopes) {
    await each.begin("do: [{ask: {call: approval, with: {title: T, assignees: a}}}]", { large: "x".repeat(50_000) });
    await each.ok("PUT", "/secrets/word", { value: "hush" });
    await send(each, event("a"));
  }
  const left = async ({ id }) =>
    (await account.store.list(id, { ...keysUnder(""), limit: 99 })).length +
    (await account.store.listBlobs(`${id}/`, 9)).length;
  expect(await left(scopes[1])).toBeGreaterThan(10);
  await scope.ok("DELETE", "");
  await worker.advance("PT1M");
  await expect.poll(() => Promise.all(scopes.map(left))).toEqual([0, 0]);
});

test("a deleted scope keeps no due row that an outage had postponed", async ({ onTestFinished }) => {
  const { worker, scope } = await withScope(onTestFinished);
  await scope.ok("DELETE", "");
  const rows = storedRows(account.store, scope.id);
  const key = (await rows.keys("d|")).find((each) => each.endsWith("|purge|scope"));
  const { etag: _etag, ...due } = await account.store.get(scope.id, key);
  const postponed = { ...due, key: `d|${new Date(0).toISOString()}|purge|scope` };
  await account.store.transact(scope.id, [{ kind: "put", row: postponed }]);
  await worker.advance("PT1M");
  await expect.poll(() => rows.keys("")).toEqual([]);
});
