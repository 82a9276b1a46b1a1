import { expect, test } from "vitest";
import { z } from "zod";
import { whenDue } from "../../src/kernel/feature/handlers.ts";
import { createKernel } from "../../src/kernel/kernel.ts";
import { DEFAULT_LIMITS } from "../../src/quota/limits.ts";
import { Keyring } from "../../src/storage/keyring.ts";
import { openStorage } from "../../src/storage/storage.ts";
import { FORMAT, Outage } from "../../src/storage/store.ts";
import { useFrozenTime } from "../support/frozen-time.js";
import { useLog } from "../support/log.js";
import { memoryStore } from "../support/memory-store.js";
import { storedRows } from "../support/rows.js";
import { signal } from "../support/signal.js";

const time = useFrozenTime();
const logged = useLog();

/** A row that holds its due time, and that is deleted once its work is done. */
const jobRow = { prefix: "job", schema: z.number(), dueAtMs: (atMs) => atMs };

const names = (count, prefix = "j") =>
  Array.from({ length: count }, (_, index) => prefix + String(index).padStart(3, "0"));

/** One scope on one store. Messages are only kept, so a worker looks for work only when the test has it `take` one. */
function setUp({ maxActive }) {
  const messages = [];
  const store = {
    ...memoryStore(),
    send: async (text, delaySeconds) => void messages.push({ ...JSON.parse(text), delaySeconds }),
    queueLengths: async () => ({ work: messages.length, poison: 0 }),
  };
  const open = () => openStorage(store, new Keyring("k".repeat(32), []), { testClock: false });
  const scope = { id: "s", limits: { ...DEFAULT_LIMITS, maxActive }, variables: {} };
  const [storage, stored] = [open(), storedRows(store, scope.id)];

  /** Without `work`, its jobs last until `finishAll` is called. */
  function startWorker({ slots = 200, work } = {}) {
    const [own, started] = [open(), []];
    const { give: finishAll, given: finished } = signal();
    const handler = whenDue(own, jobRow, async (_scope, before) => {
      started.push(before.id);
      await (work ? work(before.id) : finished);
      await own.rows.commitIfUnchanged(scope.id, { type: jobRow, id: before.id, before });
    });
    const { dispatcher, handlePoison } = createKernel({
      storage: own,
      scopes: { get: async () => scope, getFresh: async () => scope },
      features: [{ dueHandlers: [handler] }],
      settings: { workTimeoutMs: 300_000, maxActive: slots, sweepBatch: 100, inlineStarts: false },
      stopping: new AbortController().signal,
    });
    const message = { format: FORMAT, scope: scope.id, atMs: 0 };
    return {
      started,
      finishAll,
      take: () => dispatcher.take(message),
      takeOnTime: (more) => dispatcher.take({ ...message, atMs: Date.now(), more }),
      poison: (more) => handlePoison({ ...message, more }),
    };
  }

  return {
    scope,
    messages,
    storage,
    stored,
    startWorker,
    dueRows: () => storage.dueRows.list(scope.id, Date.now() + 86_400_000, 1000),
    async addJobs(ids) {
      const add = (id) => storage.rows.commitIfUnchanged(scope.id, { type: jobRow, id, after: Date.now() });
      await Promise.all(ids.map(add));
      messages.length = 0;
    },
  };
}

test("two workers that look at the same moment take different rows", async () => {
  const { addJobs, startWorker, dueRows } = setUp({ maxActive: 5 });
  await addJobs(names(10));
  const workers = [startWorker(), startWorker()];
  const turns = workers.map(({ take }) => take());
  await expect.poll(() => workers.map(({ started }) => started.length)).toEqual([5, 5]);
  for (const { finishAll } of workers) finishAll();
  await Promise.all(turns);
  expect([workers.flatMap(({ started }) => started).sort(), await dueRows()]).toEqual([names(10), []]);
});

test.each([
  ["the scope's `maxActive`", { maxActive: 9, slots: 200 }],
  ["the tenant's share of its slots", { maxActive: 100, slots: 10 }],
])("a worker leases no more than %s, and invites others to the rest", async (_bound, { maxActive, slots }) => {
  const { addJobs, startWorker, stored, messages, dueRows } = setUp({ maxActive });
  await addJobs(names(30));
  const [full, other] = [startWorker({ slots }), startWorker({ work: () => undefined })];
  const turn = full.take();
  await expect.poll(() => [full.started.length, messages.length > 0]).toEqual([9, true]);
  expect((await stored.read("leases|")).flatMap(({ rows }) => rows)).toHaveLength(9);
  await other.take();
  expect([full.started, other.started]).toEqual([names(9), names(30).slice(9)]);
  full.finishAll();
  await turn;
  expect(await dueRows()).toEqual([]);
});

test("a dead worker's rows are left alone until its lease lapses, and a message is queued for then", async () => {
  const { addJobs, startWorker, messages, dueRows } = setUp({ maxActive: 5 });
  await addJobs(names(3));
  const [dead, living] = [startWorker(), startWorker({ work: () => undefined })];
  void dead.take();
  await expect.poll(() => dead.started).toEqual(names(3));
  await living.take();
  expect(living.started).toEqual([]);
  const waitMs = Math.max(...messages.map(({ atMs }) => atMs)) - Date.now();
  expect(waitMs).toBeLessThanOrEqual(20_000);
  time.pass(waitMs);
  await living.take();
  expect([living.started, await dueRows()]).toEqual([names(3), []]);
});

test("more failing rows than one listing holds block nobody, and each pause is twice the last", async () => {
  const { scope, addJobs, startWorker, dueRows } = setUp({ maxActive: 15 });
  await addJobs([...names(120, "bad"), "good"]);
  let isBroken = true;
  const worker = startWorker({
    work(id) {
      if (isBroken && id !== "good") throw new Error("Injected");
    },
  });
  for (const [round, pauseMs] of [1000, 2000, 4000].entries()) {
    await worker.take();
    // Another message within the pause tries nothing again.
    await worker.take();
    expect(logged("work-failed", scope)).toHaveLength(120 * (round + 1));
    expect((await dueRows()).map(({ id, atMs }) => [id, atMs - Date.now()])).toEqual(
      names(120, "bad").map((id) => [id, pauseMs]),
    );
    time.pass(pauseMs);
  }
  isBroken = false;
  await worker.take();
  expect([worker.started.filter((id) => id === "good"), await dueRows()]).toEqual([["good"], []]);
});

test("outages do not lengthen the pause after a row's first real failure", async () => {
  const { addJobs, startWorker, dueRows } = setUp({ maxActive: 5 });
  await addJobs(["job"]);
  const failures = [new Outage("Away"), new Outage("Away"), new Outage("Away"), new Error("Injected")];
  const worker = startWorker({ work: () => Promise.reject(failures.shift()) });
  const pausesMs = [];
  while (failures.length > 0) {
    await worker.take();
    pausesMs.push((await dueRows())[0].atMs - Date.now());
    time.pass(pausesMs.at(-1));
  }
  expect(pausesMs).toEqual([1000, 2000, 4000, 1000]);
});

test("a turn that throws leaves the retry to its own message, and sends no other", async () => {
  const { scope, addJobs, startWorker, messages } = setUp({ maxActive: 5 });
  await addJobs(["job"]);
  const worker = startWorker();
  scope.limits = undefined;
  await expect(worker.take()).rejects.toThrow(TypeError);
  expect(messages).toEqual([]);
});

test("a lone timer gets a message on time, and many timers get at most two in half a second", async () => {
  const { scope, storage, messages } = setUp({ maxActive: 5 });
  const slotAtMs = Math.ceil(Date.now() / 500) * 500 + 10_000;
  await storage.wakeQueue.wake(scope.id, slotAtMs + 130);
  expect(messages.map(({ atMs }) => atMs - slotAtMs)).toEqual([200]);
  for (let ms = 1; ms <= 500; ms++) await storage.wakeQueue.wake(scope.id, slotAtMs + ms);
  expect(messages.map(({ atMs }) => atMs - slotAtMs)).toEqual([200, 500]);
});

test("a due row is removed if its owner is gone or wants another time", async () => {
  const { addJobs, startWorker, stored, dueRows } = setUp({ maxActive: 5 });
  await addJobs(["gone", "later"]);
  await stored.remove("job|gone");
  await stored.rewrite("job|later", (atMs) => atMs + 60_000);
  const worker = startWorker();
  // The first turn assumes that the handler has moved the row. The second finds that it has not.
  await worker.take();
  await worker.take();
  expect([worker.started, await dueRows(), await stored.keys("job|")]).toEqual([[], [], ["job|later"]]);
});

test("a scope's only due row gets no lease, and is still removed if its owner is gone", async () => {
  const { addJobs, startWorker, stored, dueRows } = setUp({ maxActive: 5 });
  const worker = startWorker({ work: () => undefined });
  await addJobs(["job"]);
  await worker.takeOnTime();
  await addJobs(["gone"]);
  await stored.remove("job|gone");
  await worker.takeOnTime();
  await worker.takeOnTime();
  expect([worker.started, await dueRows(), await stored.keys("leases|")]).toEqual([["job"], [], []]);
});

test("a scope that fails in a shared message gets one of its own, and so does each of a poisoned one", async () => {
  const { scope, addJobs, startWorker, messages } = setUp({ maxActive: 5 });
  await addJobs(["job"]);
  const worker = startWorker();
  const sent = () => messages.splice(0).map(({ scope, more = [] }) => [scope, ...more]);
  scope.limits = undefined;
  await worker.takeOnTime(["idle"]);
  expect([sent(), logged("turn-failed", scope).length]).toEqual([[["s"]], 1]);
  await worker.poison(["a", "b"]);
  expect(sent()).toEqual([["s"], ["a"], ["b"]]);
});

test("a backlog that lasts shows in the queue, as more messages the older it is", async () => {
  const { addJobs, startWorker, messages } = setUp({ maxActive: 10 });
  await addJobs(names(200));
  const worker = startWorker();
  const turn = worker.take();
  const delayed = () => messages.filter(({ delaySeconds }) => delaySeconds > 0).length;
  await expect.poll(() => worker.started.length).toBe(10);
  expect(delayed()).toBe(0);
  time.pass(2000);
  // One for each worker that could be kept busy.
  await expect.poll(delayed).toBe(20);
  messages.length = 0;
  time.pass(45_000);
  await expect.poll(delayed).toBeGreaterThanOrEqual(200);
  worker.finishAll();
  await turn;
  expect(worker.started.toSorted()).toEqual(names(200));
});
