import fc from "fast-check";
import { expect, test } from "vitest";
import { run } from "../support/engine.js";
import { moveTo } from "../support/moves.js";

const CALL = { call: "http", with: { method: "get", endpoint: "https://a.test" } };
const RETRIED = { retry: { delay: "PT1S", limit: { attempt: { count: 8 } } } };
const SAFE = [{ set: { n: "${ length + 1 }" } }, { wait: "PT1S" }, { try: [{ send: CALL }], catch: RETRIED }];
const RISKY = [
  CALL,
  { call: "twice" },
  { set: "${ [$context, 1] }", export: { as: "{last: length}" } },
  { wait: "PT3S", timeout: { after: "PT2S" } },
  { raise: { error: { type: "oops", status: 500 } } },
  { set: {}, then: "exit" },
];
const TWICE = { do: [{ one: CALL }, { two: CALL }] };

/** With `races`, the result may depend on the order in which branches take their steps. */
function workflows(races) {
  const named = (task) =>
    fc.array(task, { minLength: 1, maxLength: 3 }).map((all) => all.map((each, at) => ({ [`t ${at}`]: each })));
  const holders = (list, branches, compete) => [
    fc.record({ for: fc.constant({ in: "[1, 2]" }), do: list }),
    fc.record({ for: fc.constant({ in: "[1, 2]" }), do: branches, metadata: fc.constant({ parallel: 2 }) }),
    fc.record({ fork: fc.record({ branches, compete }) }),
    fc.record({ do: list, metadata: fc.record({ finally: list }) }),
  ];
  const { tasks } = fc.letrec((tie) => ({
    safeTasks: named(tie("safe")),
    safe: fc.oneof(
      { maxDepth: 1 },
      fc.constantFrom(...SAFE),
      ...holders(tie("safeTasks"), tie("safeTasks"), fc.constant(false)),
    ),
    tasks: named(tie("task")),
    task: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(...SAFE, ...RISKY),
      ...holders(tie("tasks"), tie(races ? "tasks" : "safeTasks"), fc.constantFrom(false, races)),
      fc.record({
        try: tie("tasks"),
        catch: fc.oneof(
          fc.constantFrom({}, { retry: { delay: "PT1S", limit: { attempt: { count: 2 } } }, then: "continue" }),
          fc.record({ do: tie("tasks") }),
        ),
      }),
    ),
  }));
  return tasks.map((list) => ({ use: { functions: { twice: TWICE } }, do: list }));
}

/** Changes every list of tasks that run one after the other. */
function mapLists(value, change, key) {
  if (typeof value !== "object") return value;
  if (!Array.isArray(value))
    return Object.fromEntries(Object.entries(value).map(([name, part]) => [name, mapLists(part, change, name)]));
  const items = value.map((item) => mapLists(item, change));
  return key === "branches" ? items : change(items);
}

const textOf = (workflow) =>
  Object.entries(workflow)
    .map(([name, part]) => `${name}: ${JSON.stringify(part)}`)
    .join("\n");

/** The first request with each key gets no answer, so a key that a move loses changes the run. */
function play(workflow, beforeSlice) {
  const keys = new Set();
  const respond = ({ headers: { "idempotency-key": key } }) => {
    const isNew = !keys.has(key);
    keys.add(key);
    return isNew ? { failure: "broken", afterMs: 100 } : { afterMs: 100 };
  };
  const { status, output, error, history, requests, elapsedMs } = run(
    textOf(workflow),
    {},
    { respond, stepsPerSlice: 1, beforeSlice },
  );
  return { status, output, error, history, requests, elapsedMs };
}

/** Each run moves there and back again many times, so that every step has a move before it in some run. */
function playMoving(from, to, every) {
  const moves = [to, from].map((each) => moveTo(textOf(each)));
  let slices = 0;
  let moved = 0;
  return play(from, (job, texts) => {
    if (slices++ % every === every - 1) expect(moves[moved++ % 2](job, texts).misfits).toBeUndefined();
  });
}

const withoutSlots = (value) => JSON.parse(JSON.stringify(value).replaceAll(/\/\d+\//g, "/"));
const every = fc.integer({ min: 1, max: 5 });

test("a move to an identical definition, at any step, changes nothing in the run", () => {
  const agrees = (workflow, gap) => void expect(playMoving(workflow, workflow, gap)).toEqual(play(workflow));
  fc.assert(fc.property(workflows(true), every, agrees), { seed: 1, numRuns: 40 });
});

test("nor does a move that puts tasks which are never reached between all the others", () => {
  const chain = (items) =>
    items.map((item, at) => {
      const [[name, task]] = Object.entries(item);
      return { [name]: { then: Object.keys(items[at + 1] ?? { exit: 0 })[0], ...task } };
    });
  const trap = (at) => ({ [`trap ${at}`]: { raise: { error: { type: "trap", status: 500 } } } });
  const agrees = (workflow, gap) => {
    // A `catch` that goes on to the next task would fall into the trap.
    const chained = JSON.parse(JSON.stringify(mapLists(workflow, chain)).replaceAll(',"then":"continue"', ""));
    const padded = mapLists(chained, (items) => items.flatMap((item, at) => [item, trap(at)]));
    expect(withoutSlots(playMoving(chained, padded, gap))).toEqual(withoutSlots(play(chained)));
  };
  fc.assert(fc.property(workflows(true), every, agrees), { seed: 2, numRuns: 40 });
});

test("nor does a move that puts tasks which do nothing before and after every other", () => {
  const inert = (at) => ({ [`inert ${at}`]: { set: "${ . }" } });
  const pad = (items) => [inert("first"), ...items.flatMap((item, at) => [item, inert(at)])];
  // The new tasks take steps and ids, so branches interleave in another way, and keys have other values.
  const gist = ({ history, requests, ...rest }) => ({
    ...withoutSlots(rest),
    history: withoutSlots(history.filter(({ task }) => !task.startsWith("inert")))
      .map((entry) => JSON.stringify(entry))
      .sort(),
    requests: [requests.length, new Set(requests.map(({ headers }) => headers["idempotency-key"])).size],
  });
  const agrees = (workflow, at) => {
    const move = moveTo(textOf(mapLists(workflow, pad)));
    let slices = 0;
    const straight = gist(play(workflow, () => slices++));
    let left = at % slices;
    const moving = play(workflow, (job, texts) => left-- === 0 && expect(move(job, texts).misfits).toBeUndefined());
    expect(gist(moving)).toEqual(straight);
  };
  fc.assert(fc.property(workflows(false), fc.nat(), agrees), { seed: 3, numRuns: 60 });
});
