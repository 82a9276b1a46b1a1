import { expect, test } from "vitest";
import { event, send } from "../support/events.js";
import { startWorker, useAzurite } from "../support/storage.js";

const account = useAzurite();

test("with 5,000 instances waiting, an event wakes one, with no more storage calls than with 5", {
  timeout: 200_000,
}, async ({ onTestFinished }) => {
  let calls = [];
  const intercept = (name, args, proceed) => {
    // Marks and cached reads come with the passing of time, and not with the event.
    if (!String(args[0]).startsWith("$") && !["ledger", "routing|"].includes(args[1])) calls.push(name);
    return proceed();
  };
  const worker = startWorker(account.store, { intercept, settings: { WEIR_TEST_CLOCK: "0" } });
  onTestFinished(worker.close);
  const scope = await worker.scope({ maxActive: 200, scopeCpuMsPerMinute: 1e6 });
  await scope.publish("do: [{hear: {listen: {to: {one: {with: {type: a, subject: '${ .key }'}}}}}}]", { name: "odd" });
  await scope.publish(
    "do: [{hear: {listen: {to: {one: {with: {type: a}, correlate: {k: {from: .data.key, expect: '${ .key }'}}}}}}}]",
    { name: "even" },
  );
  let started = 0;

  async function wakeAmong(count) {
    const lane = async () => {
      while (started < count)
        await scope.start({ id: `i${++started}`, input: { key: `k${started}` } }, started % 2 ? "odd" : "even");
    };
    await Promise.all(Array.from({ length: 100 }, lane));
    calls = [];
    await send(scope, event("a", { subject: `k${count - 1}` }));
    await send(scope, event("a", { data: { key: `k${count}` } }));
    return [...calls].sort();
  }

  const few = await wakeAmong(6);
  expect(await wakeAmong(5002)).toEqual(few);
  expect((await scope.all("/instances?status=completed")).map(({ id }) => id).sort()).toEqual([
    "i5",
    "i5001",
    "i5002",
    "i6",
  ]);
});

test("starts and calls stay within their storage calls and rows, and an idle sweep reads no scope", async ({
  onTestFinished,
}) => {
  let [calls, rows, indexRows] = [0, 0, 0];
  /** What counts and filtered lists cost: the tally, and taking an entry out of the list of its last status. */
  const isForIndex = ({ row, key }) => row?.key.startsWith("tally|") || key?.startsWith("listed|");
  const intercept = (name, args, proceed) => {
    calls++;
    for (const write of name === "transact" ? args[1] : []) {
      if (isForIndex(write)) indexRows++;
      else rows++;
    }
    return proceed();
  };
  const sender = { send: async () => ({ kind: "response", status: 200, headers: {}, body: "" }), close() {} };
  const worker = startWorker(account.store, { intercept, settings: { WEIR_TEST_CLOCK: "0" }, outside: { sender } });
  onTestFinished(worker.close);
  const scope = await worker.scope({ maxActive: 200 });
  await scope.publish("do: [{ask: {call: approval, with: {title: T, assignees: a}}}]");
  await scope.publish(
    "do: [{loop: {for: {in: '[range(10)]'}, do: [{get: {call: http, with: {method: get, endpoint: 'https://a.test'}}}]}}]",
    { name: "chain" },
  );
  async function each(clients, operations, work) {
    [calls, rows, indexRows] = [0, 0, 0];
    const results = await Promise.all(Array.from({ length: clients }, (_, index) => work(index)));
    const count = clients * operations;
    return { calls: calls / count, rows: rows / count, indexRowsAnInstance: indexRows / clients, results };
  }
  const chain = () => scope.ok("POST", "/workflows/chain/instances", {}, { prefer: "wait=50" });
  const starts = await each(100, 1, () => scope.start());
  const decide = (index) =>
    scope.ok("POST", `/approvals/${starts.results[index].waitingFor[0].approval}/decisions`, {
      by: "a",
      outcome: "approve",
    });
  const [decisions, loaded, alone] = [await each(100, 1, decide), await each(25, 10, chain), await each(1, 10, chain)];
  expect(starts.calls).toBeLessThanOrEqual(1);
  // The scope's ledger joins a transaction now and then.
  expect(starts.rows).toBeLessThan(4.1);
  expect(starts.indexRowsAnInstance).toBeLessThanOrEqual(1);
  // The worker that opened the approvals decides them without a read.
  expect(decisions.calls).toBeLessThan(0.5);
  expect(decisions.rows).toBeLessThan(7.1);
  expect(loaded.calls).toBeLessThanOrEqual(1);
  expect(loaded.rows).toBeLessThanOrEqual(2);
  // One for the start and two for the end, however many calls lie between.
  expect(loaded.indexRowsAnInstance).toBeLessThanOrEqual(3);
  expect(alone.calls).toBeLessThanOrEqual(2.5);

  const sweep = async () => (await each(1, 1, worker.service.sweep)).calls;
  const few = await sweep();
  await Promise.all(Array.from({ length: 1000 }, () => worker.scope()));
  expect(await sweep()).toBeLessThanOrEqual(few);
});
