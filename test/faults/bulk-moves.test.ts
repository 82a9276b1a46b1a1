import { expect, onTestFinished, test } from "vitest";
import { inLanes } from "../../src/base/promises.ts";
import { startHost } from "../support/host.js";
import { useAzurite } from "../support/storage.js";

const account = useAzurite();
const KEY = "k".repeat(32);
const COUNT = Number(process.env.WEIR_BULK_MOVES ?? 1000);
const PATIENCE = { timeout: 60_000 + COUNT * 200, interval: 100 };

test(`${COUNT} instances move to another version across a SIGKILL, each once`, {
  timeout: 4 * PATIENCE.timeout,
}, async () => {
  const settings = {
    ...{ AzureWebJobsStorage: account.connection, WEIR_OPERATOR_KEY: KEY, WEIR_MASTER_KEY: KEY },
    ...{ WEIR_WORK_TIMEOUT: "PT20S", WEIR_SWEEP_SCHEDULE: "*/5 * * * * *" },
  };
  let host = await startHost(settings);
  onTestFinished(() => host.stop());
  await host.scope({}, "hr");
  const scope = () => host.inScope("hr");
  const pause = "{pause: {wait: P30D}}";
  await scope().publish(`do: [{count: {set: {}, export: {as: {moves: 0}}}}, ${pause}]`);
  const ids = Array.from({ length: COUNT }, (_each, index) => `i${index}`);
  await inLanes(12, ids, (id) => scope().start({ id }));
  const countWaiting = async (version) => (await scope().all(`/instances?status=waiting&version=${version}`)).length;
  await expect.poll(() => countWaiting("1.0.0"), { ...PATIENCE, interval: 2000 }).toBe(COUNT);
  const published = await scope().publish(`do: [{other: {set: {}}}, {count: {set: {}}}, ${pause}]`, {
    version: "2.0.0",
  });
  expect(published.liveOnOlderVersions).toBe(COUNT);

  const startedMs = Date.now();
  const order = { action: "migrate", filter: { workflow: "test" }, version: "2.0.0", context: "{moves: (.moves + 1)}" };
  const { id } = await scope().ok("POST", "/operations", order);
  const operation = () => scope().ok("GET", `/operations/${id}`);
  await expect.poll(async () => (await operation()).done, PATIENCE).toBeGreaterThan(COUNT * 0.3);
  await host.stop("SIGKILL");
  host = await startHost(settings);
  expect(await operation()).toMatchObject({ status: "running", total: COUNT });
  await expect.poll(async () => (await operation()).status, { ...PATIENCE, interval: 500 }).toBe("completed");
  console.log(`${COUNT} instances moved in ${Math.round((Date.now() - startedMs) / 1000)} s, with the restart.`);

  expect(await operation()).toMatchObject({ total: COUNT, done: COUNT, failed: 0, skipped: 0, remaining: 0 });
  await expect.poll(() => countWaiting("2.0.0"), { ...PATIENCE, interval: 2000 }).toBe(COUNT);
  await inLanes(12, ids, async (each) => {
    const types = (await scope().history({ id: each })).map(({ type }) => type);
    expect(types.filter((type) => /^instance\.(migrated|suspended)/.test(type))).toEqual(["instance.migrated"]);
  });
  expect(host.printed.log).not.toMatch(/-failed"|Error:/);
});
