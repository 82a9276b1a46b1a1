import { beforeEach, describe, expect, test } from "vitest";
import { entriesOf, faulted, mend, mendingOn, stateOf } from "../support/mending.js";
import { useService } from "../support/service.js";

const { weir, mock } = useService();
const { post, echo, bodiesTo } = mendingOn(mock);
const SECRET = "hunter2-hunter2";
const BAD = { bad: true };
const scope = {};

beforeEach(async () => {
  echo();
  Object.assign(scope, await weir.scope());
  await scope.ok("PUT", "/secrets/key", { value: SECRET });
});

async function pathOf({ id }) {
  const { nodes, edges } = await scope.ok("GET", `/instances/${id}/graph`);
  const nameAt = (pointer) => pointer.split("/").at(-1);
  return {
    states: Object.fromEntries(nodes.map(({ name, state }) => [name, state])),
    taken: edges.filter(({ isTaken }) => isTaken).map(({ from, to }) => `${nameAt(from)}>${nameAt(to)}`),
  };
}

describe("a skip", () => {
  const jumping = () => `do:
    - send: ${post("send", "output: {as: .n + 1}, export: {as: '{seen: .}'}, then: last")}
    - between: {set: {wrong: 1}}
    - last: {set: '\${ [., $context] }'}`;

  test("applies `output.as`, `export` and `then`, and the records tell of it", async () => {
    const instance = await faulted(scope, jumping(), BAD);
    expect((await scope.command(instance, "skip", { task: "last" })).body.detail).toContain('is "send"');
    expect((await mend(scope, instance, "skip", { output: { n: 1 }, reason: "Paid" })).output).toEqual([
      2,
      { seen: 2 },
    ]);
    const told = { task: "send", skips: true, reason: "Paid" };
    expect((await scope.history(instance)).filter(({ task }) => task === "send")).toMatchObject([
      { type: "task.started" },
      { type: "request" },
      { type: "task.faulted" },
      { type: "instance.retried", by: "operator", ...told },
      { type: "task.skipped", isByHand: true, output: 2 },
    ]);
    expect((await scope.all("/audit")).filter(({ action }) => action === "skipTask")).toMatchObject([
      { details: told },
    ]);
    const { states, taken } = await pathOf(instance);
    expect(states).toEqual({ send: "skipped", last: "completed" });
    expect(taken.sort()).toEqual(["last>end", "send>last", "start>send"]);
  });

  test("faults again if `output.as` does, and without an output passes the input on", async () => {
    const instance = await faulted(scope, jumping(), { n: "text" });
    expect((await mend(scope, instance, "skip", { output: { n: "more" } })).status).toBe("faulted");
    expect((await mend(scope, instance, "skip")).output).toEqual([{ n: "text" }, {}]);
    expect(bodiesTo("send")).toHaveLength(1);
  });

  test("takes null as an output, and keeps a secret that the result had", async () => {
    const body = `use: {secrets: [key]}
do:
  - make: {set: {key: '\${ $secrets.key }', n: text}, output: {as: .n += 1}}
  - send: ${post("send")}
  - fail: {set: '\${ error }'}`;
    const instance = await faulted(scope, body);
    const [{ result }] = (await stateOf(scope, instance)).tasks;
    await mend(scope, instance, "skip", { output: { ...result, n: 1 } });
    expect([result.key, bodiesTo("send")]).toEqual(["***", [{ key: SECRET, n: 2 }]]);
    expect(await mend(scope, instance, "skip", { output: null })).toMatchObject({ status: "completed", output: null });
  });

  test("of a `switch` takes its default case", async () => {
    const cases = "[{big: {when: .bad + 1, then: end}}, {other: {then: last}}]";
    const instance = await faulted(
      scope,
      `do: [{s: {switch: ${cases}}}, {a: {set: {a: 1}}}, {last: {set: '\${ [.] }'}}]`,
      BAD,
    );
    expect((await mend(scope, instance, "skip", { output: 1 })).output).toEqual([1]);
    expect((await pathOf(instance)).taken.sort()).toEqual(["last>end", "s>last", "start>s"]);
  });

  test("in a loop, a fork and a `try` skips one pass and lets the rest go on", async () => {
    const loop = `{for: {in: '[{n: 1}, {bad: 1}, {n: 3}]'}, metadata: {parallel: 1}, do: [{send: ${post("send", "input: {from: $item}")}}]}`;
    const guarded = `{try: [{each: ${loop}}], catch: {errors: {with: {status: 503}}}}`;
    const instance = await faulted(scope, `do: [{f: {fork: {branches: [{t: ${guarded}}, {o: ${post("other")}}]}}}]`);
    expect((await mend(scope, instance, "skip", { output: 2 })).output).toEqual([[{ n: 1 }, 2, { n: 3 }], {}]);
    expect([bodiesTo("send").length, bodiesTo("other").length]).toEqual([3, 1]);
    expect((await pathOf(instance)).states.send).toBe("completed");
  });

  test("of a task that timed out cancels what is open inside it", async () => {
    await scope.publish("do: [{nap: {wait: P9D}}]", { name: "child" });
    const branches =
      "[{ask: {call: approval, with: {title: Go, assignees: [ann]}}}, {c: {run: {workflow: {namespace: tests, name: child}}}}]";
    const instance = await scope.begin(`do: [{all: {timeout: {after: PT1H}, fork: {branches: ${branches}}}}]`);
    await expect.poll(() => scope.all("/instances?workflow=child")).toHaveLength(1);
    await weir.advance("PT2H");
    expect((await mend(scope, await scope.until(instance, "faulted"), "skip", { output: 1 })).output).toBe(1);
    expect((await pathOf(instance)).states).toEqual({ all: "skipped", ask: "cancelled", c: "cancelled" });
    expect(await scope.all("/approvals?status=open")).toEqual([]);
    await expect.poll(() => scope.all("/instances?workflow=child")).toMatchObject([{ status: "cancelled" }]);
  });

  test("of an attempt that timed out skips its `try`", async () => {
    const retry = "{limit: {attempt: {duration: PT1H}}}";
    const body = `do: [{t: {try: [{nap: {wait: P9D}}], catch: {errors: {with: {status: 503}}, retry: ${retry}}}}]`;
    const instance = await scope.until(await scope.begin(body), "waiting");
    await weir.advance("PT2H");
    expect((await stateOf(scope, await scope.until(instance, "faulted"))).tasks[0].name).toBe("t");
    expect((await mend(scope, instance, "skip", { output: 1 })).output).toBe(1);
  });

  test("of an expired approval asks nobody again", async () => {
    const ask = "{call: approval, with: {title: Go, assignees: [ann]}, timeout: {after: PT1H}, output: {as: .outcome}}";
    const instance = await scope.until(await scope.begin(`do: [{ask: ${ask}}]`), "waiting");
    await weir.advance("PT2H");
    await scope.until(instance, "faulted");
    expect((await mend(scope, instance, "skip", { output: { outcome: "approve" } })).output).toBe("approve");
    expect(await scope.all("/approvals")).toMatchObject([{ decisions: [] }]);
  });

  test("of a child's task leaves the child alone, and a skip in the child serves its parent's retry", async () => {
    await scope.publish(`do: [{send: ${post("send")}}]`, { name: "child" });
    const run = "{run: {workflow: {namespace: tests, name: child}}}";
    const instance = await faulted(scope, `do: [{one: ${run}}, {two: ${run}}]`, BAD);
    await mend(scope, instance, "skip");
    const [one, two] = (await scope.history(instance)).flatMap(({ instance: id }) => (id ? { id } : []));
    await mend(scope, two, "skip", { output: 5 });
    expect([(await mend(scope, instance, "retry")).output, (await scope.get(one)).status]).toEqual([5, "faulted"]);
  });

  test("after a `finally` has run skips the task that had it, and runs the list no second time", async () => {
    const body = `do: [{trip: {do: [{send: ${post("send")}}], metadata: {finally: [{undo: {set: {}}}]}}}]`;
    const instance = await faulted(scope, body, BAD);
    expect((await stateOf(scope, instance)).tasks).toMatchObject([
      { name: "trip", error: { instance: "/do/0/trip/do/0/send" } },
    ]);
    expect((await mend(scope, instance, "skip", { output: 1 })).output).toBe(1);
    expect(await entriesOf(scope, instance, "undo")).toEqual(["started", "completed"]);
  });

  test("inside a `finally` goes on with the rest of the list", async () => {
    const undo = `[{one: ${post("one", "output: {as: '{n: .}'}")}}, {two: ${post("two")}}]`;
    const instance = await faulted(scope, `do: [{work: {set: {done: 1}, metadata: {finally: ${undo}}}}]`, BAD);
    expect((await mend(scope, instance, "skip", { output: 1 })).output).toEqual({ done: 1 });
    expect([bodiesTo("one").length, bodiesTo("two")]).toEqual([1, [{ n: 1 }]]);
    expect(await entriesOf(scope, instance, "work")).toEqual(["started", "faulted", "completed"]);
  });
});

describe("a restart", () => {
  test("has the input, subject, labels and version, is safe to repeat, and both histories tell", async () => {
    await scope.publish("do: [{a: {set: '${ [1, .text] }'}}]");
    const input = { text: "x".repeat(20_000) };
    const first = await scope.rest(await scope.start({ input, subject: "s1", labels: { team: "red" } }));
    await scope.publish("do: [{a: {wait: P9D}}]", { version: "2.0.0" });
    const answers = await Promise.all([1, 2, 3].map(() => scope.command(first, "restart", { id: "again" })));
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 200, 201]);
    const { output, subject, labels, workflow } = first;
    expect(await scope.rest({ id: "again" })).toMatchObject({ output, subject, labels: { team: "red" }, workflow });
    expect((await scope.history({ id: "again" }))[0]).toMatchObject({ restartOf: first.id, by: "operator" });
    const told = (await scope.history(first)).filter(({ type }) => type === "instance.restarted");
    expect(told).toMatchObject([{ instance: "again" }]);
    expect(await scope.get(first)).toMatchObject({ status: "completed", endedAt: first.endedAt, labels });
    expect((await scope.all("/audit")).filter(({ details }) => details.restartedAs === "again")).toHaveLength(1);

    const codeOf = async (body) => (await scope.command(first, "restart", body)).body.code;
    expect(await codeOf({ id: "again", version: "2.0.0" })).toBe("instance-exists");
    expect(await codeOf({ id: first.id })).toBe("instance-exists");
    expect((await scope.command(first, "restart", { version: "2.0.0" })).body.workflow.version).toBe("2.0.0");
    expect(await codeOf({ version: "2.0.0" })).toBe("subject-busy");
  });

  test("works the labels that come from the input out anew", async () => {
    await scope.publish("do: [{a: {set: {}}}]", { metadata: { labels: { city: "${ .city }" } } });
    const first = await scope.rest(await scope.start({ input: { city: "Oslo" }, labels: { team: "red" } }));
    const again = await mend(scope, first, "restart", { input: { city: "Bern" } });
    expect([first.labels.city, again.labels]).toEqual(["Oslo", { team: "red", city: "Bern" }]);
  });

  test("keeps masking a secret that came with the input", async () => {
    await scope.publish(`do: [{send: ${post("send")}}]`, { name: "child" });
    const child = "{namespace: tests, name: child, input: {key: '${ $secrets.key }', bad: true}}";
    await faulted(scope, `use: {secrets: [key]}\ndo: [{c: {run: {workflow: ${child}}}}]`);
    const first = await scope.get((await scope.all("/instances?workflow=child"))[0]);
    const again = await mend(scope, first, "restart", { input: { ...first.input, bad: false } });
    expect([again.output, bodiesTo("send")[1]]).toEqual([
      { key: "***", bad: false },
      { key: SECRET, bad: false },
    ]);
    expect(JSON.stringify([again, await scope.history(again)])).not.toContain(SECRET);
  });
});
