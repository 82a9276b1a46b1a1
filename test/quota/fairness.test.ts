import { setImmediate as nextTurn } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { BacklogThrottle } from "../../src/kernel/execute/backlog-throttle.ts";
import { Capacity } from "../../src/kernel/execute/capacity.ts";
import { FairSlots } from "../../src/quota/fair-slots.ts";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

function useFakeTime(toFake) {
  vi.useFakeTimers({ toFake });
  onTestFinished(() => vi.useRealTimers());
}

test("slots go to tenants in turn, however many scopes each has", async () => {
  const slots = new FairSlots({ total: 1 });
  const order = [];
  const release = slots.tryAcquire("first");
  const waits = ["a.x", "a.y", "a.z", "b", "b"].map(async (scope) => {
    const done = await slots.acquire(scope);
    order.push(scope);
    done();
  });
  release();
  await Promise.all(waits);
  expect(order).toEqual(["a.x", "b", "a.y", "b", "a.z"]);
});

test("tenants that take all they can leave some for the next", () => {
  const slots = new FairSlots({ total: 128, perTenant: 64, kept: 32 });
  const taken = times(6, (tenant) => times(200, () => slots.tryAcquire(`t${tenant}`)).filter(Boolean).length);
  expect(taken).toEqual([64, 32, 4, 4, 3, 3]);
});

test("when nothing is given back, a tenant that holds nothing is served all the same, and no other", async () => {
  useFakeTime(["setTimeout", "clearTimeout"]);
  const slots = new FairSlots({ total: 2, stuckMs: 1000 });
  const served = [];
  for (const scope of ["a", "b", "a", "b", "c", "c", "d"]) void slots.acquire(scope).then(() => served.push(scope));
  await vi.advanceTimersByTimeAsync(1000);
  expect(served).toEqual(["a", "b", "c"]);
  await vi.runAllTimersAsync();
  expect(served).toEqual(["a", "b", "c", "d"]);
});

test("those that a stuck pool shuts out wait once, and then follow each other, one at a time", async () => {
  useFakeTime(["setTimeout", "clearTimeout"]);
  const slots = new FairSlots({ total: 8, stuckMs: 1000 });
  const stuck = slots.tryAcquire("stalled", 10);
  let [inside, most, done] = [0, 0, 0];
  times(100, async (index) => {
    const release = await slots.acquire(`t${index % 10}`, undefined, 4);
    most = Math.max(most, ++inside);
    await new Promise((resolve) => setTimeout(resolve, 10));
    [inside, done] = [inside - 1, done + 1];
    release();
  });
  await vi.advanceTimersByTimeAsync(1000 + 100 * 10);
  expect({ done, most }).toEqual({ done: 100, most: 1 });

  stuck();
  expect(["a", "b", "c"].map((tenant) => slots.tryAcquire(tenant, 4) !== undefined)).toEqual([true, true, false]);
});

test("a pool that was stuck shrinks back to its size, although tenants keep waiting", async () => {
  useFakeTime(["setTimeout", "clearTimeout"]);
  const slots = new FairSlots({ total: 2, stuckMs: 1000 });
  const inside = [];
  times(100, async (index) => inside.push(await slots.acquire(`t${index}`)));
  await vi.advanceTimersByTimeAsync(10_000);
  expect(inside).toHaveLength(12);
  for (let done = 0; done < 20; done++) {
    inside.shift()();
    await vi.advanceTimersByTimeAsync(10);
  }
  expect(inside).toHaveLength(2);
});

test("three tenants with many scopes cannot take all of a worker's slots", () => {
  const capacity = new Capacity(200, new BacklogThrottle());
  const take = (id) => capacity.tryAcquire({ id, limits: { maxActive: 15 } });
  for (const tenant of ["a", "b", "c"]) times(300, (index) => take(`${tenant}.s${index}`));
  expect(take("quiet")).toBeDefined();
});

describe("a backlog", () => {
  function backlogBeside(neighbour, { running = 1, isBusy = false } = {}) {
    useFakeTime(["Date"]);
    const way = new BacklogThrottle(() => isBusy);
    times(running, () => way.enter(neighbour));
    times(10, () => way.enter("a"));
    return way;
  }

  /** How many of ten steps are under way together, before any time has passed. */
  async function stepsAtOnce(way) {
    let begun = 0;
    times(10, () => way.giveWay("a", () => new Promise(() => begun++)));
    await nextTurn();
    vi.advanceTimersByTime(1000);
    return begun;
  }

  test.each([
    ["another tenant on a busy thread", "b", true, 3],
    ["another tenant on an idle thread", "b", false, 10],
    ["its own child on a busy thread", "a.x", true, 10],
  ])("beside %s, takes so many steps at once", async (_name, neighbour, isBusy, most) => {
    const way = backlogBeside(neighbour, { isBusy });
    vi.advanceTimersByTime(500);
    expect(await stepsAtOnce(way)).toBe(most);
  });

  test("rests while a quiet tenant is at work, and goes on when that is over", async () => {
    const way = backlogBeside("b");
    let done = 0;
    const steps = times(10, () => way.giveWay("a", async () => done++));
    await nextTurn();
    expect(done).toBe(3);
    vi.advanceTimersByTime(30);
    await Promise.all(steps);
    expect(done).toBe(10);
  });

  test.each([
    [100, 3],
    [200, 10],
  ])("when a quiet tenant's step has taken %i ms, takes %i steps before it rests", async (takenMs, most) => {
    const way = backlogBeside("b");
    way.beginStep("b");
    vi.advanceTimersByTime(takenMs);
    expect(await stepsAtOnce(way)).toBe(most);
  });

  test("does not rest for another backlog", async () => {
    const way = backlogBeside("b", { running: 10 });
    vi.advanceTimersByTime(100);
    way.enter("b")();
    expect(await stepsAtOnce(way)).toBe(10);
  });
});
