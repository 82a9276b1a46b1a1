import { expect, test } from "vitest";
import { weirCommand } from "../support/cli.js";
import { commandIn } from "../support/docs.js";
import { event, send } from "../support/events.js";
import { useService } from "../support/service.js";
import { signal } from "../support/signal.js";

const { weir, mock } = useService();

const PAD = { pad: { set: {} } };
const hear = { listen: { to: { one: { with: { type: "go", subject: "${ $workflow.id }" } } } } };
const ask = { call: "approval", with: { title: "Pay?", assignees: ["a", "b"], rule: "all" } };
const post = (path) => ({ call: "http", with: { method: "post", endpoint: `${mock.url}${path}` } });
const fork = (branches) => ({ all: { fork: { branches } } });

/** Starts an instance of the first body, and then publishes the second as 2.0.0. */
async function begin(first, second, start = {}) {
  const scope = await weir.scope();
  await scope.publish(first);
  const instance = await scope.start(start);
  await scope.publish(second, { version: "2.0.0" });
  const migrate = (more) => scope.command(instance, "migrate", { version: "2.0.0", ...more });
  const entries = async (type) => (await scope.history(instance)).filter((entry) => entry.type === type);
  return { scope, instance, migrate, entries };
}

test("approvals, timers, listens and children go on in the new version, also once the old one is disabled", async () => {
  const below = { run: { workflow: { namespace: "tests", name: "child", version: "latest" } } };
  const scope = await weir.scope();
  await scope.publish([{ rest: { wait: "PT1H" } }], { name: "child" });
  await scope.publish([fork([{ ask }, { rest: { wait: "PT1H" } }, { hear }, { below }]), { last: { set: { v: 1 } } }]);
  const before = await scope.until(await scope.start(), "waiting");
  const moved = [{ below }, { hear }, { rest: { wait: "P9D" } }, { approve: ask }];
  await scope.publish([PAD, fork(moved), { last: { set: "${ .[3].decisions | map(.by) }" } }], { version: "2.0.0" });
  const path = `/approvals/${before.waitingFor[0].approval}`;
  const link = (await scope.ok("GET", `${path}/links`)).items.find(({ assignee }) => assignee === "b").url;
  await scope.ok("POST", `${path}/decisions`, { by: "a", outcome: "approve" });

  const body = { version: "2.0.0", mapping: { ask: "approve" }, reason: "The last step was wrong" };
  const after = await scope.ok("POST", `/instances/${before.id}/migrate`, body);
  const waits = ({ waitingFor }) => waitingFor.map(({ task: _task, pointer: _pointer, ...rest }) => rest);
  expect([after.workflow.version, after.status, waits(after)]).toEqual(["2.0.0", "waiting", waits(before)]);
  expect(after.migration.tasks).toContainEqual({
    from: { task: "ask", pointer: "/do/0/all/fork/branches/0/ask" },
    to: { task: "approve", pointer: "/do/1/all/fork/branches/3/approve" },
  });
  const listed = async (version) => (await scope.all(`/instances?workflow=test&version=${version}`)).length;
  expect([await listed("1.0.0"), await listed("2.0.0")]).toEqual([0, 1]);
  expect((await scope.all("/audit"))[0]).toMatchObject({ action: "migrateInstance", details: { id: before.id } });

  await scope.ok("POST", "/workflows/test/versions/1.0.0/disable");
  await weir.advance("PT61M");
  await send(scope, event("go", { subject: before.id }));
  await weir.as().ok("POST", new URL(link).pathname, "outcome=approve");
  expect((await scope.until(before, "completed")).output).toEqual(["a", "b"]);
  const history = await scope.history(before);
  expect(history.filter(({ type }) => type === "instance.migrated")).toMatchObject([
    { from: "1.0.0", to: "2.0.0", reason: body.reason, mapping: body.mapping, by: expect.any(String) },
  ]);
  expect(history.findLast(({ type }) => type.startsWith("approval.")).task).toBe("approve");
  const { nodes } = await scope.ok("GET", `/instances/${before.id}/graph`);
  expect(nodes.filter(({ state }) => state !== "completed").map(({ name }) => name)).toEqual(["pad"]);
});

test("a call in flight is answered once, and one between two attempts keeps its key", async () => {
  const held = signal();
  mock.on("/slow", () => held.given);
  mock.on("/flaky", (_request, response) => (mock.to("/flaky").length === 1 ? void response.destroy() : {}));
  const guard = (...more) => ({
    guard: { try: [...more, { flaky: post("/flaky") }], catch: { retry: { delay: "PT10M" } } },
  });
  const slow = { slow: post("/slow") };
  const { scope, instance, migrate, entries } = await begin([fork([slow, guard()])], [PAD, fork([guard(PAD), slow])]);
  await expect.poll(() => entries("task.retried")).toHaveLength(1);
  expect((await migrate()).body.status).toBe("running");
  held.give({});
  await expect.poll(async () => (await entries("request")).at(-1).pointer).toBe("/do/1/all/fork/branches/1/slow");
  await weir.advance("PT10M");
  await scope.until(instance, "completed");
  const [first, second] = mock.to("/flaky").map(({ headers }) => headers["idempotency-key"]);
  expect([mock.to("/slow").length, second]).toEqual([1, first]);
});

test("a dry run and a misfit change nothing, and every refusal says why", async () => {
  const { scope, instance, migrate } = await begin([fork([{ hear }, { ask }])], [fork([{ hear }, { ask }])]);
  await scope.publish([fork([{ hear: { wait: "PT1S" } }])], { version: "3.0.0" });
  await scope.publish([PAD], { version: "4.0.0" });
  await scope.ok("POST", "/workflows/test/versions/4.0.0/disable");
  const before = await scope.until(instance, "waiting");
  const refusal = async (more) => {
    const { status, body } = await migrate(more);
    return `${status} ${body.code}: ${body.detail}`;
  };

  expect((await migrate({ dryRun: true })).body).toMatchObject({ ...before, dryRun: true, migration: { to: "2.0.0" } });
  for (const dryRun of [true, false])
    expect((await migrate({ version: "3.0.0", dryRun })).body).toMatchObject({
      status: 409,
      detail: expect.stringMatching(/"all\/hear" is a `listen`.*"all\/ask" has no match/),
      errors: [{ pointer: "/do/0/all/fork/branches/0/hear" }, { pointer: "/do/0/all/fork/branches/1/ask" }],
    });
  expect(await refusal({ version: "1.0.0" })).toMatch(/^409 wrong-state: .* on version 1.0.0 already/);
  expect(await refusal({ version: "4.0.0" })).toMatch(/^409 wrong-state: .* is disabled/);
  expect(await refusal({ version: "9.0.0" })).toMatch(/^404 not-found: .* no version 9.0.0/);
  expect(await refusal({ mapping: { ask: 1 } })).toMatch(/^400 bad-request: .*mapping\/ask/);
  expect(await refusal({ mapping: { ask: "nope" } })).toMatch(/^409 misfit: The mapping names "nope"/);
  expect(await refusal({ context: 'error("no")' })).toMatch(/^409 misfit: The `context` expression failed: no/);
  await scope.limit({ stepCpuMs: 200 });
  expect(await refusal({ context: "last(range(1e12))" })).toMatch(/^409 misfit: .* more than the limit of 200 ms/);
  const reader = weir.as(await scope.key("reader")).inScope(scope.id);
  expect((await reader.command(instance, "migrate", { version: "2.0.0" })).status).toBe(403);
  expect(await scope.get(instance)).toEqual(before);
  await scope.command(instance, "cancel");
  expect(await refusal()).toMatch(/^409 wrong-state: The instance is cancelled/);
});

test("a suspended instance stays so, with a large context reshaped, a new branch and a new secret", async () => {
  const keep = { keep: { set: {}, export: { as: "{text: $workflow.input}" } } };
  const tell = { tell: { set: "${ [.[1], ($context.order.text | length), $secrets.word] }" } };
  const tasks = [keep, fork([{ hear }, { added: { set: { n: 1 } } }]), tell];
  const second = `use: {secrets: [word]}\ndo: ${JSON.stringify(tasks)}`;
  const { scope, instance, migrate } = await begin([keep, fork([{ hear }])], second, { input: "x".repeat(40_000) });
  await scope.ok("PUT", "/secrets/word", { value: "seven!!" });
  await scope.until(instance, "waiting");
  await scope.command(instance, "suspend");
  await send(scope, event("go", { subject: instance.id }));
  expect((await migrate({ context: "${ {order: $context} }" })).body.status).toBe("suspended");
  await scope.command(instance, "resume");
  expect((await scope.until(instance, "completed")).output).toEqual([{ n: 1 }, 40_000, "***"]);
});

test("a failing expression does not show a secret", async () => {
  const tasks = [{ keep: { set: {}, export: { as: "{word: $secrets.word}" } } }, { hear }];
  const body = `use: {secrets: [word]}\ndo: ${JSON.stringify(tasks)}`;
  const scope = await weir.scope();
  await scope.ok("PUT", "/secrets/word", { value: "seven!!" });
  await scope.publish(body);
  const instance = await scope.until(await scope.start(), "waiting");
  await scope.publish(body, { version: "2.0.0" });
  const { body: problem } = await scope.command(instance, "migrate", { version: "2.0.0", context: "error(.word)" });
  expect([problem.detail.includes("***"), JSON.stringify(problem).includes("seven!!")]).toEqual([true, false]);
});

test("a faulted instance stays so, and its retry runs the mended task and nothing before it", async () => {
  mock.on("/wrong", () => ({ status: 404 }));
  const first = { first: post("/first") };
  const { scope, instance, migrate } = await begin(
    [first, { pay: post("/wrong") }],
    [PAD, first, { pay: post("/right") }],
  );
  await scope.until(instance, "faulted");
  expect((await migrate()).body).toMatchObject({ status: "faulted", error: { instance: "/do/2/pay" } });
  await scope.command(instance, "retry");
  await scope.until(instance, "completed");
  expect(mock.requests.map(({ path }) => path)).toEqual(["/first", "/wrong", "/right"]);
});

test("a retry with a version runs the mended task", async () => {
  mock.on("/wrong", () => ({ status: 404 }));
  const { scope, instance } = await begin(
    [{ pay: post("/wrong") }],
    [PAD, { pay: { do: [{ send: post("/right") }] } }],
  );
  await scope.until(instance, "faulted");
  await scope.ok("POST", `/instances/${instance.id}/retry`, { version: "2.0.0" });
  await scope.until(instance, "completed");
  expect(mock.requests.map(({ path }) => path)).toEqual(["/wrong", "/right"]);
});

test("a request that a throttle holds keeps its place and its stopped timeout", async () => {
  const scope = await weir.scope();
  await scope.ok("PUT", "/throttles/partner", { host: "127.0.0.1", requests: 1, per: "PT10M" });
  const tasks = [{ one: post("/one") }, { two: { ...post("/two"), timeout: { after: "PT1M" } } }];
  await scope.publish(tasks);
  const instance = await scope.until(await scope.start(), "waiting");
  await scope.publish([PAD, ...tasks], { version: "2.0.0" });
  const { body } = await scope.command(instance, "migrate", { version: "2.0.0" });
  expect(body.waitingFor).toMatchObject([{ type: "throttle", pointer: "/do/2/two" }]);
  await weir.advance("PT11M");
  await scope.until(instance, "completed");
  expect(mock.requests.map(({ path }) => path)).toEqual(["/one", "/two"]);
});

test("a request that the quota holds back leaves as the new version has it, and nothing before it runs again", async () => {
  const scope = await weir.scope();
  await scope.ok("PUT", "", { limits: { scopeRequestsPerDay: 2 } });
  const extensions = [{ note: { extend: "call", when: "${ .isLast }", before: [{ note: post("/note") }] } }];
  const body = (last) =>
    `use: ${JSON.stringify({ extensions })}\ndo: ${JSON.stringify([{ one: post("/one") }, { mark: { set: { isLast: true } } }, { last }])}`;
  await scope.publish(body(post("/wrong")));
  const instance = await scope.until(await scope.start({ input: {} }), "suspended");
  await scope.publish(body({ ...post("/right/{id}"), input: { from: "{id: 7}" } }), { version: "2.0.0" });
  expect((await scope.command(instance, "migrate", { version: "2.0.0" })).body.status).toBe("suspended");
  await scope.ok("PUT", "", { limits: { scopeRequestsPerDay: 9 } });
  await scope.command(instance, "resume");
  await scope.until(instance, "completed");
  expect(mock.requests.map(({ path }) => path)).toEqual(["/one", "/note", "/right/7"]);
});

test("a request that a throttle holds leaves as the new version has it, and still has a timeout", async () => {
  mock.on("/right", () => signal().given);
  const scope = await weir.scope();
  await scope.ok("PUT", "/throttles/partner", { host: "127.0.0.1", requests: 1, per: "PT10M" });
  const tasks = (path) => [{ one: post("/one") }, { two: { ...post(path), timeout: { after: "PT5M" } } }];
  await scope.publish(tasks("/wrong"));
  const instance = await scope.until(await scope.start(), "waiting");
  await scope.publish(tasks("/right"), { version: "2.0.0" });
  await scope.command(instance, "migrate", { version: "2.0.0" });
  await scope.until(instance, "waiting");
  await weir.advance("PT11M");
  await expect.poll(() => mock.requests.map(({ path }) => path)).toEqual(["/one", "/right"]);
  await weir.advance("PT6M");
  expect((await scope.until(instance, "faulted")).error.status).toBe(408);
});

test("the documented commands try a move out and make it, and a misfit fails the command", async () => {
  const scope = await weir.scope();
  await scope.publish([{ review: ask }]);
  const instance = await scope.until(await scope.start({ id: "order-17" }), "waiting");
  await scope.publish([PAD, { approve: ask }], { version: "1.1.0" });
  const env = { WEIR_URL: weir.url, WEIR_KEY: weir.key, WEIR_SCOPE: scope.id };
  const run = (line) => weirCommand(line.split(" "), { env });
  const documented = commandIn("docs/migrating.md", "migrate");

  expect(await run("migrate order-17 1.1.0")).toMatchObject({ code: 3, log: expect.stringContaining('"review"') });
  expect((await run(`${documented} --dry-run`)).out).toContain("order-17 can move from 1.0.0 to 1.1.0");
  expect((await run(documented)).out).toMatch(/has moved.*\n +review goes on as approve.*\nNot run.*: pad\n/);
  expect((await scope.get(instance)).workflow.version).toBe("1.1.0");
});
