import { readFileSync } from "node:fs";
import { getPriority } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { SandboxPool } from "../../src/sandbox/pool.ts";
import { useService } from "../support/service.js";

const { weir } = useService();

const situation = { nowMs: 0, pausedMs: 0, scope: "", instance: { id: "", createdAtMs: 0 }, seed: "", variables: {} };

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
  const spin = { kind: "evaluate", expression: "last(range(1e12))", input: null, variables: {}, situation };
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
