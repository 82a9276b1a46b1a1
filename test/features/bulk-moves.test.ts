import { expect, test } from "vitest";
import { folderWith, weirCommand } from "../support/cli.js";
import { definition } from "../support/definition.js";
import { useService } from "../support/service.js";
import { skippingAhead } from "../support/workers.js";

const { weir } = useService();
const pause = (name, more = "") => `{${name}: {wait: P100D${more}}}`;
const FIRST = `do: [${pause("rare", ", if: '${ .isRare }'")}, ${pause("usual")}]`;

async function operate(scope, order) {
  const { id } = await scope.ok("POST", "/operations", { action: "migrate", filter: {}, ...order });
  await expect.poll(async () => (await scope.ok("GET", `/operations/${id}`)).status).toBe("completed");
  return scope.ok("GET", `/operations/${id}`);
}

const waiting = async (scope, body, name) => scope.until(await scope.start({ input: {}, ...body }, name), "waiting");
const versions = async (scope) =>
  Object.fromEntries((await scope.all("/instances")).map(({ id, workflow }) => [id, workflow.version]));

test("publishing names the command that moves what is left behind, and a dry run says who fits", async () => {
  const scope = await weir.scope();
  expect(await scope.publish(FIRST)).toMatchObject({ liveOnOlderVersions: 0, olderVersions: [] });
  const rare = Array.from({ length: 12 }, (_each, index) => `rare${index}`);
  await Promise.all(
    ["a", "b", "ended", ...rare].map((id) => waiting(scope, { id, input: { isRare: rare.includes(id) } })),
  );
  await scope.command({ id: "ended" }, "cancel");
  const cwd = folderWith({
    "test.yaml": definition(`do: [${pause("seldom")}, ${pause("usual")}]`, { version: "2.0.0" }),
  });
  const run = (line) =>
    weirCommand(line.split(" "), { cwd, env: { WEIR_URL: weir.url, WEIR_KEY: weir.key, WEIR_SCOPE: scope.id } });
  const { out } = await run("publish test.yaml");
  expect(out).toContain("14 live instances are on older versions: 14 on 1.0.0.");
  const [dryRun, move] = [...out.matchAll(/weir (bulk .*)/g)].map(([, line]) => line);
  await waiting(scope, { id: "new" });

  const history = await scope.history({ id: "a" });
  const dry = await run(dryRun);
  expect(dry.out).toMatch(
    /^2 would fit, 12 would not.\nCOUNT.*\n12 +test 1.0.0 +rare +no .*rare.*\n2 +test 1.0.0 +usual +yes/,
  );
  expect(dry.out).toMatch(/usual +yes .*Would not run: seldom\./);
  expect(await scope.history({ id: "a" })).toEqual(history);

  const moved = await run(move);
  expect([moved.code, moved.out.match(/^rare\d+(?=: )/gm).sort()]).toEqual([1, rare.toSorted()]);
  expect(moved.log).toContain("14 of 14");
  expect(JSON.parse((await run(`${move} --map rare=seldom --json`)).out)).toMatchObject({ total: 12, done: 12 });
  expect(Object.entries(await versions(scope)).filter(([, version]) => version !== "2.0.0")).toEqual([
    ["ended", "1.0.0"],
  ]);

  const [, id] = /\n(\S+) +migrate 2.0.0 +completed +14 +2 +12/.exec((await run("operations")).out);
  expect((await run(`operations show ${id}`)).out).toBe(moved.out);
  const codes = [`operations cancel ${id}`, "bulk migrate --all --version 2.0.0"].map(
    async (line) => (await run(line)).code,
  );
  expect(await Promise.all(codes)).toEqual([3, 2]);
});

test("without a workflow, only those that have the version move, and none moves back by accident", async () => {
  const scope = await weir.scope();
  for (const [name, all] of Object.entries({ behind: [1, 2], ahead: [2, 3], lacking: [1] }))
    for (const major of all) await scope.publish(FIRST, { name, version: `${major}.0.0` });
  for (const [id, version] of Object.entries({ behind: "1.0.0", ahead: "3.0.0", lacking: "1.0.0" }))
    await waiting(scope, { id, version }, id);
  expect(await operate(scope, { version: "2.0.0", filter: { status: "waiting" } })).toMatchObject({
    total: 1,
    done: 1,
  });
  expect(await versions(scope)).toEqual({ behind: "2.0.0", ahead: "3.0.0", lacking: "1.0.0" });
  expect(await operate(scope, { version: "2.0.0", filter: { version: "3.0.0" } })).toMatchObject({ total: 1, done: 1 });

  const refused = [
    {},
    { version: "9.0.0" },
    { version: "2.0.0", filter: { workflow: "lacking" } },
    { action: "cancel", version: "2.0.0" },
    { action: "retry", context: "." },
  ].map(async (order) => (await scope.call("POST", "/operations", { action: "migrate", filter: {}, ...order })).status);
  expect(await Promise.all(refused)).toEqual([400, 404, 404, 400, 400]);
});

test("a retry on another version runs the mended task with the reshaped context", async () => {
  const scope = await weir.scope();
  const note = "{note: {set: {}, export: {as: {old: 7}}}}";
  await scope.publish(`do: [${note}, {pay: {set: {paid: '\${ error("Wrong") }'}}}]`);
  const instances = await Promise.all([1, 2].map(async () => scope.until(await scope.start(), "faulted")));
  await scope.publish(`do: [${note}, {pay: {set: {paid: '\${ $context.new }'}}}]`, { version: "2.0.0" });
  const order = { action: "retry", version: "2.0.0", context: "{new: $context.old}" };
  expect(await operate(scope, order)).toMatchObject({ total: 2, done: 2 });
  for (const each of instances) expect((await scope.until(each, "completed")).output).toEqual({ paid: 7 });
});

test("a costly move pauses at half of the scope's CPU, and the scope's instances still run", async () => {
  const scope = await weir.scope({ stepCpuMs: 60_000 });
  await scope.publish(FIRST);
  await Promise.all(Array.from({ length: 180 }, () => waiting(scope)));
  await scope.publish(FIRST, { version: "2.0.0" });
  const order = { version: "2.0.0", context: "{sum: ([range(20000)] | sort | add)}" };
  const usedMs = async () => (await scope.usage()).cpu.usedMs;
  // The limit is set from what the moves cost on this machine. Half of it is about three of the nine batches, so the
  // machine may become twice as fast or as slow.
  await weir.advance("PT2M");
  await operate(scope, { ...order, dryRun: true });
  const limitMs = Math.round((await usedMs()) * 0.6);
  await scope.limit({ scopeCpuMsPerMinute: limitMs });
  await weir.advance("PT2M");

  const { id } = await scope.ok("POST", "/operations", { action: "migrate", filter: {}, ...order });
  const read = () => scope.ok("GET", `/operations/${id}`);
  async function movedDuringARun() {
    const before = await read();
    expect((await scope.run("do: [{nap: {wait: PT1S}}]")).status).toBe("completed");
    return (await read()).done - before.done;
  }
  await expect.poll(usedMs).toBeGreaterThanOrEqual(limitMs / 2);
  await expect.poll(movedDuringARun).toBe(0);
  expect((await read()).status).toBe("running");
  expect(await usedMs()).toBeLessThan(limitMs);
  await skippingAhead(weir, "PT2M", read).toMatchObject({ status: "completed", done: 180 });
});

test.for(["migrate", "retry"])("a dry run of %s names the tasks that the move would pass over", async (action) => {
  const scope = await weir.scope();
  const [charge, notify] = [{ charge: { set: { a: 1 } } }, { notify: { set: { b: 1 } } }];
  const review = { review: { set: '${ error("no") }' } };
  await scope.publish([charge, review, notify]);
  await scope.until(await scope.start(), "faulted");
  await scope.publish([notify, review, charge], { version: "2.0.0" });
  expect((await operate(scope, { action, version: "2.0.0", dryRun: true })).groups).toMatchObject([
    { tasks: ["review"], fits: true, notRun: ["notify"], notRepeated: ["charge"] },
  ]);
});
