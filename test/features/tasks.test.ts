// `call: task`, the calendar, and their commands.
import { expect, test } from "vitest";
import { parse } from "yaml";
import { ask, inbox } from "../support/approvals.js";
import { folderWith, weirCommand } from "../support/cli.js";
import { errorType } from "../support/definition.js";
import { blocksIn, commandIn } from "../support/docs.js";
import { useService } from "../support/service.js";

const { weir } = useService();
const DAY_MS = 86_400_000;
const DAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
const nowMs = async () => Date.parse((await weir.ok("GET", "/v1/me")).now);
const iso = (atMs) => new Date(atMs).toISOString();
const entries = async (scope, { instance }, type) =>
  (await scope.history(instance)).filter((each) => each.type === `approval.${type}`);

async function assign(scope, given) {
  const instance = await scope.begin([{ work: { call: "task", with: { title: "Do it", ...given } } }]);
  const path = `/approvals/${instance.waitingFor[0].approval}`;
  const post = async (action, body, as = scope) => (await as.call("POST", `${path}/${action}`, body)).status;
  return { instance, post, get: () => scope.ok("GET", path), done: (by) => post("decisions", { by, outcome: "done" }) };
}

test("the manual's task is claimed, released and done with the command", async () => {
  const scope = await weir.scope();
  await scope.ok("PUT", "/groups/helpdesk", { members: ["a", "b"] });
  const [{ prepare }] = parse(blocksIn("docs/tasks.md", "yaml")[0]);
  const instance = await scope.begin([{ prepare: { ...prepare, output: undefined } }], { name: "Kim" });
  const id = instance.waitingFor[0].approval;
  await ask(scope, { assignees: "a" });
  const options = { env: { WEIR_URL: weir.url, WEIR_KEY: await scope.key("assignee", "a") } };
  const cwd = folderWith({ "a.txt": "A", "b.txt": "BB" });
  const run = async (line) => {
    const { out, log } = await weirCommand(["approvals", ...line.split(" ")], { ...options, cwd });
    return out + log;
  };
  expect(await run(`list --descendants --kind task --workflow ${instance.workflow.name}`)).toMatch(
    new RegExp(`^SCOPE.*\n${scope.id} +${id} +Prepare a laptop for Kim +open +a, b\n$`),
  );
  expect(await run(`claim ${id}`)).toBe("It is claimed by a.\n");
  expect(await run(`release ${id}`)).toBe("It now waits for a, b.\n");
  expect(await run(`decide --file a.txt --file b.txt ${id} done --data {"serial":"X"}`)).toContain("done");
  expect(await run(`show ${id}`)).toMatch(/decided \(done\).* a: done\n {2}Data: {"serial":"X"}.*b.txt \(2 bytes\)/s);
  expect((await scope.rest(instance)).output).toMatchObject({
    outcome: "done",
    decisions: [
      { by: "a", data: { serial: "X" }, files: [{ name: "a.txt", contentType: "text/plain" }, { name: "b.txt" }] },
    ],
  });
});

test("racing claims have one winner, who alone has the task until it is released", async () => {
  const scope = await weir.scope();
  const people = ["a", "b", "c", "d", "e"];
  const task = await assign(scope, { assignees: people });
  const statuses = await Promise.all(people.map((by) => task.post("claim", { by })));
  expect(statuses.toSorted()).toEqual([200, 409, 409, 409, 409]);
  const [winner, loser] = [200, 409].map((status) => people[statuses.indexOf(status)]);
  expect(await task.get()).toMatchObject({ kind: "task", claimedBy: winner, awaiting: [winner] });
  const as = weir.as(await scope.key("assignee", loser)).inScope(scope.id);
  expect([
    await inbox(scope, loser),
    await task.done(loser),
    await task.post("release", {}, as),
    await task.post("claim", { by: "stranger" }),
    await task.post("claim", { by: winner }),
  ]).toEqual([[], 409, 403, 403, 200]);
  expect([await task.post("release"), await task.post("release")]).toEqual([200, 409]);
  expect(await entries(scope, task, "released")).toMatchObject([{ by: winner, through: "operator" }]);
  expect([
    (await inbox(scope, loser)).length,
    await task.done(loser),
    await task.post("claim", { by: winner }),
  ]).toEqual([1, 200, 409]);
  const approval = await ask(scope, { assignees: "a" });
  expect((await scope.call("POST", `${approval.path}/claim`, { by: "a" })).status).toBe(409);
});

test("a claim moves with its place, takes the reminders, and does not stop escalation", async () => {
  const scope = await weir.scope();
  const task = await assign(scope, {
    assignees: ["a", "b"],
    remindEvery: "PT2H",
    escalate: { after: "PT1H", to: "h" },
  });
  await task.post("claim", { by: "a" });
  await task.post("reassign", { from: "a", to: "c" });
  await weir.advance("PT1H");
  await expect.poll(task.get).toMatchObject({ claimedBy: "c", awaiting: ["c", "h"] });
  await weir.advance("PT1H");
  await expect.poll(() => entries(scope, task, "reminded")).toMatchObject([{ to: ["c"] }]);
  expect([await task.post("claim", { by: "h" }), await task.done("h")]).toEqual([409, 200]);
});

test("a delegate claims and releases for the assignee", async () => {
  const scope = await weir.scope();
  await scope.ok("PUT", "/delegations/a", { to: "d" });
  const task = await assign(scope, { assignees: ["a", "b"] });
  const d = weir.as(await scope.key("assignee", "d")).inScope(scope.id);
  expect([await task.post("claim", {}, d), (await task.get()).claimedBy]).toEqual([200, "d"]);
  expect([await task.post("release", {}, d), await task.post("claim", {}, d)]).toEqual([200, 200]);
  expect(await entries(scope, task, "released")).toMatchObject([{ by: "d", for: "a" }]);
  await scope.ok("DELETE", "/delegations/a");
  expect(await task.get()).toMatchObject({ claimedBy: "a", awaiting: ["a"] });
});

test("a workflow's own function named task is still the one that is called", async () => {
  const scope = await weir.scope();
  const instance = await scope.begin(`
    use: {functions: {task: {set: {twice: '\${ .n * 2 }'}}}}
    do:
      - own: {call: task, with: {n: 2}}
      - builtIn: {call: 'task:1.0.0@default', with: {title: '\${ "Got \\(.twice)" }', assignees: a}}`);
  expect(await inbox(scope, "a")).toMatchObject([{ title: "Got 4", instance: instance.id }]);
});

test("the calendar is set by the manual's command, checked, and deleted", async () => {
  const scope = await weir.scope();
  const env = { WEIR_URL: weir.url, WEIR_KEY: await scope.key("admin") };
  const run = (line) => weirCommand(line.split(" "), { env });
  await run(commandIn("docs/approvals.md", "calendar set"));
  await run("calendar set --workdays Sun,mon");
  const set = { timeZone: "Europe/Oslo", workdays: ["mon", "sun"], holidays: ["2030-12-25", "2030-12-26"] };
  expect((await run("calendar show")).out).toContain("mon, sun");
  for (const wrong of [{ timeZone: "Mars/Base" }, { workdays: [] }, { workdays: ["x"] }, { holidays: ["2030-02-30"] }])
    expect((await scope.call("PUT", "/calendar", wrong)).status).toBe(400);
  const member = weir.as(await scope.key("member")).inScope(scope.id);
  expect([(await member.call("PUT", "/calendar", {})).status, await member.ok("GET", "/calendar")]).toEqual([403, set]);
  await run("calendar delete");
  expect(await scope.ok("GET", "/calendar")).toEqual({ timeZone: "UTC", workdays: DAYS.slice(1, 6), holidays: [] });
});

test("business days skip days off, and a new calendar moves only the repeated reminders", async () => {
  const scope = await weir.scope();
  await scope.ok("PUT", "/calendar", { workdays: DAYS });
  const probe = await (await ask(scope, { assignees: "x", due: { businessDays: 1 } })).get();
  // From noon, nothing below can cross midnight while the test runs.
  const noonMs = (Math.floor(Date.parse(probe.dueAt) / DAY_MS) + 0.5) * DAY_MS;
  await weir.advance(`PT${Math.round((noonMs - (await nowMs())) / 1000)}S`);
  const day = (count) => iso(noonMs + count * DAY_MS).slice(0, 10);
  await scope.ok("PUT", "/calendar", { workdays: DAYS, holidays: [day(1)] });
  const approval = await ask(scope, {
    ...{ assignees: "a", due: { businessDays: 4 }, remindEvery: { businessDays: 1 } },
    escalate: { after: { businessDays: 2 }, to: "h" },
  });
  await scope.ok("PUT", "/calendar", { workdays: DAYS, holidays: [day(1), day(3)] });
  const { createdAt, dueAt } = await approval.get();
  expect(Date.parse(dueAt) - Date.parse(createdAt)).toBe(5 * DAY_MS);
  const daysOf = async (type) => (await entries(scope, approval, type)).map(({ at }) => at.slice(0, 10));
  for (let count = 1; count <= 4; count++) {
    await weir.advance("P1D");
    // Any action applies the times that have come, so the test need not wait for a worker.
    await scope.ok("POST", `${approval.path}/reassign`, count % 2 ? { from: "a", to: "b" } : { from: "b", to: "a" });
  }
  expect([await daysOf("reminded"), await daysOf("escalated")]).toEqual([[day(2), day(4)], [day(3)]]);
});

test("fixed times remind, escalate and expire, also if they have already passed", async () => {
  const scope = await weir.scope();
  const startMs = await nowMs();
  const hours = (count) => iso(startMs + count * 3_600_000);
  const approval = await ask(scope, {
    ...{ assignees: "a", due: hours(10), remindEvery: "PT4H", remindAt: [hours(-1), hours(5), "PT1H"] },
    escalate: { after: hours(-1), to: "h" },
  });
  await expect.poll(approval.get).toMatchObject({ awaiting: ["a", "h"], dueAt: hours(10) });
  for (const [index, span] of ["PT1H", "PT3H", "PT1H", "PT3H"].entries()) {
    await weir.advance(span);
    await expect.poll(() => entries(scope, approval, "reminded")).toHaveLength(index + 1);
  }
  await weir.advance("PT2H");
  expect((await scope.rest(approval.instance)).error.type).toBe(errorType("timeout"));
  const remindedAt = (await entries(scope, approval, "reminded")).map(({ at }) => Date.parse(at) - startMs);
  expect(remindedAt.map((spanMs) => Math.round(spanMs / 3_600_000))).toEqual([1, 4, 5, 8]);

  const late = await ask(scope, { assignees: "a", due: "2020-01-01", defaultOutcome: "reject" });
  expect((await scope.rest(late.instance)).output).toEqual({ outcome: "reject", decisions: [] });
});

test("`weir approvals show` says what each answer must come with", async () => {
  const scope = await weir.scope();
  const outcomes = [
    "approve",
    { name: "revise", form: { required: ["what"] } },
    { name: "reject", requireComment: true },
  ];
  const { id } = await (await ask(scope, { assignees: "a", form: { required: ["amount"] }, outcomes })).get();
  const env = { WEIR_URL: weir.url, WEIR_KEY: await scope.key("assignee", "a") };
  expect((await weirCommand(["approvals", "show", id], { env })).out).toContain(
    'Needs a comment: reject\nForm: {"required":["amount"]}\nForm for revise: {"required":["what"]}\n',
  );
});
