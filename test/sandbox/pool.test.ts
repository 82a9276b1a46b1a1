import { readFileSync } from "node:fs";
import { getPriority } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { SandboxPool } from "../../src/sandbox/pool.ts";
import { Processes } from "../../src/sandbox/processes.ts";
import { useService } from "../support/service.js";

const { weir } = useService();

const situation = { nowMs: 0, pausedMs: 0, scope: "", instance: { id: "", createdAtMs: 0 }, seed: "", variables: {} };

const spin = { kind: "evaluate", expression: "last(range(1e12))", input: null, variables: {}, situation };

/** Gives a function that runs a workflow on an input of so many bytes, whose text `load` gives. */
async function runnerOn(pool) {
  const source = "{document: {dsl: 1.0.0, namespace: a, name: a, version: 1.0.0}, do: [{one: {set: {n: 1}}}]}";
  const { report } = await pool.run("a", { kind: "read", source }, 10_000);
  return (scope, bytes, load) => {
    const state = { input: { hash: scope, bytes } };
    const job = { kind: "slice", definition: "one", state, bookmarks: [], inputs: [], situation, budgetMs: 100 };
    return pool.run(scope, job, 10_000, async (hash) => (hash === "one" ? report.json : load()));
  };
}

const sandboxesOf = (pid) =>
  readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8")
    .match(/\d+/g)
    .filter((child) => readFileSync(`/proc/${child}/cmdline`, "utf8").includes("sandbox-main"));

test.runIf(process.platform === "linux")("a sandbox that a step kills is replaced, beside the spare", async () => {
  const scope = await weir.scope();
  const { suspension } = await scope.run("do: [{spin: {set: '${ last(range(1e12)) }'}}]");
  expect(suspension.reason).toBe("step-cpu");
  expect(sandboxesOf(weir.pid)).toHaveLength(2);
});

test("two tenants' runaway steps leave a sandbox for a third, and get a lower priority", async () => {
  const pool = new SandboxPool();
  onTestFinished(() => pool.close());
  await Promise.all(["a", "b"].map((scope) => pool.run(scope, spin, 300)));
  const spinning = ["a", "a", "b", "b"].map((scope) => pool.run(scope, spin, 600_000).catch(() => "stopped"));
  await sleep(600);
  expect((await pool.run("c", { ...spin, expression: "1 + 1" }, 1000)).report).toEqual({ ok: true, value: 2 });
  if (process.platform === "linux")
    expect(sandboxesOf(process.pid).filter((pid) => getPriority(Number(pid)) > getPriority())).toHaveLength(2);
  pool.close();
  expect(await Promise.all(spinning)).toEqual(Array(4).fill("stopped"));
});

test("once there may be fewer sandboxes, an idle one is stopped, but not the only one", async () => {
  let size = 3;
  const processes = new Processes(() => size);
  onTestFinished(() => processes.close());
  const three = await Promise.all([processes.take(), processes.take(), processes.take()]);
  size = 2;
  processes.giveBack(three[0]);
  expect(three[0].isAlive).toBe(true);
  processes.giveBack(three[1]);
  expect(three.map(({ isAlive }) => isAlive)).toEqual([false, true, true]);
});

test.runIf(process.platform === "linux").each([
  ["no third sandbox starts for ordinary jobs", 20_000, 2],
  ["a third sandbox starts if two are reading huge values", 1_100_000, 3],
])("after a huge value, %s", async (_name, length, expected) => {
  const others = sandboxesOf(process.pid);
  const own = () => sandboxesOf(process.pid).filter((pid) => !others.includes(pid));
  const pool = new SandboxPool();
  onTestFinished(() => pool.close());
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => vi.useRealTimers());
  const run = await runnerOn(pool);
  await run("a", 1_100_002, () => `"${"a".repeat(1_100_000)}"`);
  // A job keeps its sandbox while that is paused, and uses no CPU, so it never counts as slow.
  for (const scope of ["b", "c"]) {
    await new Promise((paused) => {
      run(scope, length + 2, () => {
        for (const pid of own()) process.kill(Number(pid), "SIGSTOP");
        paused();
        return `"${scope.repeat(length)}"`;
      }).catch(() => "stopped");
    });
    await sleep(100);
  }
  pool.run("d", { ...spin, expression: "1" }, 1000).catch(() => "stopped");
  await sleep(500);
  expect(own()).toHaveLength(expected);
});

test("after a huge value too, two tenants' runaway steps leave a sandbox for a third", async () => {
  const pool = new SandboxPool();
  onTestFinished(() => pool.close());
  const run = await runnerOn(pool);
  expect((await run("a", 2_000_002, () => `"${"a".repeat(2_000_000)}"`)).report.ending.kind).toBe("completed");
  for (const scope of ["a", "b"]) pool.run(scope, spin, 600_000).catch(() => "stopped");
  await sleep(600);
  expect((await pool.run("c", { ...spin, expression: "1 + 1" }, 1000)).report).toEqual({ ok: true, value: 2 });
});

test("a huge value that is held up does not hold up another tenant's large ones", async () => {
  const pool = new SandboxPool();
  onTestFinished(() => pool.close());
  const run = await runnerOn(pool);
  await new Promise((asked) => run("a", 4_000_000, () => new Promise(asked)));
  // With no timers, nothing is served for having waited long.
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  expect((await run("b", 20_002, () => `"${"b".repeat(20_000)}"`)).report.ending.kind).toBe("completed");
});
