// An event that nobody listens for shares one transaction with its start.
import { expect, test } from "vitest";
import { event, send } from "../support/events.js";
import { memoryStore } from "../support/memory-store.js";
import { signal } from "../support/signal.js";
import { workerForTest } from "../support/workers.js";

const ON_ADDED = `schedule: {on: {one: {with: {type: added}}}}
do: [{ask: {call: approval, with: {title: T, assignees: a}}}]`;

const kindsIn = (writes) => writes.map(({ row, key }) => (key ?? row.key).split("|")[0]);

async function setUp(beforeStoring = () => undefined) {
  const [transactions, lists] = [[], []];
  async function intercept(name, [, given], proceed) {
    if (name === "list") lists.push(given.after);
    if (name === "transact" && kindsIn(given).includes("event")) {
      transactions.push(kindsIn(given).filter((kind) => !["tally", "ledger"].includes(kind)));
      await beforeStoring(transactions.length);
    }
    return proceed();
  }
  const store = memoryStore();
  const scope = await workerForTest(store, { intercept }).scope();
  await scope.publish(ON_ADDED);
  return { store, scope, transactions, lists };
}

test("a start by event writes eight rows at once, and an event for nobody three", async () => {
  const { scope, transactions } = await setUp();
  await send(scope, event("added", { subject: "a" }));
  await send(scope, event("other"));
  expect(transactions.map((kinds) => kinds.sort().join(" "))).toEqual([
    "d event inbox inbox instance listed recent subject",
    "d event recent",
  ]);
  expect(await scope.all("/instances")).toMatchObject([{ status: "waiting", subject: "a" }]);
});

test("a repeat starts nothing and leaves no trace, and another event on the subject is skipped once", async () => {
  const { scope } = await setUp();
  const [first, second] = [1, 2].map(() => event("added", { subject: "a" }));
  const loose = event("added");
  await Promise.all([first, first, loose, loose].map((each) => send(scope, each)));
  for (const each of [first, loose, second, second]) expect((await send(scope, each)).status).toBe(202);
  const instances = await scope.all("/instances");
  expect(instances).toHaveLength(2);
  const history = await scope.history(instances.find(({ subject }) => subject === "a"));
  expect(history.filter(({ type }) => type === "start.skipped")).toMatchObject([{ event: { id: second.id } }]);
});

test("a repeat that differs does not decide where the stored event goes", async () => {
  const [isStalled, mayGoOn] = [signal(), signal()];
  const { store, scope } = await setUp((count) => count === 2 && Promise.all([isStalled.give(), mayGoOn.given]));
  const listener = await scope.begin("do: [{hear: {listen: {to: {one: {with: {type: paid}}}}}}]");
  await scope.until(listener, "waiting");
  const paid = event("paid", { data: 7 });
  const sending = send(scope, paid);
  await isStalled.given;
  const repeat = await send(workerForTest(store).inScope(scope.id), { ...paid, type: "added" });
  mayGoOn.give();
  expect([(await sending).status, repeat.status]).toEqual([202, 202]);
  expect((await scope.until(listener, "completed")).output).toEqual([7]);
  expect(await scope.all("/instances?workflow=test")).toEqual([]);
});

test("a listener that is published while the event is on its way to storage hears it", async () => {
  const [isStalled, mayGoOn] = [signal(), signal()];
  const { store, scope } = await setUp((count) => count === 1 && Promise.all([isStalled.give(), mayGoOn.given]));
  const sending = send(scope, event("added", { data: 7 }));
  await isStalled.given;
  const elsewhere = workerForTest(store).inScope(scope.id);
  const listener = await elsewhere.begin("do: [{hear: {listen: {to: {one: {with: {type: added}}}}}}]");
  await scope.until(listener, "waiting");
  mayGoOn.give();
  await sending;
  expect((await scope.until(listener, "completed")).output).toEqual([7]);
  expect(await scope.all("/instances?workflow=test")).toHaveLength(1);
});

test("an event is accepted although its start fails at first", async () => {
  let failures = 0;
  const intercept = (name, [, given], proceed) =>
    name === "list" && given.after.startsWith("update|") && failures++ === 0
      ? Promise.reject(new Error("Injected"))
      : proceed();
  const scope = await workerForTest(memoryStore(), { intercept }).scope();
  await scope.publish(ON_ADDED);
  expect((await send(scope, event("added", { subject: "a" }))).status).toBe(202);
  expect(failures).toBeGreaterThan(1);
  expect(await scope.all("/instances")).toMatchObject([{ subject: "a" }]);
});

test("events search no subject's updates while their workflow has made none", async () => {
  const { scope, lists } = await setUp();
  await Promise.all(Array.from({ length: 60 }, (_, index) => send(scope, event("added", { subject: `s${index}` }))));
  expect(lists.filter((after) => after.startsWith("update|"))).not.toContainEqual(expect.stringMatching(/\|.+\|.+/));
  expect(await scope.all("/instances")).toHaveLength(60);
});
