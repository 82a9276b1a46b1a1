// What a worker remembers to save reads: the instances that it wrote last, and secrets and tokens.
import { expect, onTestFinished, test } from "vitest";
import { startWorker, useAzurite } from "../support/storage.js";

const account = useAzurite();

function workerNoting(options) {
  const calls = [];
  const intercept = async (name, args, proceed) => {
    const result = await proceed();
    calls.push(name === "get" ? args[1].split("|")[0] : (result?.kind ?? name));
    return result;
  };
  const worker = startWorker(account.store, { intercept, ...options });
  onTestFinished(worker.close);
  return { worker, count: (what) => calls.filter((each) => each === what).length };
}

async function twoWorkers() {
  const [own, other] = [workerNoting(), workerNoting()];
  const scope = await own.worker.scope();
  await scope.publish("do: [{ask: {call: approval, with: {title: T, assignees: [a, b]}}}]");
  const open = async () => `/approvals/${(await scope.start()).waitingFor[0].approval}`;
  const approve = (through, path, by) => through.ok("POST", `${path}/decisions`, { by, outcome: "approve" });
  return { count: own.count, scope, elsewhere: other.worker.inScope(scope.id), open, approve };
}

test("the worker that wrote an instance last changes it without a read", async () => {
  const { count, scope, open, approve } = await twoWorkers();
  const path = await open();
  await approve(scope, path, "a");
  expect(await approve(scope, path, "b")).toMatchObject({ status: "decided" });
  expect(count("instance")).toBe(0);
});

test("another worker's change is neither lost nor overlooked", async () => {
  const { scope, elsewhere, open, approve } = await twoWorkers();
  const [reassigned, answered] = [await open(), await open()];
  // By this worker's copy, c has no seat and would be refused.
  await elsewhere.ok("POST", `${reassigned}/reassign`, { from: "a", to: "c" });
  expect((await approve(scope, reassigned, "c")).decisions).toMatchObject([{ by: "c" }]);
  await approve(scope, await open(), "a");
  await approve(elsewhere, answered, "a");
  expect(await approve(scope, answered, "b")).toMatchObject({
    status: "decided",
    decisions: [{ by: "a" }, { by: "b" }],
  });
});

test("a worker whose guesses keep failing goes back to reading first", async () => {
  const { count, scope, elsewhere, open, approve } = await twoWorkers();
  let refusedHere = 0;
  for (let round = 0; round < 8; round++) {
    const path = await open();
    await approve(elsewhere, path, "a");
    const before = count("refused");
    await approve(scope, path, "b");
    refusedHere += count("refused") - before;
  }
  expect(refusedHere).toBeLessThanOrEqual(3);
});

test("calls share the reads of a secret, and a change made elsewhere holds at once", async () => {
  const sent = [];
  const send = async ({ headers }) =>
    sent.push(headers.key) && { kind: "response", status: 200, headers: {}, body: "" };
  const { worker, count } = workerNoting({ outside: { sender: { send, close() {} } } });
  const scope = await worker.scope();
  await scope.ok("PUT", "/secrets/key", { value: "the first value" });
  const call = "{call: http, with: {method: get, endpoint: 'https://a.test', headers: {key: '${ $secrets.key }'}}}";
  await scope.publish(`use: {secrets: [key]}\ndo: [{loop: {for: {in: '[range(.n)]'}, do: [{get: ${call}}]}}]`);
  const run = (n) => scope.ok("POST", "/workflows/test/instances", { input: { n } }, { prefer: "wait=50" });
  const sinceMs = performance.now();
  await run(40);
  // One read serves for a quarter of a second, however fast the machine is.
  expect(count("secret")).toBeLessThanOrEqual(4 + (performance.now() - sinceMs) / 250);
  await workerNoting().worker.inScope(scope.id).ok("PUT", "/secrets/key", { value: "the second value" });
  await run(1);
  expect(sent).toEqual([...Array(40).fill("the first value"), "the second value"]);
});

test("a wrong guess stores no blob, since the instance may have been cleaned up", async () => {
  const { count, scope, elsewhere } = await twoWorkers();
  const instance = await scope.start();
  await elsewhere.command(instance, "cancel");
  const event = { specversion: "1.0", id: "late", source: "test", type: "late", data: "x".repeat(20_000) };
  expect((await scope.call("POST", `/instances/${instance.id}/events`, event)).status).toBe(409);
  expect(count("putBlob")).toBe(0);
});
