// What tenants share in a worker. No wait for it may fail another tenant's call.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { SandboxPool } from "../../src/sandbox/pool.ts";
import { useOffice } from "../support/connections.js";
import { download, MIB } from "../support/files.js";
import { useAzurite } from "../support/storage.js";
import { mockForTest, workerForTest } from "../support/workers.js";

const account = useAzurite();
const office = useOffice();
const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));
const get = (endpoint) => ({ call: "http", with: { method: "get", endpoint } });
const atOnce = (count, each) => [
  { all: { for: { in: `[range(${count})]` }, metadata: { parallel: count }, do: [{ each }] } },
];

/** `/slow` sends 300 KB and then stalls until `finish` is called. */
async function setUp(options) {
  const [worker, mock] = [workerForTest(account.store, options), await mockForTest()];
  const stalled = [];
  mock.on(
    "/slow",
    (_request, response) => new Promise(() => stalled.push(response) && response.write("a".repeat(3e5))),
  );
  mock.on("/whole", () => ({ headers: { "content-type": "text/plain" }, body: "a".repeat(3e5) }));
  async function stall(tenants, count, call) {
    const scopes = await times(tenants, () => worker.scope());
    for (const scope of scopes) await scope.begin(atOnce(count, call(`${mock.url}/slow`)));
    await expect.poll(() => stalled.length, { timeout: 30_000 }).toBe(tenants * count);
    await sleep(200);
    return scopes;
  }
  return { worker, mock, stall, finish: () => stalled.map((response) => response.end()) };
}

test.each([
  ["two tenants' ten slow responses", 2, 10, get],
  ["nine tenants' slow responses", 9, 2, get],
  ["four tenants' slow files", 4, 16, download],
])("%s each do not make another tenant's call time out", async (_name, tenants, count, call) => {
  const { worker, mock, stall } = await setUp();
  await stall(tenants, count, call);
  const quiet = await worker.scope();
  const { status, error } = await quiet.run([{ get: { ...call(`${mock.url}/whole`), timeout: { after: "PT2S" } } }]);
  expect(error ?? status).toBe("completed");
});

test("a timeout stands still while its response waits for memory", async () => {
  const { mock, stall, finish } = await setUp();
  const [scope] = await stall(1, 3, get);
  const instance = await scope.begin([{ get: { ...get(`${mock.url}/whole`), timeout: { after: "PT2S" } } }]);
  await sleep(3000);
  expect((await scope.get(instance)).status).toBe("running");
  finish();
  expect((await scope.rest(instance)).output).toHaveLength(3e5);
});

test("a connection's own requests, such as a watch's, wait for the same memory", async () => {
  const { mock, stall, finish } = await setUp();
  const [scope] = await stall(1, 3, get);
  mock.on("*", () => ({ body: { padding: "a".repeat(3e5) } }));
  await scope.ok("PUT", "/connections/office", { ...office.newApp().withSecret, loginUrl: mock.url });
  const testing = scope.ok("POST", "/connections/office/test");
  await expect.poll(() => mock.requests.length).toBe(4);
  expect(await Promise.race([testing, sleep(500, "waits")])).toBe("waits");
  finish();
  expect((await testing).checks).toContainEqual(expect.objectContaining({ name: "sign-in" }));
});

test("a timeout stands still while its file waits for storage", async () => {
  const intercept = async (name, _args, proceed) => (name === "putBlob" ? sleep(3000).then(proceed) : proceed());
  const { worker, mock } = await setUp({ intercept });
  mock.on("/file", () => ({ body: Buffer.alloc(MIB / 2) }));
  const scope = await worker.scope();
  const { output, error } = await scope.run([{ get: { ...download(`${mock.url}/file`), timeout: { after: "PT2S" } } }]);
  expect(error ?? output.size).toBe(MIB / 2);
});

test("a timeout does not count the wait for a sandbox", async () => {
  const sandboxes = new SandboxPool();
  const run = sandboxes.run.bind(sandboxes);
  sandboxes.run = async (scope, job, ...rest) => {
    if (job.state?.input) await sleep(2500);
    return run(scope, job, ...rest);
  };
  const { worker, mock } = await setUp({ outside: { sandboxes } });
  const { status, error } = await (await worker.scope()).run([
    { get: { ...get(mock.url), timeout: { after: "PT2S" } } },
  ]);
  expect(error ?? status).toBe("completed");
});
