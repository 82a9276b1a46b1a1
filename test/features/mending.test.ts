import fc from "fast-check";
import { beforeEach, describe, expect, test } from "vitest";
import { folderWith, weirCommand } from "../support/cli.js";
import { connectedScope, useOffice } from "../support/connections.js";
import { entriesOf, faulted, mend, mendingOn, stateOf } from "../support/mending.js";
import { useService } from "../support/service.js";

const { weir, mock } = useService();
const office = useOffice();
const { post, echo, bodiesTo, keysTo } = mendingOn(mock);
const SECRET = "hunter2-hunter2";
const WITH_SECRET = "use: {secrets: [key]}\n";
const ASK = "{call: approval, with: {title: Go, assignees: [ann]}, timeout: {after: PT1H}}";
const scope = {};

beforeEach(async () => {
  echo();
  Object.assign(scope, await weir.scope());
  await scope.ok("PUT", "/secrets/key", { value: SECRET });
});

async function timedOut(body, input, waitsFor) {
  const instance = await scope.begin(body, input);
  await expect.poll(async () => (await scope.get(instance)).waitingFor.map(({ type }) => type)).toContain(waitsFor);
  await weir.advance("PT2H");
  return scope.until(instance, "faulted");
}

describe("the state", () => {
  test("has the failed pass first, with large values whole and secrets masked", async () => {
    const text = "x".repeat(40_000);
    const instance = await faulted(
      scope,
      `${WITH_SECRET}do:
        - keep: {set: {text: '\${ .text }', key: '\${ $secrets.key }'}, export: {as: .}}
        - outer:
            for: {in: '["a"]', each: group, at: g}
            do:
              - inner:
                  for: {in: '[{}, {bad: true}]', each: line}
                  do: [{send: ${post("send", "input: {from: '. + $line'}")}}]`,
      { text },
    );
    const reader = weir.as(await scope.key("reader")).inScope(scope.id);
    const { context, tasks } = await stateOf(reader, instance);
    expect(context).toEqual({ text, key: "***" });
    expect(tasks.map(({ name, status }) => `${name} ${status}`)).toEqual(["send failed", "inner open", "outer open"]);
    expect(tasks[0]).toEqual({
      name: "send",
      pointer: "/do/1/outer/do/0/inner/do/0/send",
      status: "failed",
      error: instance.error,
      input: context,
      transformedInput: { ...context, bad: true },
      item: { bad: true },
      index: 1,
      variables: { line: { bad: true }, index: 1, group: "a", g: 0 },
    });
    for (const action of ["retry", "skip", "restart"])
      expect((await reader.command(instance, action)).status).toBe(403);
  });

  test("shows no token or cookie, and an ended instance has none", async () => {
    mock.on("/token", () => ({ body: { access_token: "the-access-token", token_type: "Bearer", expires_in: 900 } }));
    mock.on("/no", () => ({ status: 400, headers: { "set-cookie": "session=the-cookie" } }));
    const oauth = `{oauth2: {authority: '${mock.url}', endpoints: {token: /token}, grant: client_credentials, client: {id: c, secret: the-client-secret}}}`;
    const call = `{call: http, with: {method: get, endpoint: {uri: '${mock.url}/no', authentication: ${oauth}}}}`;
    const instance = await faulted(
      scope,
      `do: [{t: {try: [{one: ${call}}], catch: {when: $error.response.status == 400, do: [{two: ${call}}]}}}]`,
    );
    const state = await stateOf(scope, instance);
    expect(state.tasks[0]).toMatchObject({ name: "two", variables: { error: { response: { status: 400 } } } });
    expect(JSON.stringify(state)).not.toMatch(/the-access-token|the-cookie|the-client-secret/);
    await mend(scope, instance, "skip");
    const { status, body } = await scope.call("GET", `/instances/${instance.id}/state`);
    expect([status, body.detail]).toEqual([409, expect.stringContaining("is completed")]);
  });

  test("of a live instance comes in pages if it is large", async () => {
    const body = "do: [{each: {for: {in: '[range(12)]'}, metadata: {parallel: 12}, do: [{nap: {wait: P9D}}]}}]";
    const instance = await scope.until(await scope.begin(body, "x".repeat(1_000_000)), "waiting");
    const first = await stateOf(scope, instance);
    const second = await scope.ok("GET", `/instances/${instance.id}/state?offset=${first.nextOffset}`);
    expect([...first.tasks, ...second.tasks].map(({ index }) => index)).toEqual([...Array(12).keys(), undefined]);
    expect([first.tasks[0].status, second.nextOffset]).toEqual(["open", undefined]);
    for (const [action, given] of [["retry", { input: 1 }], ["skip"], ["restart"]])
      expect((await scope.command(instance, action, given)).body.code).toBe("wrong-state");
  });
});

describe("a retry with another input", () => {
  test("builds a refused call anew, keeps the secret, and is told without its values", async () => {
    const instance = await faulted(
      scope,
      `${WITH_SECRET}do:
        - first: ${post("first", "output: {as: '{order: {bad: true, auth: (\"Key \" + $secrets.key)}}'}")}
        - send: ${post("send", "input: {from: .order}")}`,
    );
    const [{ input }] = (await stateOf(scope, instance)).tasks;
    const moved = await scope.command(instance, "retry", { input: { order: { note: input.order.auth } } });
    expect([moved.status, moved.body.errors[0].pointer]).toEqual([400, "/input/order/note"]);
    expect(await scope.get(instance)).toEqual(instance);
    const order = { auth: input.order.auth, text: "y".repeat(30_000) };
    expect((await mend(scope, instance, "retry", { input: { order }, reason: "Typo" })).output).toEqual(order);
    expect(bodiesTo("send")[1]).toEqual({ ...order, auth: `Key ${SECRET}` });
    expect([bodiesTo("first").length, new Set(keysTo("send")).size]).toEqual([1, 2]);
    const told = { reason: "Typo", task: "send", changed: ["input"] };
    const [history, audit] = [await scope.history(instance), await scope.all("/audit")];
    expect(history.filter(({ type }) => type === "instance.retried")).toMatchObject([{ by: "operator", ...told }]);
    expect(audit.filter(({ action }) => action === "retryInstance")).toMatchObject([{ details: told }]);
    expect(JSON.stringify([history, audit])).not.toMatch(/hunter2|yyyy/);
  });

  test.for([
    ["if", "{if: .n + 1 > 0, set: '${ .n }'}", 2],
    ["input.from", "{input: {from: .n + 1}, set: '${ . }'}", 3],
    ["the output of a `set`", "{set: '${ .n }', output: {as: . + 1}}", 3],
    ["the output of a `wait`", "{wait: PT0S, output: {as: .n + 1}}", 3],
    ["for.in", "{for: {in: '[.n + 1]'}, do: [{x: {set: '${ $item }'}}]}", 3],
  ])("mends a fault in %s", async ([, task, output]) => {
    const instance = await faulted(scope, `do: [{work: ${task}}]`, { n: "text" });
    expect((await mend(scope, instance, "retry", { input: { n: 2 } })).output).toBe(output);
  });

  test("mends the workflow's own input, which cannot be skipped", async () => {
    const instance = await faulted(scope, "input: {from: . + 1}\ndo: [{a: {set: '${ [., $workflow.input] }'}}]", "x");
    expect((await stateOf(scope, instance)).tasks).toMatchObject([{ pointer: "", status: "failed", input: "x" }]);
    expect((await scope.command(instance, "skip")).status).toBe(409);
    expect(await mend(scope, instance, "retry", { input: 1 })).toMatchObject({ input: 1, output: [2, 1] });
  });

  test("does not repeat a call that succeeded", async () => {
    const task = post("send", "input: {from: .in}, output: {as: '[.n, $input.n + 1]'}");
    const instance = await faulted(scope, `do: [{send: ${task}}]`, { in: { n: "text" } });
    expect((await stateOf(scope, instance)).tasks[0].result).toEqual({ n: "text" });
    expect((await mend(scope, instance, "retry", { input: 5 })).status).toBe("faulted");
    expect((await mend(scope, instance, "retry", { input: { in: { n: 1 } } })).output).toEqual(["text", 2]);
    expect(bodiesTo("send")).toHaveLength(1);
  });

  test("sends a call that timed out with the same key", async () => {
    mock.on("/send", ({ body }) => (body.slow ? new Promise(() => undefined) : { body }));
    const instance = await faulted(scope, `do: [{send: ${post("send", "timeout: {after: PT2S}")}}]`, { slow: true });
    expect((await mend(scope, instance, "retry", { input: { n: 1 } })).output).toEqual({ n: 1 });
    expect(keysTo("send")).toEqual([keysTo("send")[0], keysTo("send")[0]]);
  });

  test("sends a connector's refused create anew, and its state shows no ticket", async () => {
    const app = office.newApp();
    const connected = await connectedScope(weir, app.withSecret);
    const add = { ...app.create, with: { ...app.create.with, fields: { Title: "${ .title }" } } };
    office.failNext({ method: "POST", path: "/items", status: 400 });
    const instance = await faulted(connected, [{ add }], { title: "Wrong" });
    expect((await stateOf(connected, instance)).tasks).toEqual([
      {
        name: "add",
        pointer: "/do/0/add",
        status: "failed",
        error: instance.error,
        input: instance.input,
        variables: {},
      },
    ]);
    expect((await mend(connected, instance, "retry", { input: { title: "Right" } })).status).toBe("completed");
    expect(office.items(app.site, "Leave")).toMatchObject([{ Title: "First" }, { Title: "Right" }]);
  });

  test("is refused for a task that has partly run", async () => {
    const instance = await timedOut("do: [{all: {timeout: {after: PT1H}, do: [{nap: {wait: P9D}}]}}]", {}, "timer");
    const { status, body } = await scope.command(instance, "retry", { input: { n: 1 } });
    expect([status, body.detail]).toEqual([409, expect.stringContaining('Part of "all"')]);
    expect((await scope.command(instance, "retry", { input: {}, context: { n: 1 } })).status).toBe(200);
    expect((await stateOf(scope, await scope.until(instance, "waiting"))).context).toEqual({ n: 1 });
    expect(await entriesOf(scope, instance, "nap")).toEqual(["started"]);
  });

  test("starts a new child, while another context takes the same one on", async () => {
    await scope.publish(`do: [{send: ${post("send")}}]`, { name: "child" });
    const instance = await faulted(scope, "do: [{c: {run: {workflow: {namespace: tests, name: child}}}}]", { bad: 1 });
    expect((await mend(scope, instance, "retry", { context: { n: 1 } })).status).toBe("faulted");
    expect(await scope.all("/instances?workflow=child")).toHaveLength(1);
    expect((await mend(scope, instance, "retry", { input: { n: 1 } })).output).toEqual({ n: 1 });
    expect(await scope.all("/instances?workflow=child")).toHaveLength(2);
  });

  test("asks an approval anew, while another context keeps its answers", async () => {
    const ask = ASK.replace("[ann]", "[ann, bo], rule: all");
    const answers = async () => {
      await expect.poll(() => scope.all("/approvals?status=open")).toHaveLength(1);
      return (await scope.all("/approvals?status=open"))[0];
    };
    const instance = await scope.begin(`do: [{ask: ${ask}}]`);
    await scope.ok("POST", `/approvals/${(await answers()).id}/decisions`, { outcome: "approve", by: "ann" });
    const counts = [];
    for (const given of [{ context: { n: 1 } }, { input: { n: 1 } }]) {
      await weir.advance("PT2H");
      await scope.command(await scope.until(instance, "faulted"), "retry", given);
      counts.push((await answers()).decisions.length);
    }
    expect(counts).toEqual([1, 0]);
  });

  test("reaches a task that failed in a `finally`", async () => {
    const undo = `[{one: ${post("one")}}, {two: ${post("two", "input: {from: '{bad: .n}'}")}}]`;
    const instance = await faulted(scope, `do: [{work: {set: {done: 1}, metadata: {finally: ${undo}}}}]`, { n: 1 });
    expect((await stateOf(scope, instance)).tasks).toMatchObject([{ name: "two", input: { n: 1 } }, { name: "work" }]);
    expect((await mend(scope, instance, "retry", { input: { n: false } })).output).toEqual({ done: 1 });
    expect([bodiesTo("one").length, bodiesTo("two")]).toEqual([1, [{ bad: 1 }, { bad: false }]]);
  });
});

test("another context reaches the task's `input.from`", async () => {
  const instance = await faulted(scope, `do: [{send: ${post("send", "input: {from: '{bad: ($context.ok | not)}'}")}}]`);
  expect((await mend(scope, instance, "retry", { context: { ok: true } })).output).toEqual({ bad: false });
});

test("a retry on another version is one commit or none", async () => {
  const version = (name, from) =>
    `do: [{first: ${post("first")}}, {${name}: ${post("send", `input: {from: '${from}'}`)}}]`;
  await scope.publish(version("send", "{bad: true}"));
  const instance = await scope.rest(await scope.start({ input: { n: 1 } }));
  await scope.publish(version("deliver", "{n, c: $context.c}"), { version: "1.1.0" });
  const given = { version: "1.1.0", input: { n: 2, pad: "z".repeat(20_000) }, context: { c: 3 } };
  const before = await stateOf(scope, instance);
  const misfit = await scope.command(instance, "retry", given);
  expect([misfit.status, misfit.body.detail]).toEqual([409, expect.stringContaining("send")]);
  expect([await scope.get(instance), await stateOf(scope, instance)]).toEqual([instance, before]);
  const ended = await mend(scope, instance, "retry", { ...given, mapping: { send: "deliver" } });
  expect(ended).toMatchObject({ workflow: { version: "1.1.0" }, output: { n: 2, c: 3 } });
  expect([bodiesTo("first").length, new Set(keysTo("send")).size]).toEqual([1, 2]);
  expect((await scope.all("/audit")).filter(({ action }) => action === "retryInstance")).toHaveLength(1);
});

test("another version that mends `output.as` does not repeat the call", async () => {
  await scope.publish(`do: [{send: ${post("send", "output: {as: .n + 1}")}}]`);
  const instance = await scope.rest(await scope.start({ input: { n: "text" } }));
  await scope.publish(`do: [{send: ${post("send", "output: {as: .n}")}}]`, { version: "1.1.0" });
  expect((await mend(scope, instance, "retry", { version: "1.1.0" })).output).toBe("text");
  expect(mock.requests).toHaveLength(1);
});

test("the state, sent back unchanged, equals a plain retry", async () => {
  const word = fc.constantFrom("KEY", "a KEY b", "***", "KEY***", "plain");
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 2 }, word, fc.integer(), fc.array(tie("value")), fc.dictionary(word, tie("value"))),
  }));
  const fill = "{set: '${ tojson | gsub(\"KEY\"; $secrets.key) | fromjson }', export: {as: .context}}";
  const send = post("send", "input: {from: '[., $context]'}");
  await scope.publish(`${WITH_SECRET}do: [{fill: ${fill}}, {send: ${send}}]`);
  mock.on("/send", () => ({ status: mock.requests.length % 2 ? 500 : 200 }));
  for (const input of fc.sample(fc.record({ input: value, context: value }), { seed: 16, numRuns: 12 })) {
    const runs = [];
    for (const sendsBack of [true, false]) {
      const instance = await scope.rest(await scope.start({ input }));
      const { context, tasks } = await stateOf(scope, instance);
      const { status } = await mend(scope, instance, "retry", sendsBack ? { context, input: tasks[0].input } : {});
      const history = (await scope.history(instance)).map(({ at: _at, error: _error, ...entry }) => entry);
      runs.push({ status, history, sent: mock.requests.at(-1).text });
    }
    expect(runs[0]).toEqual({ ...runs[1], status: "completed" });
  }
});

test("the commands", async () => {
  const env = { WEIR_URL: weir.url, WEIR_KEY: await scope.key("admin") };
  const cwd = folderWith({ "input.yaml": "bad: 2" });
  const run = async (...args) => {
    const { code, out, log } = await weirCommand(args, { env, cwd });
    expect([code, log]).toEqual([0, ""]);
    return out;
  };
  const instance = await faulted(scope, `do: [{send: ${post("send")}}]`, { bad: 1 });
  expect(await run("state", instance.id)).toMatch(/^send \(\/do\/0\/send\) failed\.\n.*400.*\ninput: \{\n {2}"bad": 1/);
  await run("retry", instance.id, "--input", "@input.yaml", "--context", '{"c": 1}', "--version", "1.0.0");
  await scope.rest(instance);
  const state = JSON.parse(await run("state", instance.id, "--json"));
  expect(state).toMatchObject({ context: { c: 1 }, tasks: [{ input: { bad: 2 } }] });
  await run("skip", instance.id, "--output", "7", "--task", "send");
  expect((await scope.rest(instance)).output).toBe(7);
  await run("restart", instance.id, "--id", "again", "--input", '{"n": 1}');
  expect((await scope.rest({ id: "again" })).output).toEqual({ n: 1 });
});
