// What goes wrong for one instance or commit must cost the others nothing.
import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { event, send } from "../support/events.js";
import { useLog } from "../support/log.js";
import { storedRows } from "../support/rows.js";
import { useAzurite } from "../support/storage.js";
import { skippingAhead, workerForTest } from "../support/workers.js";

const account = useAzurite();
useLog();

const HEAR = "do: [{hear: {listen: {to: {one: {with: {type: a}}}}}}]";

async function setUp(intercept) {
  const worker = workerForTest(account.store, { intercept });
  const scope = await worker.scope();
  await scope.publish(HEAR);
  return { worker, scope, stored: storedRows(account.store, scope.id) };
}

test("a parent that cannot be read gets the result of its child once it is mended", async () => {
  const { worker, scope, stored } = await setUp();
  await scope.publish("do: [{child: {run: {workflow: {namespace: tests, name: test, version: 1.0.0}}}}]", {
    name: "parent",
  });
  const parent = await scope.until(await scope.ok("POST", "/workflows/parent/instances", { id: "p" }), "waiting");
  const [child] = await scope.all("/instances?workflow=test");
  const { body } = await account.store.get(scope.id, "instance|p");
  await stored.put("instance|p", { body: body.subarray(0, 40) });
  const statusOfParent = async () => (await scope.call("GET", "/instances/p")).body.status;
  await skippingAhead(worker, "PT1M", statusOfParent).toBe("suspended");

  await send(scope, event("a", { data: 7 }));
  await expect.poll(() => stored.read(`instance|${child.id}`)).toMatchObject({ status: "completed", outbox: [] });
  await stored.put("history|p|!unreadable", { body });
  await scope.command(parent, "resume");
  expect((await scope.until(parent, "completed")).output).toEqual([7]);
});

test("a large batch whose first commit loses a race leaves no blob behind", async () => {
  const written = [];
  const { worker, scope, stored } = await setUp(async (name, args, proceed) => {
    if (name === "putBlob" && written.push(args[0]) === 1) await stored.put("instance|i", {});
    return proceed();
  });
  const instance = await scope.start({ id: "i" });
  const batch = Array.from({ length: 50 }, () => event("b", { data: randomBytes(7000).toString("base64") }));
  expect((await send(scope, batch, instance)).status).toBe(202);
  await scope.command(instance, "terminate");
  expect(written.length).toBeGreaterThan(1);
  await skippingAhead(worker, "P61D", stored.blobs).toEqual([]);
});

test("events do not keep reading the finished instances of a busy version that was disabled", async () => {
  let listings = 0;
  const { scope } = await setUp((name, args, proceed) => {
    if (name === "list" && args[1].after.startsWith("listed")) listings++;
    return proceed();
  });
  await Promise.all(Array.from({ length: 25 }, async () => scope.command(await scope.start(), "terminate")));
  await scope.ok("POST", "/workflows/test/versions/1.0.0/disable");
  listings = 0;
  await send(scope, event("other"));
  const byFirst = listings;
  for (let count = 0; count < 5; count++) await send(scope, event("other"));
  expect([byFirst > 0, listings]).toEqual([true, byFirst]);
});
