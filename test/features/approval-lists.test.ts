import { expect, test } from "vitest";
import { ask, inbox } from "../support/approvals.js";
import { useAzurite } from "../support/storage.js";
import { workerForTest } from "../support/workers.js";

const account = useAzurite();

const CROWD = Array.from({ length: 20 }, (_, index) => `p${index}`);
const titles = (items) => items.map(({ title }) => title);
const listed = async (scope, query = "") => titles(await scope.all(`/approvals?${query}`)).sort();

async function setUp(options) {
  const worker = workerForTest(account.store, options);
  const scope = await worker.scope({ maxActive: 200 });
  const as = async (user) => worker.as(await scope.key("assignee", user)).inScope(scope.id);
  return { worker, scope, as };
}

async function inPages(scope, query, limit, cursor) {
  const page = await scope.ok("GET", `/approvals?${query}&limit=${limit}${cursor ? `&cursor=${cursor}` : ""}`);
  return page.cursor ? [...page.items, ...(await inPages(scope, query, limit, page.cursor))] : page.items;
}

test("an inbox has what is held as a delegate, and not what is delegated away", async () => {
  const { worker, scope } = await setUp();
  const small = await ask(scope, { title: "small", assignees: "ann" });
  await ask(scope, { title: "own", assignees: "bob" });
  const large = await ask(scope, { title: "large", assignees: [...CROWD, "ann"] });
  await ask(scope, { title: "shared", assignees: ["ann", "bob"] });
  await scope.ok("PUT", "/delegations/ann", { to: "bob", until: new Date(Date.now() + 86_400_000).toISOString() });
  expect(titles(await inPages(scope, "status=open&assignee=bob", 1))).toEqual(["small", "own", "large", "shared"]);
  // Nobody gets two votes.
  expect(titles(await inbox(scope, "ann"))).toEqual(["shared"]);

  expect([await small.answer("bob"), await large.answer("bob")]).toEqual([200, 200]);
  await worker.advance("P2D");
  expect(titles(await inbox(scope, "bob"))).toEqual(["own", "shared"]);
  expect(await listed(scope, "assignee=bob")).toEqual(["large", "own", "shared", "small"]);
  await large.answer("p0", "reject");
  for (const who of ["ann", "bob"])
    expect(await listed(scope, `assignee=${who}&status=decided`)).toEqual(["large", "small"]);
});

test.each([2, 20])("a task for %i people leaves the others' inboxes while it is claimed", async (count) => {
  const { scope } = await setUp();
  const given = JSON.stringify({ title: "T", assignees: CROWD.slice(0, count) });
  const { waitingFor } = await scope.begin(`do: [{work: {call: task, with: ${given}}}]`);
  const sizes = () => Promise.all(["p0", "p1"].map(async (who) => (await inbox(scope, who)).length));
  await scope.ok("POST", `/approvals/${waitingFor[0].approval}/claim`, { by: "p0" });
  expect(await sizes()).toEqual([1, 0]);
  await scope.ok("POST", `/approvals/${waitingFor[0].approval}/release`, { by: "p0" });
  expect(await sizes()).toEqual([1, 1]);
});

test("the role assignee sees only its user's work, whatever it asks for", async () => {
  const { scope, as } = await setUp();
  const asked = {};
  for (const [title, given, answers] of [
    ["awaited", { assignees: "ann" }, []],
    ["answered", { assignees: ["ann", "bob"] }, ["ann"]],
    ["later", { assignees: ["bob", "ann"], order: "serial" }, []],
    ["closed", { assignees: "ann" }, ["ann"]],
    ["other", { assignees: "bob" }, []],
    ["other closed", { assignees: "bob" }, ["bob"]],
  ]) {
    asked[title] = await ask(scope, { title, ...given });
    for (const by of answers) await asked[title].answer(by);
  }
  const ann = await as("Ann");
  for (const query of ["", "assignee=ANN", "descendants=true", "kind=approval"])
    expect(await listed(ann, query)).toEqual(["answered", "awaited", "closed", "later"]);
  expect(await listed(ann, "status=open")).toEqual(["answered", "awaited", "later"]);
  expect(await listed(ann, "status=open&assignee=ann")).toEqual(["awaited"]);
  expect(await listed(ann, "status=decided")).toEqual(["closed"]);
  expect((await ann.call("GET", "/approvals?assignee=bob")).status).toBe(403);

  const answerTo = async (path) => {
    const { status, body } = await ann.call("GET", path);
    return { status, ...body, instance: undefined };
  };
  for (const { instance, path } of [asked.other, asked["other closed"]]) {
    for (const query of [`instance=${instance.id}`, `workflow=${instance.workflow.name}`])
      expect(await listed(ann, query)).toEqual([]);
    expect(await answerTo(path)).toEqual({ ...(await answerTo("/approvals/missing~1")), status: 404 });
  }
  expect((await ann.ok("GET", asked.closed.path)).title).toBe("closed");
});

test("one inbox covers a scope and its descendants, each with its own delegations", async () => {
  const { worker, scope, as } = await setUp();
  const children = [];
  for (const name of ["a", "a.deep", ..."bcdefghij"]) children.push(await worker.scope({}, `${scope.id}.${name}`));
  const neighbour = await worker.scope({}, `${scope.id}-b`);
  const [first, deep, last] = [children[0], children[1], children.at(-1)];
  for (const each of [scope, first, deep, last, neighbour])
    for (const assignees of ["ann", "bob"]) await ask(each, { title: assignees, assignees });
  await deep.ok("PUT", "/delegations/bob", { to: "ann" });
  await first.ok("PUT", "/delegations/ann", { to: "cy" });

  const ann = await as("ann");
  const where = (items) => items.map((each) => [each.scope, each.title, each.awaiting]);
  const wanted = [
    [scope, "ann"],
    [deep, "ann"],
    [deep, "bob"],
    [last, "ann"],
  ].map(([{ id }, title]) => [id, title, ["ann"]]);
  for (const limit of [1, 3, 100])
    expect(where(await inPages(ann, "descendants=true&status=open&assignee=ann", limit))).toEqual(wanted);
  expect(await inPages(scope, "descendants=true", 3)).toHaveLength(8);
  expect(await inPages(first, "descendants=true", 3)).toHaveLength(4);
  expect(await listed(scope, "descendants=false")).toEqual(["ann", "bob"]);
});

test("lists filter by kind and workflow, and a person's list reads nobody else's work", async () => {
  let rowsRead = 0;
  async function intercept(name, args, proceed) {
    const result = await proceed();
    if (["get", "list"].includes(name) && !args[0].startsWith("$")) rowsRead += [result ?? []].flat().length;
    return result;
  }
  const { scope } = await setUp({ intercept });
  for (const call of ["approval", "task"])
    await scope.publish(`do: [{ask: {call: ${call}, with: {title: '\${ .title }', assignees: '\${ .by }'}}}]`, {
      name: call,
    });
  async function openAndClosed(name, by) {
    await scope.start({ input: { title: `open ${name}`, by } }, name);
    const { waitingFor } = await scope.start({ input: { title: `closed ${name}`, by } }, name);
    const outcome = name === "task" ? "done" : "approve";
    await scope.ok("POST", `/approvals/${waitingFor[0].approval}/decisions`, { by, outcome });
  }
  for (const name of ["approval", "task"]) await openAndClosed(name, "ann");
  for (const name of ["approval", "task"])
    for (const query of [`kind=${name}`, `workflow=${name}`, `kind=${name}&assignee=ann`])
      expect(await listed(scope, query)).toEqual([`closed ${name}`, `open ${name}`]);
  expect(await listed(scope, "kind=task&workflow=approval")).toEqual([]);
  expect((await scope.call("GET", "/approvals?kind=chore")).status).toBe(400);

  await Promise.all(Array.from({ length: 20 }, () => openAndClosed("task", "bob")));
  rowsRead = 0;
  expect(await listed(scope, "assignee=ann")).toHaveLength(4);
  expect(rowsRead).toBeLessThan(15);
  const all = await scope.all("/approvals");
  expect([all.length, await inPages(scope, "", 10)]).toEqual([44, all]);
});

test("a list goes on past a whole batch of rows that do not fit", async () => {
  const { scope } = await setUp();
  await scope.publish("do: [{ask: {call: approval, with: {title: many, assignees: ann}}}]");
  await Promise.all(Array.from({ length: 105 }, () => scope.start()));
  const { instance } = await ask(scope, { title: "last", assignees: "ann" });
  for (const query of ["", "&status=open&assignee=ann"])
    expect(titles(await inPages(scope, `workflow=${instance.workflow.name}${query}`, 1))).toEqual(["last"]);
});
