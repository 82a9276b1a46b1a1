// The figures are in virtual time, so they are the same on every machine and under any load.
import { beforeAll, expect, test } from "vitest";
import { execute } from "../support/cli.js";

const figures = [];

beforeAll(async () => {
  const { code, out, log } = await execute(process.execPath, ["test/simulation/cron-tick.js"]);
  expect(code, log).toBe(0);
  figures.push(...out.match(/\{.*\}/g).map((line) => JSON.parse(line)));
}, 300_000);

const whenStorage = (storage) => figures.find((each) => each.storage === storage);

test.each(["top-level", "child", "inheriting"])(
  "a regular tick costs each %s scope at most 14 storage calls",
  (kind) => {
    const thirdTicks = figures.filter((each) => each.kind === kind).map(({ calls }) => calls[2]);
    expect(thirdTicks).toHaveLength(2);
    expect(Math.max(...thirdTicks)).toBeLessThanOrEqual(14);
  },
);

test.each([
  "serves 8 calls at a time",
  "serves 10 calls a second",
  "refuses one call in ten",
  "refuses everything for 15 seconds",
])("when storage %s, each scope runs once and no problem is logged", (storage) => {
  const { scopes, scopesRun, runs, problems } = whenStorage(storage);
  expect([scopesRun, runs, problems]).toEqual([scopes, scopes, []]);
});

test("storage that stays busy is reported, and each scope still runs once", () => {
  const { scopes, scopesRun, runs, problems } = whenStorage("refuses everything for 3 minutes");
  expect([scopesRun, runs]).toEqual([scopes, scopes]);
  expect(problems).toContain("the sweep threw");
});
