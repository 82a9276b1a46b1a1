// Each tick of a schedule starts one instance, never early. Ticks are missed only during faults, and stop with it.
import assert from "node:assert/strict";
import { MINUTE_MS, nowMs, pick, sleep } from "../virtual-time.js";

const PERIOD_MS = 3 * MINUTE_MS;

export async function scenario(world, { isBrief }) {
  const scope = await world.createScope();
  const ticksMs = [];
  world.on("commit", (commit) => {
    if (commit.scope !== scope || commit.before) return;
    const tick = commit.entries[0].schedule;
    const tickMs = Date.parse(tick);
    assert.ok(!ticksMs.includes(tickMs), `The tick at ${tick} started two instances`);
    assert.ok(tickMs <= nowMs() + world.cluster.maxClockSkewMs, `The tick at ${tick} came early`);
    assert.ok((tickMs - (ticksMs[0] ?? tickMs)) % PERIOD_MS === 0, `The tick at ${tick} is off the beat`);
    ticksMs.push(tickMs);
  });
  await scope.publish("tick", [{ note: { set: { done: true } } }], {
    schedule: pick([{ every: "PT3M" }, { cron: "*/3 * * * *" }]),
  });

  return async () => {
    // After the faults, the next sweep may be a minute away.
    const fromMs = Math.max(nowMs(), world.cluster.calmFromMs) + MINUTE_MS;
    const periods = isBrief ? 1 : 3;
    const untilMs = fromMs + periods * PERIOD_MS;
    await sleep(untilMs + 10_000 - nowMs());
    await scope.must("POST", "/workflows/tick/versions/1.0.0/disable");
    const disabledAtMs = nowMs() + world.cluster.maxClockSkewMs;
    await scope.untilIdle();
    const calmTicks = ticksMs.filter((atMs) => atMs >= fromMs && atMs < untilMs).length;
    assert.ok(calmTicks === periods, `${periods} periods without faults had ${calmTicks} ticks`);
    assert.ok(Math.max(...ticksMs) <= disabledAtMs, "A schedule ticked after it was disabled");
    for (const { id, status } of scope.instances.values()) assert.equal(`${id} is ${status}`, `${id} is completed`);
  };
}
