import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { openTasksIn } from "../../src/engine/cancelling.ts";
import { graphOf } from "../../src/language/graph.ts";
import { compileProgram } from "../../src/language/program.ts";
import { moveTrail } from "../../src/language/trail.ts";
import { read, run } from "../support/engine.js";

const FAIL = { raise: { error: { type: "oops", status: 500 } } };
const SET = { set: {} };
const bodyOf = (tasks) => `do: ${JSON.stringify(tasks)}`;
const programOf = (tasks) => compileProgram(read(bodyOf(tasks)).workflow);
const nameOf = (pointer) => pointer.split("/").at(-1);

function graphAfter(ran) {
  const program = compileProgram(ran.workflow);
  const { trail, machine } = ran.stored();
  return graphOf(program, trail, ran.status === "completed", openTasksIn(program, machine.frames));
}

const play = (tasks, input = {}) => graphAfter(run(bodyOf(tasks), input));
const takenIn = ({ edges }, show = nameOf) =>
  edges.flatMap(({ from, to, label, isTaken }) => (isTaken ? `${show(from)} ${label ?? ""}> ${show(to)}` : [])).sort();
const nodeOf = ({ nodes }, wanted) => nodes.find(({ name }) => name === wanted);

const PICK = [
  { pick: { switch: [{ a: { when: ".a", then: "z" } }, { b: { when: ".b", then: "z" } }, { rest: { then: "z" } }] } },
  { z: SET },
];
const LOOP = [{ loop: { for: { in: "[1, 2, 3]" }, do: [{ some: { if: "$item < 3", ...SET } }] } }];
const CAUGHT = [{ guard: { try: [{ fail: FAIL }], catch: {} } }, { z: SET }];

test.each([
  ["a", { a: true, b: true }],
  ["b", { b: true }],
  ["rest", {}],
])("of three cases with one target, only %s is taken", (name, input) => {
  expect(takenIn(play(PICK, input))).toEqual([`pick ${name}> z`, "start > pick", "z > end"]);
});

test("a catch with no tasks is taken if it caught, and only then", () => {
  expect(takenIn(play(CAUGHT))).toEqual(["guard > fail", "guard catch> z", "start > guard", "z > end"]);
  expect(takenIn(play([{ guard: { try: [], catch: {} } }]))).toEqual(["guard > end", "start > guard"]);
});

test("a catch that only retries leads back to the first task", () => {
  const retry = { limit: { attempt: { count: 1 } } };
  const graph = play([{ guard: { try: [{ fail: FAIL }], catch: { retry } } }]);
  expect(takenIn(graph)).toEqual(["guard > fail", "guard catch> fail", "start > guard"]);
});

test("a task that ran twice and was skipped once has completed", () => {
  expect(nodeOf(play(LOOP), "some")).toMatchObject({ state: "completed", outcomes: ["completed", "skipped"] });
});

test("a task has not completed while one of its parallel passes is open", () => {
  const hear = { if: "$item == 1", listen: { to: { one: { with: { type: "never" } } } } };
  const pass = { pass: { do: [{ hear }] } };
  const graph = play([{ loop: { for: { in: "[1, 2]" }, metadata: { parallel: 2 }, do: [pass] } }]);
  expect(nodeOf(graph, "pass")).toMatchObject({ state: "started", outcomes: ["completed"] });
});

test("a task that an extension answers for is passed by", () => {
  const use = { extensions: [{ stub: { extend: "composite", before: [{ answer: { ...SET, then: "exit" } }] } }] };
  const ran = run(`use: ${JSON.stringify(use)}\n${bodyOf([{ group: { do: [{ inner: SET }] } }])}`);
  expect(takenIn(graphAfter(ran))).toEqual(["group skipped> end", "start > group"]);
});

test("the trail is as large after 200 passes as after 2", () => {
  const after = (passes) => run(bodyOf([{ loop: { for: { in: `[range(${passes})]` }, do: PICK } }])).stored().trail;
  expect(after(200)).toEqual(after(2));
});

describe("a trail of an earlier format", () => {
  const shown = (tasks, states, turns = []) => graphOf(programOf(tasks), { states, turns }, true);

  test("shows the way out of a switch, but no case, if several share it", () => {
    expect(takenIn(shown(PICK, "CC", ["0>z"]))).toEqual(["pick > z", "start > pick", "z > end"]);
    const single = [{ pick: { switch: [{ a: { when: ".a", then: "z" } }] } }, { z: SET }];
    expect(takenIn(shown(single, "CC", ["0>z"]))).toEqual(["pick a> z", "start > pick", "z > end"]);
  });

  test("shows a catch and a skipped pass as a new one does", () => {
    expect(shown(CAUGHT, "CfC")).toEqual(play(CAUGHT));
    expect(shown(LOOP, "CK")).toEqual(play(LOOP));
  });
});

test("a moved trail follows its tasks, and drops the ways that now lead elsewhere", () => {
  const [a, b, c] = ["a", "b", "c"].map((name) => ({ [name]: SET }));
  const ran = run(bodyOf([a, b, c, ...PICK]));
  const to = programOf([b, a, c, ...PICK, { added: SET }]);
  const newPointerOf = (pointer) => [...to.tasks.keys()].find((each) => nameOf(each) === nameOf(pointer));
  const graph = graphOf(to, moveTrail(ran.stored().trail, compileProgram(ran.workflow), to, newPointerOf), false);
  expect(graph.nodes.map(({ state }) => state)).toEqual([...Array(5).fill("completed"), undefined]);
  expect(takenIn(graph)).toEqual(["c > pick", "pick rest> z"]);
});

describe("in random workflows", () => {
  // Each switch counts up, so that passes differ and a jump back ends. Its input in the history tells its case.
  const COUNT = "($context.n // 0)";
  const CASES = { back: (n) => n === 1, even: (n) => n % 2 === 0, third: (n) => n % 3 === 0, rest: () => true };
  const directive = fc.constantFrom("continue", "continue", "continue", "exit", "end");
  const choice = fc.tuple(directive, directive, fc.option(directive)).map(([even, third, rest]) => ({
    input: { from: COUNT },
    export: { as: `{n: (${COUNT} + 1)}` },
    switch: [
      { back: { when: ". == 1", then: "t0" } },
      { even: { when: ". % 2 == 0", then: even } },
      { third: { when: ". % 3 == 0", then: third } },
      ...(rest ? [{ rest: { then: rest } }] : []),
    ],
  }));
  const named = (tasks) => tasks.map((task, index) => ({ [`t${index}`]: task }));
  const retry = fc.constant({ limit: { attempt: { count: 1 } } });
  const { list } = fc.letrec((tie) => ({
    list: fc.array(tie("task"), { minLength: 1, maxLength: 3 }).map(named),
    bare: fc.oneof(
      { maxDepth: 3, depthIdentifier: "depth" },
      fc.oneof(choice, fc.constantFrom(SET, SET, FAIL, { wait: "PT1S" })),
      fc.record({ do: tie("list") }),
      fc.record({ for: fc.record({ in: fc.constantFrom("[]", "[1, 2, 3]", "[1, 2]") }), do: tie("list") }),
      fc.record({
        fork: fc.record({
          branches: fc.array(fc.record({ do: tie("list") }), { minLength: 1, maxLength: 2 }).map(named),
          compete: fc.boolean(),
        }),
      }),
      fc.record({
        try: tie("list"),
        catch: fc.record({ retry, do: tie("list"), then: directive }, { requiredKeys: [] }),
      }),
    ),
    task: fc
      .tuple(
        tie("bare"),
        fc.constantFrom(
          ...Array(5).fill({}),
          { if: `${COUNT} % 2 == 0` },
          { if: `${COUNT} % 2 == 1` },
          { then: "exit" },
          { then: "end" },
          { metadata: { finally: named([SET, { ...SET, then: "end" }, SET]) } },
        ),
      )
      .map(([task, more]) => ({ ...task, ...more })),
  }));

  /** Follows the history entry by entry. A "tail" is the start of an edge whose end is not known yet. */
  function pathIn({ history, status }, { tasks, lists }) {
    const [edges, cutOff] = [new Set(), new Set()];
    const [tails, inputs] = [new Map([["/do", ["start "]]]), new Map()];
    const join = (open, to) => {
      for (const tail of open) edges.add(`${tail}> ${to}`);
    };
    const take = (key) => [tails.get(key) ?? [], tails.delete(key)][0];
    const takeBelow = (pointer, end = "") =>
      [...tails.keys()].filter((key) => key.startsWith(`${pointer}/`) && key.endsWith(end)).flatMap(take);

    for (const { type, pointer, input } of history) {
      const { task } = tasks.get(pointer);
      const [, list, owner, part] = /^((.*?)\/(catch\/do|do|try|fork\/branches|metadata\/finally))\/\d+\/\w+$/.exec(
        pointer,
      );
      const label = tasks.get(owner)?.task.for && part === "do" ? "each" : /catch|finally/.exec(part)?.[0];
      const leave = (open, then = "continue") => {
        const isLast = part === "fork/branches" || lists.get(list).at(-1).pointer === pointer;
        const finallyOf = /^(.*)\/metadata\/finally/.exec(pointer)?.[1];
        // A jump back has been made even if a race ends before the task is entered again.
        if (then === "t0") join(open, `${list}/0/t0`);
        if (then === "end" && finallyOf) join(open, finallyOf);
        else if (then === "end") tails.set("end", open);
        else if (then !== "exit" && !(then === "continue" && isLast)) tails.set(list, open);
        else if (label === "each" || label === "finally") join(open, owner);
        else tails.set(owner === "" ? "end" : `${pointer} out`, open);
      };
      if (type === "task.started" || type === "task.skipped") {
        join(tails.has(list) ? take(list) : [`${owner} ${label ?? ""}`], pointer);
        inputs.set(pointer, input);
      }
      const dropped = type === "task.completed" ? [] : takeBelow(pointer);
      if (history.some((each) => each.type === "task.completed" && each.pointer === pointer))
        for (const tail of dropped) cutOff.add(tail);
      if (type === "task.retried")
        tails.set(`${pointer}/try`, [`${pointer} ${task.catch.do || task.catch.then ? "retry" : "catch"}`]);
      if (type === "task.skipped") leave([`${pointer} `]);
      if (type !== "task.completed") continue;
      const cases = task.switch?.flatMap(Object.entries) ?? [];
      const [chosen, { then } = {}] = cases.find(([name]) => CASES[name](inputs.get(pointer))) ?? [];
      const caught = takeBelow(`${pointer}/catch`, " out");
      const inner = takeBelow(pointer, " out");
      if (task.try && inner.length === 0)
        leave(task.catch.do ? caught : [`${pointer} catch`], task.catch.then ?? task.then);
      else leave(inner.length > 0 ? inner : [`${pointer} ${chosen ?? ""}`], then ?? task.then);
    }
    if (status === "completed") join(take("end"), "end");
    return { edges, cutOff };
  }

  function nodesIn({ history }, { tasks }) {
    return [...tasks.keys()].sort().map((pointer) => {
      const states = history.flatMap((each) => (each.pointer === pointer ? each.type.slice("task.".length) : []));
      return {
        pointer,
        state: states.findLast((state) => state !== "skipped" && state !== "retried") ?? states[0],
        outcomes: ["completed", "skipped", "faulted", "cancelled"].filter((each) => states.includes(each)),
      };
    });
  }

  test("the graph shows what the history shows, and a move to the same workflow keeps it", () => {
    const property = fc.property(list, fc.constantFrom(3, 1000), (tasks, stepsPerSlice) => {
      const ran = run(bodyOf(tasks), {}, { stepsPerSlice });
      const program = compileProgram(ran.workflow);
      const graph = graphAfter(ran);
      const { edges, cutOff } = pathIn(ran, program);
      // The trail does not tell passes apart. A way that a task really left by counts if the tasks around it completed
      // on some pass, even if they were stopped on that one.
      const taken = takenIn(graph, String)
        .map((edge) => edge.replace(" skipped>", " >"))
        .filter((edge) => edges.has(edge) || !cutOff.has(edge.split(">")[0]));
      expect(new Set(taken)).toEqual(edges);
      expect(graph.nodes.toSorted((a, b) => (a.pointer < b.pointer ? -1 : 1))).toMatchObject(nodesIn(ran, program));
      const { trail } = ran.stored();
      expect(graphOf(program, moveTrail(trail, program, program, String), true)).toEqual(graphOf(program, trail, true));
    });
    fc.assert(property, { seed: 1, numRuns: 150 });
  });
});
