import { expect, test } from "vitest";
import { bodyBytesOf } from "../../src/storage/writes.ts";
import { grow, growingWorkflows } from "../support/growing.js";
import { memoryStore } from "../support/memory-store.js";
import { workerForTest } from "../support/workers.js";

const RAISED = { scopeRequestsPerDay: 1e9, instanceRequestsPerDay: 1e9, scopeCpuMsPerMinute: 1e9, maxActive: 200 };
const sender = { send: async () => ({ kind: "response", status: 204, headers: {}, body: "" }), close() {} };

test.for([
  ["children", 100],
  ["unawaited-children", 100],
  ["context-calls", 100],
  ["ten-calls", 200],
  ["wide-calls", 200],
])("%s: ten times %i writes at most 13 times the bytes, and leaves no spare blob", async ([name, size]) => {
  const store = memoryStore();
  let written = 0;
  function intercept(call, [, given], proceed) {
    if (call === "transact") written += bodyBytesOf(given);
    if (call === "putBlob") written += given.body.length;
    return proceed();
  }
  const scope = await workerForTest(store, { intercept, outside: { sender } }).scope(RAISED);
  const workflows = growingWorkflows("https://api.test");
  for (const each of ["quick", name]) await scope.publish(workflows[each], { name: each });
  async function bytesFor(items) {
    written = 0;
    await grow(scope.ok, name, items);
    return written;
  }
  const [small, large] = [await bytesFor(size), await bytesFor(10 * size)];
  expect(large / small).toBeLessThan(13);
  // Only the inputs are left.
  await expect.poll(() => store.blobs.size).toBeLessThanOrEqual(2);
});
