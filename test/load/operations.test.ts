import { expect, test } from "vitest";
import { Outage } from "../../src/storage/store.ts";
import { startWorker, useAzurite } from "../support/storage.js";

const account = useAzurite();

test("an operation on a bad version counts each instance once, although its worker dies in mid-page", async ({
  onTestFinished,
}) => {
  // The first commit that cancels anything is the worker's last, and a page takes several.
  let lastCommit = null;
  const intercept = (name, [, writes], proceed) => {
    if (lastCommit) return Promise.reject(new Outage("Dead"));
    if (name !== "transact" || !writes.some(({ row }) => /^listed\|.*\|cancelled\|/.test(row?.key))) return proceed();
    lastCommit = proceed();
    return lastCommit;
  };
  const worker = startWorker(account.store, { intercept });
  onTestFinished(worker.close);
  const scope = await worker.scope({ maxActive: 100 });
  for (const version of ["1.0.0", "2.0.0"]) await scope.publish("do: [{pause: {wait: P1D}}]", { version });
  await Promise.all(
    Array.from({ length: 460 }, (_, index) => scope.start({ version: index % 46 ? "2.0.0" : "1.0.0" })),
  );
  await expect
    .poll(() => scope.all("/instances?status=waiting"), { timeout: 120_000, interval: 500 })
    .toHaveLength(460);
  const { id } = await scope.ok("POST", "/operations", {
    action: "cancel",
    filter: { workflow: "test", version: "2.0.0" },
  });
  await expect.poll(() => lastCommit).toMatchObject({ kind: "landed" });
  await worker.close();

  const next = startWorker(account.store);
  onTestFinished(next.close);
  const again = next.inScope(scope.id);
  expect((await again.all("/instances?status=cancelled")).length).toBeGreaterThan(
    (await again.ok("GET", `/operations/${id}`)).done,
  );
  await next.service.sweep();
  await expect
    .poll(() => again.ok("GET", `/operations/${id}`))
    .toMatchObject({ status: "completed", total: 450, done: 450, failed: 0 });
  expect(await again.all("/instances?status=cancelled")).toHaveLength(450);
});
