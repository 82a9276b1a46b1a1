import { expect, test } from "vitest";
import { approvalRecord } from "../../src/features/approvals/approval.ts";
import { INBOX, openId, rangeOf } from "../../src/features/approvals/rows.ts";
import { ask, inbox } from "../support/approvals.js";
import { useLog } from "../support/log.js";
import { bodyOf, storedRows } from "../support/rows.js";
import { useAzurite } from "../support/storage.js";
import { skippingAhead, workerForTest } from "../support/workers.js";

const account = useAzurite();
useLog();

const PEOPLE = Array.from({ length: 70 }, (_, index) => `p${index}`);
const OWN_ROWS = ["inbox|", "worked|", "people|", "journal|", "closed|", "approval|"];
const ids = (items) => items.map(({ id }) => id);

async function setUp(options) {
  const worker = workerForTest(account.store, options);
  const scope = await worker.scope();
  const stored = storedRows(account.store, scope.id);
  const left = async () => (await Promise.all(OWN_ROWS.map(stored.keys))).flat();
  const expectCleanedUp = () => skippingAhead(worker, "P61D", left).toEqual([]);
  return { worker, scope, stored, expectCleanedUp };
}

/** A worker that gets no queue messages, so an instance stays as the last request left it. */
const WITHOUT_UPKEEP = { intercept: (name, _args, proceed) => (name === "send" ? undefined : proceed()) };

test("a large approval is whole for every worker, stays out of its snapshot, and leaves no row behind", async () => {
  const { scope, stored, expectCleanedUp } = await setUp();
  const other = workerForTest(account.store).inScope(scope.id);
  const asked = await ask(scope, { assignees: PEOPLE, description: "Long. ".repeat(1000) });
  await scope.until(asked.instance, "waiting");
  await scope.ok("POST", `${asked.path}/reassign`, { from: "p69", to: "heir" });
  await scope.ok("POST", `${asked.path}/reassign`, { from: "p0", to: "p69" });
  const racing = PEOPLE.slice(1, 41);
  const answer = (by, index) =>
    [scope, other][index % 2].ok("POST", `${asked.path}/decisions`, { by, outcome: "approve" });
  await Promise.all(racing.map(answer));

  const shown = await asked.get();
  expect(shown.decisions.map(({ by }) => by).sort()).toEqual([...racing].sort());
  expect(shown.awaiting).toEqual(["p69", ...PEOPLE.slice(41, 69), "heir"]);
  expect(await workerForTest(account.store).inScope(scope.id).ok("GET", asked.path)).toEqual(shown);
  expect((await stored.read(`instance|${asked.instance.id}`)).approvals).toEqual([]);
  const inboxes = await Promise.all(["p0", "p1", "p41", "p69", "heir"].map((who) => inbox(scope, who)));
  expect(inboxes.map(({ length }) => length)).toEqual([0, 0, 1, 1, 1]);

  expect(await asked.answer("heir", "reject")).toBe(200);
  await expect.poll(() => stored.keys("inbox|")).toEqual([]);
  expect(await stored.keys("worked|")).toHaveLength(70);
  expect(await scope.all("/approvals?assignee=p69")).toMatchObject([{ status: "decided", decisions: { length: 41 } }]);
  await expectCleanedUp();
});

test("lists are right before a large approval's index is written, and after a cancellation that made no step", async () => {
  const { scope, stored } = await setUp(WITHOUT_UPKEEP);
  const asked = await ask(scope, { assignees: PEOPLE });
  expect(await stored.keys(`inbox|${rangeOf("p69")}`)).toEqual([]);
  for (const who of ["p0", "p69"]) expect(await inbox(scope, who)).toHaveLength(1);
  expect(await inbox(scope, "stranger")).toEqual([]);

  await scope.command(asked.instance, "cancel");
  expect(await stored.keys("closed|")).toEqual([]);
  expect(await inbox(scope, "p20")).toEqual([]);
  for (const query of ["", "?status=cancelled", "?assignee=p0", "?assignee=p69", `?instance=${asked.instance.id}`])
    expect(await scope.all(`/approvals${query}`)).toMatchObject([{ status: "cancelled", assignees: PEOPLE }]);
});

test("many large approvals of one instance open and are cancelled together", async () => {
  const { scope, stored, expectCleanedUp } = await setUp();
  const given = JSON.stringify({ title: "T", description: "x".repeat(3000), assignees: PEOPLE.slice(0, 17) });
  const branches = Array.from({ length: 12 }, (_, index) => `{b${index}: {call: approval, with: ${given}}}`);
  const instance = await scope.until(await scope.begin(`do: [{all: {fork: {branches: [${branches}]}}}]`), "waiting");
  expect(await inbox(scope, "p16")).toHaveLength(12);
  await scope.command(instance, "cancel");
  await expect.poll(() => stored.keys("closed|")).toHaveLength(12);
  expect(await scope.all("/approvals?assignee=p16&status=cancelled")).toHaveLength(12);
  await expectCleanedUp();
});

test("a journal of many changes starts again, so that a new worker need not read them all", async () => {
  const { scope, stored } = await setUp();
  const assignees = ["a", "b"].map((letter) => letter.repeat(250));
  const asked = await ask(scope, { assignees: assignees[0], description: "x".repeat(1500) });
  for (let turn = 0; turn < 60; turn++)
    await scope.ok("POST", `${asked.path}/reassign`, { from: assignees[turn % 2], to: assignees[1 - (turn % 2)] });
  const [journal] = Object.values((await stored.read(`instance|${asked.instance.id}`)).approvalJournals);
  expect(journal.firstRow).toBeGreaterThan(0);
  const shown = await workerForTest(account.store).inScope(scope.id).ok("GET", asked.path);
  expect(shown).toMatchObject({ awaiting: [assignees[0]], description: "x".repeat(1500) });
});

test("the journal of an instance that uses a secret is sealed", async () => {
  const { scope, stored } = await setUp();
  await scope.ok("PUT", "/secrets/word", { value: "a secret word" });
  const given = JSON.stringify({ title: "T", assignees: PEOPLE });
  await scope.begin(`use: {secrets: [word]}\ndo: [{ask: {call: approval, with: ${given}}}]`);
  const [key] = await stored.keys("journal|");
  expect(Buffer.from((await account.store.get(scope.id, key)).body).includes("p69")).toBe(false);
  expect(await inbox(scope, "p69")).toHaveLength(1);
});

test.each(["resume", "cancel"])("a damaged journal quarantines its instance, which can %s", async (action) => {
  const { scope, stored, expectCleanedUp } = await setUp();
  const asked = await ask(scope, { assignees: PEOPLE });
  await scope.until(asked.instance, "waiting");
  await asked.answer("p0");
  const [key] = await stored.keys("journal|");
  const { body } = await account.store.get(scope.id, key);
  await stored.put(key, { body: bodyOf("damaged") });
  const worker = workerForTest(account.store);
  const there = worker.inScope(scope.id);
  expect(await inbox(there, "p1")).toEqual([]);
  const status = async () => (await there.call("GET", `/instances/${asked.instance.id}`)).body.status;
  await skippingAhead(worker, "PT1M", status).toBe("suspended");

  if (action === "resume") await stored.put(key, { body });
  expect((await there.command(asked.instance, action)).status).toBe(200);
  if (action === "resume") {
    expect(await inbox(there, "p69")).toHaveLength(1);
    expect(await asked.answer("p1", "reject")).toBe(200);
    expect((await there.until(asked.instance, "completed")).output.decisions).toMatchObject([
      { by: "p0" },
      { by: "p1" },
    ]);
  }
  await expectCleanedUp();
});

test("a closed approval that cannot be read does not hold up its instance's clean-up", async () => {
  const { worker, scope, stored } = await setUp();
  const asked = await ask(scope, { assignees: "p0" });
  await asked.answer("p0");
  await scope.until(asked.instance, "completed");
  const [key] = await stored.keys("closed|");
  await stored.put(key, { body: bodyOf("damaged") });
  const isPurged = async () => (await stored.read(`instance|${asked.instance.id}`)).isPurged;
  await skippingAhead(worker, "P61D", isPurged).toBe(true);
  expect(await stored.keys("closed|")).toEqual([]);
  expect(await scope.all("/approvals?assignee=p0")).toEqual([]);
});

test("approvals that format 3 stored, large or closed, are found and go on", async () => {
  const { scope, stored, expectCleanedUp } = await setUp();
  const put = (key, value, tags) =>
    account.store.transact(scope.id, [{ kind: "put", row: { key, format: 3, body: bodyOf(value), tags } }]);
  const [open, closed] = [await ask(scope, { assignees: "p0" }), await ask(scope, { assignees: "p0" })];
  await closed.answer("p0");
  const [closedKey] = await stored.keys("closed|");
  const oldClosed = { ...(await stored.read(closedKey)), workflow: undefined, worked: undefined };
  await put(closedKey.replace("closed", "approval"), oldClosed, { status: "decided" });
  for (const prefix of ["closed|", "worked|", "people|", "inbox|"])
    for (const key of await stored.keys(prefix)) await stored.remove(key);
  const snapshot = await stored.read(`instance|${open.instance.id}`);
  const seats = PEOPLE.map((who) => ({ who, counts: true, settles: false }));
  const decisions = [{ by: "p0", outcome: "approve", at: new Date().toISOString() }];
  const approval = approvalRecord.parse({ ...snapshot.approvals[0], workflow: undefined, seats, decisions });
  const ranges = [INBOX.earlier, ...PEOPLE.slice(1).map(rangeOf)];
  const indexed = Object.fromEntries(ranges.map((range) => [`inbox|${range}${openId(snapshot.id, approval)}`, 0]));
  for (const key of Object.keys(indexed)) await put(key, 0);
  await put(`instance|${snapshot.id}`, { ...snapshot, approvals: [approval], indexed });

  const both = ids([await open.get(), await closed.get()]);
  const expectFound = async () => {
    for (const query of ["", "?assignee=p0", "?kind=approval"])
      expect(ids(await scope.all(`/approvals${query}`))).toEqual(both);
    expect(ids(await inbox(scope, "p69"))).toEqual([both[0]]);
    for (const [index, { instance }] of [open, closed].entries())
      expect(ids(await scope.all(`/approvals?workflow=${instance.workflow.name}`))).toEqual([both[index]]);
  };
  await expectFound();
  expect(await open.answer("p1")).toBe(200);
  await expectFound();
  await scope.until(open.instance, "waiting");
  await expectFound();
  const moved = await stored.read(`instance|${snapshot.id}`);
  expect([moved.approvals, Object.keys(moved.indexed).length]).toEqual([[], 1]);
  expect(await closed.answer("p0")).toBe(409);
  expect(await open.answer("p2", "reject")).toBe(200);
  await expectCleanedUp();
});
