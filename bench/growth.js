// How the cost of work grows with its size.
import { grow, growingWorkflows } from "../test/support/growing.js";
import { drive } from "./load.js";
import { withWeir } from "./weir.js";

const tenth = (value) => Math.round(value * 10) / 10;
const timed = async (work) => (await drive(1, 1, work)).medianMs;

/** The smaller size of each workflow, by group. The larger is ten times as much. */
const LONG = { "context-pure": 400, "context-calls": 400, "ten-calls": 400, "many-events": 100 };
const WIDE = { "wide-calls": 200, "wide-waits": 200, "wide-listens": 50 };
const CHILDREN = { children: 200, "calling-children": 200, "unawaited-children": 200 };
/** The small size is run this often, because CPU time is counted in ticks of 10 ms. */
const SMALL_RUNS = 2;

async function tenfold(weir, scope, name, size) {
  const cost = (runs, each) => weir.counting(runs, () => drive(1, runs, () => grow(scope.call, name, each)));
  await grow(scope.call, name, size);
  const [small, large] = [await cost(SMALL_RUNS, size), await cost(1, 10 * size)];
  return {
    cpu: tenth(large.weirMs / small.weirMs),
    bytes: tenth(large.bytes / small.bytes),
    cpuMs: [small.weirMs, large.weirMs],
    MB: [small.bytes, large.bytes].map((bytes) => Math.round(bytes / 1e4) / 100),
  };
}

async function loops(weir, target) {
  const loop = (items, task, more = "") => `do: [{loop: {for: {in: '${items}'}, do: [{each: ${task}}]${more}}}]`;
  const [counting, get] = ["{set: {n: '${ .n + 1 }'}}", `{call: http, with: {method: get, endpoint: '${target}'}}`];
  const scope = await weir.scope("loops", {
    pure: loop("[range(.size)]", counting),
    nested: loop("[range(97)]", `{for: {in: '[range(150)]'}, do: [{add: ${counting}}]}`),
    calls: loop("[range(.size)]", get),
    list: loop(".items", get),
    branches: loop("[range(.size)]", "{wait: PT0.01S}", ", input: {from: '{size}'}, metadata: {parallel: 1000}"),
  });
  const took = (name, size) => timed(() => scope.run(name, { input: { size } }));
  for (const name of ["pure", "calls", "branches"]) await took(name, name === "pure" ? 20_000 : 300);
  const [tenThousand, hundredThousand] = [await took("pure", 10_000), await took("pure", 100_000)];
  const long = await scope.run("calls", { input: { size: 5100 } });
  const stepMs = async (from) => {
    const { items } = await scope.call("GET", `/instances/${long.id}/history?after=${from * 3}&limit=301`);
    return tenth((Date.parse(items.at(-1).at) - Date.parse(items[0].at)) / 100);
  };
  const overList = (bytes) =>
    timed(() => scope.run("list", { input: { items: Array.from({ length: 200 }, () => "x".repeat(bytes)) } }));
  return {
    "F, tasks a second": Math.round(1e8 / hundredThousand),
    "97 x 150, ms": await took("nested"),
    "100,000 against 10,000 passes": tenth(hundredThousand / tenThousand),
    "1,000 against 100 branches": tenth((await took("branches", 1000)) / (await took("branches", 100))),
    "ms a step, from 5 and from 5,000": [await stepMs(5), await stepMs(4999)],
    "200 calls over 1 MB against over 2 KB": tenth((await overList(5000)) / (await overList(10))),
  };
}

export const loopSpeed = (_count, target) => withWeir((weir) => loops(weir, target));

/** `BENCH_ONLY=ten-calls,many-events` runs only those of a group. */
const groupOf = (sizes) => (_count, target) =>
  withWeir(async (weir) => {
    const results = {};
    for (const [name, size] of Object.entries(sizes)) {
      if (process.env.BENCH_ONLY?.split(",").includes(name) === false) continue;
      const scope = await weir.scope(name, growingWorkflows(target));
      results[`${name}, ${10 * size} against ${size}`] = await tenfold(weir, scope, name, size);
    }
    return results;
  });

export const [growth, width, children] = [LONG, WIDE, CHILDREN].map(groupOf);
