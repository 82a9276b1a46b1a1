import { describe, expect, test } from "vitest";
import { run } from "../support/engine.js";
import { moveTo } from "../support/moves.js";

const hear = (type = "go") => `{listen: {to: {one: {with: {type: ${type}}}}}}`;
const say = (text) => `{set: '\${ ${text} }'}`;
const post = (path) => `{call: http, with: {method: post, endpoint: 'https://a.test/${path}'}}`;
const failing = "{raise: {error: {type: oops, status: 500}}}";

let events = 0;
const send = (instance, type = "go") =>
  instance.give({ kind: "event", event: JSON.stringify({ id: `${events++}`, source: "/", type, data: type }) });
const retry = (instance) => instance.give({ kind: "retry" });
const move = (instance, body, options) => instance.change(moveTo(body, options));
const paths = ({ requests }) => requests.map(({ url }) => new URL(url).pathname.slice(1));

describe("order", () => {
  test("a task that has run is not run again after the open one, and a new one before it does not run", () => {
    const instance = run(`do: [{pay: ${post("pay")}}, {ask: ${hear()}}, {late: ${say(1)}}, {ship: ${post("ship")}}]`);
    const next = `do: [{new: ${say(1)}}, {late: ${say(1)}}, {ask: ${hear()}}, {pay: ${post("pay")}}, {ship: ${post("ship")}}]`;
    expect(move(instance, next)).toMatchObject({ notRun: ["new", "late"], notRepeated: ["pay"] });
    expect(move(instance, `${next.slice(0, -1)}, {last: ${say(1)}}]`)).toMatchObject({ notRepeated: ["pay"] });
    expect([send(instance).ran(), paths(instance)]).toEqual([
      ["pay", "ask", "ship", "last"],
      ["pay", "ship"],
    ]);
  });

  test("the next pass of a loop runs it in its new place", () => {
    const loop = (tasks) => `do: [{each: {for: {in: '[1, 2]'}, do: [${tasks}]}}]`;
    const instance = run(loop(`{pay: ${say(1)}}, {ask: ${hear()}}`));
    move(instance, loop(`{ask: ${hear()}}, {pay: ${say(1)}}`));
    expect(send(send(instance)).ran()).toEqual(["each", "pay", "ask", "ask", "pay"]);
  });

  test("a jump forward does not repeat it, unless the old version could jump back to it", () => {
    const plain = run(`do: [{pay: ${say(1)}}, {ask: ${hear()}}]`);
    move(plain, `do: [{ask: ${hear().slice(0, -1)}, then: pay}}, {pay: ${say(1)}}]`);
    expect(send(plain).ran()).toEqual(["pay", "ask"]);

    const check = "{check: {switch: [{again: {when: '. == [\"go\"]', then: draft}}]}}";
    const rework = run(`do: [{draft: ${say(1)}}, {ask: ${hear()}}, ${check}]`);
    move(rework, `do: [{ask: ${hear()}}, ${check}, {done: {set: {}, then: end}}, {draft: {set: {}, then: ask}}]`);
    expect(send(rework).ran()).toEqual(["draft", "ask", "check", "draft", "ask"]);
  });

  test("a task that an operator skipped is done with, but one whose `if` was false is not", () => {
    const tell = "{tell: {if: '. == [\"go\"]', set: {}}}";
    const instance = run(`do: [{pay: ${failing}}, ${tell}, {ask: ${hear()}}]`);
    instance.give({ kind: "retry", mend: { kind: "skip" } });
    move(instance, `do: [{ask: ${hear()}}, {pay: ${failing}}, ${tell}]`);
    expect([send(instance).status, instance.ran()]).toEqual(["completed", ["pay", "ask", "tell"]]);
  });

  test("a task that was jumped over has not run", () => {
    const instance = run(`do: [{first: {set: {}, then: ask}}, {other: ${say(1)}}, {ask: ${hear()}}]`);
    move(instance, `do: [{first: {set: {}}}, {ask: ${hear()}}, {other: ${say(1)}}]`);
    expect(send(instance).ran()).toEqual(["first", "ask", "other"]);
  });
});

test("a fork keeps its outputs by name, starts a new branch, and drops a finished one that is gone", () => {
  const fork = (branches) => `do: [{all: {fork: {branches: [${branches}]}}}]`;
  const instance = run(fork(`{a: ${say('"a"')}}, {b: ${say('"b"')}}, {ask: ${hear()}}`));
  move(instance, fork(`{ask: ${hear()}}, {c: ${say('"c"')}}, {a: ${say('"other"')}}`));
  expect(send(instance).output).toEqual([["go"], "c", "a"]);
});

test("the variables of a loop and of a catch can be renamed, even to each other's names", () => {
  const body = (each, at, as) => `do: [{each: {for: {in: '["x"]', each: ${each}, at: ${at}}, do: [{guard: {
    try: [{fail: ${failing}}], catch: {as: ${as}, do: [{ask: ${hear()}}, {tell: ${say(`[$${each}, $${at}, $${as}.type]`)}}]}}}]}}]`;
  const instance = run(body("a", "b", "e").replaceAll("\n", ""));
  move(instance, body("b", "a", "problem").replaceAll("\n", ""));
  expect(send(instance).output).toEqual(["x", 0, "oops"]);
});

test("a mapping renames tasks and functions, and an expression reshapes the context", () => {
  const body = (f, caller, ask, tail) =>
    `use: {functions: {${f}: {do: [{${ask}: ${hear()}}]}}}\ndo: [{keep: {set: {}, export: {as: {n: 1}}}}, {${caller}: {call: ${f}}}, ${tail}]`;
  const instance = run(body("f", "first", "ask", `{tell: ${say(0)}}`));
  const options = { mapping: { f: "g", first: "second", "f/ask": "hear" }, context: "{m: ($context.n + .n)}" };
  const { tasks } = move(instance, body("g", "second", "hear", `{tell: ${say("$context")}}`), options);
  expect(tasks).toEqual([
    {
      from: { task: "ask", pointer: "/use/functions/f/do/0/ask" },
      to: { task: "hear", pointer: "/use/functions/g/do/0/hear" },
    },
  ]);
  expect(send(instance).output).toEqual({ m: 2 });
});

test("an extension that is running goes on in its new place", () => {
  const gate = `{gate: {extend: set, when: '$task.name == "work"', before: [{ask: ${hear()}}], after: [{note: ${say(1)}}]}}`;
  const body = (extensions) => `use: {extensions: [${extensions}]}\ndo: [{work: ${say(1)}}]`;
  const instance = run(body(gate));
  move(instance, body(`{other: {extend: wait, before: [{fail: ${failing}}]}}, ${gate}`));
  expect([send(instance).status, instance.ran()]).toEqual(["completed", ["work", "ask", "note"]]);
});

test("an open task gains and loses its finally, and loses its timeout", () => {
  const undone = `do: [{ask: ${hear().slice(0, -1)}, metadata: {finally: [{undo: ${say(1)}}]}}}]`;
  const [gaining, losing] = [run(`do: [{ask: ${hear()}}]`), run(undone)];
  move(gaining, undone);
  move(losing, `do: [{ask: ${hear()}}]`);
  expect([send(gaining).ran(), send(losing).ran()]).toEqual([["ask", "undo"], ["ask"]]);

  const untimed = moveTo("do: [{rest: {wait: PT9S}}]");
  const beforeSlice = (job, texts) => job.bookmarks.length === 2 && untimed(job, texts);
  const timed = run("do: [{rest: {wait: PT5S, timeout: {after: PT1S}}}]", {}, { beforeSlice, stepsPerSlice: 1 });
  expect([timed.status, timed.elapsedMs]).toEqual(["completed", 5000]);
});

describe("a failed task", () => {
  const respond = ({ url }) => (url.endsWith("bad") ? { status: 500 } : { body: { n: 1 } });
  const faulted = (task) => run(`do: [{first: ${post("first")}}, {work: ${task}}]`, {}, { respond });
  const mended = (instance, task) => {
    expect(instance.status).toBe("faulted");
    expect(move(instance, `do: [{work: ${task}}, {first: ${post("first")}}]`).misfits).toBeUndefined();
    return [retry(instance).output, paths(instance).join()];
  };
  const shaped = (task, as) => `${task.slice(0, -1)}, output: {as: '${as}'}}`;

  test.for([
    ["another address", post("bad"), post("good"), [{ n: 1 }, "first,bad,good"]],
    ["another kind", post("bad"), `{do: [{inner: ${say(".n + 1")}}]}`, [2, "first,bad"]],
    [
      "another input",
      "{input: {from: '\"x\"'}, set: '${ . + 1 }'}",
      "{input: {from: .n}, set: '${ . + 1 }'}",
      [2, "first"],
    ],
    ["another output, with no second call", shaped(post("ok"), "error"), shaped(post("ok"), ".n"), [1, "first,ok"]],
    [
      "another address for a call that succeeded",
      shaped(post("ok"), "error"),
      shaped(post("new"), ".n"),
      [1, "first,ok"],
    ],
    ["another value for a failed output", shaped(say('"x"'), ". + 1"), shaped(say(4), ". + 1"), [5, "first"]],
    [
      "another `while`, with no second pass",
      `{for: {in: '[1, 2]'}, while: '$index == 0 or error', do: [{send: ${post("ok")}}]}`,
      `{for: {in: '[1, 2]'}, while: 'true', do: [{send: ${post("ok")}}]}`,
      [{ n: 1 }, "first,ok,ok"],
    ],
  ])("is retried with %s", ([, before, after, expected]) => {
    expect(mended(faulted(before), after)).toEqual(expected);
  });

  test("that timed out listens for the new version's event", () => {
    const instance = faulted(`${hear("wrong").slice(0, -1)}, timeout: {after: PT1S}}`);
    mended(instance, hear("right"));
    expect(send(instance, "right").output).toEqual(["right"]);
  });
});

const ask = `{ask: ${hear()}}`;
const loop = (more = "") => `{each: {for: {in: '[1]'}, do: [${ask}]${more}}}`;
const fork = (more = "") => `{all: {fork: {branches: [{a: ${say(1)}}, ${ask}]${more}}}}`;
const pair = `{all: {fork: {branches: [{x: {do: [${ask}]}}, {y: {do: [${ask}]}}]}}}`;
const other = `{other: ${hear()}}`;

test.for([
  ["is gone", ask, other, {}, /"ask" has no match in version 2.0.0/],
  ["has another kind", ask, "{ask: {wait: PT1S}}", {}, /"ask" is a `listen` that has begun, and is a `wait`/],
  ["listens for another event", ask, `{ask: ${hear("other")}}`, {}, /"ask" is listening/],
  ["is in another list", ask, loop(), {}, /"ask" is at "each\/ask" in version 2.0.0/],
  ["has lost its loop", loop(), ask, {}, /"each" has no match.*Open inside it: "ask"/],
  ["has become parallel", loop(), loop(", metadata: {parallel: 2}"), {}, /"each" is a loop under way/],
  ["has become a race", fork(), fork(", compete: true"), {}, /"all" has a finished branch/],
  ["would run again", `{pay: ${say(1)}}, ${ask}`, `${ask}, {end2: {do: [{pay: ${say(1)}}]}}`, {}, /"pay" has run/],
  ["is mapped from nothing", ask, other, { mapping: { aks: "other" } }, /"aks", but version 1.0.0 has no such task/],
  ["is mapped to nothing", ask, other, { mapping: { ask: "nope" } }, /"nope", but version 2.0.0/],
  ["is mapped unclearly", pair, pair, { mapping: { ask: "ask" } }, /could be "all\/x\/ask" or "all\/y\/ask"/],
  ["shares its match", `${ask}, {b: ${hear()}}`, other, { mapping: { ask: "other", b: "other" } }, /for both/],
  ["has a failing expression", ask, ask, { context: 'error("no")' }, /`context` expression failed: no/],
  ["has a broken expression", ask, ask, { context: "{" }, /`context` expression failed/],
])("a task that %s is a misfit", ([, before, after, options, message]) => {
  const { misfits } = move(run(`do: [${before}]`), `do: [${after}]`, options);
  expect(misfits).toEqual([{ pointer: expect.any(String), message: expect.stringMatching(message) }]);
});
