import { describe, expect, test } from "vitest";
import { folderWith, weirCommand } from "../support/cli.js";
import { definition } from "../support/definition.js";
import { event } from "../support/events.js";
import { useService } from "../support/service.js";

const { weir } = useService();
const PASS = [{ pass: { set: {} } }];
const HOLD = [{ hold: { wait: "P1D" } }];
const child = (name, more) => ({ run: { workflow: { namespace: "tests", name }, ...more } });
const idsOf = async (scope, query) => (await scope.all(`/instances?${query}`)).map(({ id }) => id);
const tryStart = (scope, body) => scope.call("POST", "/workflows/test/instances", body);

async function cli(scope, ...args) {
  const env = { WEIR_URL: weir.url, WEIR_KEY: await scope.key("admin"), WEIR_SCOPE: scope.id };
  return weirCommand(args, { env });
}

describe("labels", () => {
  test("come from the start, the document and the tasks, and find the instance", async () => {
    const scope = await weir.scope();
    const tasks = [{ first: { set: { n: 2 }, metadata: { labels: { stage: "in review", n: ".n", old: null } } } }];
    await scope.publish([...tasks, ...HOLD], { metadata: { labels: { region: ".region", team: "finance" } } });
    const started = await scope.start({ input: { region: "north" }, labels: { team: "legal", old: "yes" } });
    const { labels } = await scope.until(started, "waiting");
    expect(labels).toEqual({ team: "legal", region: "north", stage: "in review", n: "2" });
    expect(await idsOf(scope, "label=region:north&label=n:2")).toEqual([started.id]);
    expect(await idsOf(scope, "label=old:yes")).toEqual([]);
  });

  test("are part of what makes a repeated start the same", async () => {
    const scope = await weir.scope();
    await scope.publish(PASS);
    const statuses = [];
    for (const [id, labels] of [
      ["a", { x: "1", y: "2" }],
      ["a", { y: "2", x: "1" }],
      ["a", { x: "1" }],
      ["a", undefined],
      ["b", undefined],
      ["b", {}],
    ])
      statuses.push((await tryStart(scope, { id, labels })).status);
    expect(statuses).toEqual([201, 200, 409, 409, 201, 200]);
  });

  test("past their bounds refuse the start, and at their bounds can all change in one commit", async () => {
    const scope = await weir.scope();
    const many = (count, prefix, value) =>
      Object.fromEntries(Array.from({ length: count }, (_, index) => [`${prefix}${index}`.padEnd(63, "ø"), value]));
    const long = "語".repeat(256);
    const swap = { ...many(10, "a", null), ...many(10, "b", long) };
    await scope.publish([{ hold: { wait: "PT1S", metadata: { labels: swap } } }]);
    for (const [labels, message] of [
      [many(11, "a", "x"), "can have 10 labels"],
      [{ a: `${long}x` }, "up to 256 characters"],
      [{ "a:b": "x" }, "A label's name"],
      [{ a: 1 }, "value is text"],
    ]) {
      const { status, body } = await tryStart(scope, { labels });
      expect([status, JSON.stringify(body)]).toEqual([400, expect.stringContaining(message)]);
    }
    const started = await scope.start({ labels: many(10, "a", long) });
    expect((await scope.until(started, "completed")).labels).toEqual(many(10, "b", long));
  });

  test("of the document are set on a start by an event, a hook, a schedule and a parent", async () => {
    const scope = await weir.scope();
    const metadata = { labels: { kind: "${ type }" } };
    const body = (schedule) => `schedule: ${schedule}\ndo: ${JSON.stringify(PASS)}`;
    await scope.publish(body("{on: {one: {with: {type: go}}}}"), { name: "heard", metadata });
    await scope.publish(body("{every: PT1H}"), { name: "timed", metadata });
    await scope.publish(PASS, { name: "child", metadata });
    await scope.run([{ call: child("child") }]);
    await scope.ok("POST", "/events", event("go"));
    const { url } = await scope.ok("POST", "/hooks", { type: "go" });
    await weir.as().ok("POST", new URL(url).pathname, { any: "thing" });
    await weir.advance("PT61M");
    const labelled = async () =>
      (await scope.all("/instances")).flatMap(({ workflow, labels }) => (labels.kind ? workflow.name : [])).sort();
    await expect.poll(labelled).toEqual(["child", "heard", "heard", "timed"]);
  });

  test("of a restarted instance are those of the first start, and the rest are worked out afresh", async () => {
    const scope = await weir.scope();
    const tasks = [{ late: { if: ".n == 1", set: {}, metadata: { labels: { stage: "done", by: "task" } } } }];
    await scope.publish(tasks, { metadata: { labels: { n: ".n" } } });
    const first = await scope.until(await scope.start({ input: { n: 1 }, labels: { by: "caller" } }), "completed");
    const again = await scope.ok("POST", `/instances/${first.id}/restart`, { input: { n: 2 } });
    expect((await scope.until(again, "completed")).labels).toEqual({ by: "caller", n: "2" });
  });

  test("never hold a secret", async () => {
    const scope = await weir.scope();
    await scope.ok("PUT", "/secrets/key", { value: "hunter2-hunter2" });
    const labels = { plain: "$secrets.key", inside: '"key \\($secrets.key)"' };
    const tasks = [{ first: { set: {}, metadata: { labels } } }];
    const ended = await scope.run(`use: {secrets: [key]}\ndo: ${JSON.stringify(tasks)}`);
    expect(ended.labels).toEqual({ plain: "***", inside: "key ***" });
    expect(await idsOf(scope, "label=plain:hunter2-hunter2")).toEqual([]);
    expect(JSON.stringify([await scope.history(ended), await scope.all("/instances")])).not.toContain("hunter2");
  });

  test("are given on the command line", async () => {
    const scope = await weir.scope();
    await scope.publish(PASS);
    const { out } = await cli(scope, "start", "test", "--label", "at:12:30", "--label", "region=north");
    expect(out).toContain('Labels: at:"12:30" region:"north"');
    expect((await cli(scope, "start", "test", "--label", "north")).log).toContain("a name and a value");
    const cwd = folderWith({ "a.yaml": definition(PASS) });
    const ran = await weirCommand(["run", "a.yaml", "--label", "a:b", "--json"], { cwd });
    expect(JSON.parse(ran.out).labels).toEqual({ a: "b" });
  });
});

describe("parents and children", () => {
  test("name each other, whether or not the parent waits", async () => {
    const scope = await weir.scope();
    await scope.publish(PASS, { name: "quick" });
    await scope.publish(HOLD, { name: "slow" });
    const parent = await scope.until(
      await scope.begin([{ one: child("quick") }, { two: child("slow", { await: false }) }]),
      "completed",
    );
    const childrenOf = async () =>
      (await scope.get(parent)).children.map((each) => `${each.workflow.name} ${each.status}`);
    await expect.poll(childrenOf).toEqual(["slow waiting", "quick completed"]);
    expect(parent).toMatchObject({ parent: null, hasMoreChildren: false });
    for (const each of parent.children)
      expect(await scope.get(each)).toMatchObject({ parent: parent.id, children: [] });
  });

  test("a parent shows that its grandchild or child is suspended, until that is resumed", async () => {
    const scope = await weir.scope();
    await scope.publish(HOLD, { name: "leaf" });
    await scope.publish([{ down: child("leaf") }], { name: "middle" });
    const top = await scope.begin([{ down: child("middle") }]);
    await expect.poll(() => idsOf(scope, "workflow=leaf&status=waiting")).toHaveLength(1);
    const [leaf] = await scope.all("/instances?workflow=leaf");
    await scope.command(leaf, "suspend", { reason: "Checking." });
    for (const id of [top.id, leaf.parent])
      expect((await scope.get({ id })).waitingFor).toMatchObject([
        { suspended: { instance: leaf.id, reason: "manual" } },
      ]);
    const { out } = await cli(scope, "status", leaf.parent);
    for (const line of [
      `${leaf.id} is suspended (manual)`,
      `Parent: ${top.id}`,
      `Child: ${leaf.id} (leaf) is suspended.`,
    ])
      expect(out).toContain(line);
    await scope.command(leaf, "resume");
    expect((await scope.get(top)).waitingFor[0]).not.toHaveProperty("suspended");
  });

  test("of many children, the view has 20 and each that is suspended, and the list has all", async () => {
    const scope = await weir.scope();
    await scope.publish(HOLD, { name: "leaf" });
    const loop = { for: { in: "[range(22)]" }, metadata: { parallel: 22 }, do: [{ down: child("leaf") }] };
    const parent = await scope.begin([{ loop }]);
    await expect.poll(() => idsOf(scope, `parent=${parent.id}&status=waiting`)).toHaveLength(22);
    const oldest = (await idsOf(scope, `parent=${parent.id}`)).at(-1);
    await scope.command({ id: oldest }, "suspend");
    const { children, hasMoreChildren, waitingFor } = await scope.get(parent);
    expect([children.length, hasMoreChildren]).toEqual([20, true]);
    expect(waitingFor.filter(({ suspended }) => suspended)).toMatchObject([{ instance: oldest }]);
  });
});

test("the graph shows a task that was skipped by hand, and the way past it", async () => {
  const scope = await weir.scope();
  const faulted = await scope.run([{ fail: { raise: { error: { type: "oops", status: 500 } } } }, ...PASS]);
  await scope.ok("POST", `/instances/${faulted.id}/skip`, { output: {} });
  await scope.until(faulted, "completed");
  const { nodes, edges } = await scope.ok("GET", `/instances/${faulted.id}/graph`);
  expect(nodes[0]).toMatchObject({ state: "skipped", outcomes: ["skipped", "faulted"] });
  expect(edges.map(({ isTaken }) => isTaken)).toEqual([true, true, true]);
});
