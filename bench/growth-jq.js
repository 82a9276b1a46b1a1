// What jq costs: in a loop over a list ten times as long, and for one call, compiled and in real jq.
import { RealJq } from "../dist/src/sandbox/jq/real.js";
import { compileSubset } from "../dist/src/sandbox/jq/subset.js";
import { withWeir } from "./weir.js";

const tenth = (value) => Math.round(value * 10) / 10;
const itemsOf = (size) => Array.from({ length: size }, (_, id) => ({ id, name: `Item ${id}`, note: "x".repeat(50) }));

const SUB = '$item.name | sub("Item"; "Row")';
/** A lookbehind is not compiled, so the second loop runs in real jq. */
const LOOPS = { compiled: SUB, real: '$item.name | sub("(?<!x)Item"; "Row")' };
const SIZE = 400;

async function tenfold(weir, scope, name) {
  async function run(size) {
    const { output } = await scope.run(name, { input: { items: itemsOf(size) } });
    if (output.length !== size || output.at(-1) !== `Row ${size - 1}`) throw new Error("The loop gave a wrong result");
  }
  // CPU time is counted in ticks of 10 ms, so a short run is repeated.
  const cost = (runs, size) =>
    weir.counting(runs, async () => {
      for (let count = 0; count < runs; count++) await run(size);
    });
  const runs = name === "real" ? 1 : 4;
  await cost(runs, SIZE);
  const [small, large] = [await cost(3 * runs, SIZE), await cost(runs, 10 * SIZE)];
  return {
    cpu: tenth(large.weirMs / small.weirMs),
    bytes: tenth(large.bytes / small.bytes),
    cpuMs: [small.weirMs, large.weirMs],
    kB: [small.bytes, large.bytes].map((bytes) => Math.round(bytes / 1000)),
  };
}

function microseconds(count, call) {
  for (let at = 0; at < count; at++) call();
  const before = process.cpuUsage();
  for (let at = 0; at < count; at++) call();
  const { user, system } = process.cpuUsage(before);
  return tenth((user + system) / count);
}

async function oneCall(source) {
  const [real, compiled] = [await RealJq.load(), compileSubset(source)];
  const input = { items: itemsOf(20) };
  const bindings = { variable: () => input.items[7], nowMs: 0 };
  if (JSON.stringify(compiled(input, bindings)) !== JSON.stringify(real.evaluate(source, input, bindings).value))
    throw new Error(`The two kinds of jq differ on ${source}`);
  return {
    compiled: microseconds(20_000, () => compiled(input, bindings)),
    real: microseconds(200, () => real.evaluate(source, input, bindings)),
  };
}

export const growthOfJq = () =>
  withWeir(async (weir) => {
    const loop = (source) =>
      `do: [{loop: {for: {in: .items}, metadata: {parallel: 10}, do: [{each: {set: '\${ ${source} }'}}]}}]`;
    const scope = await weir.scope("jq", { compiled: loop(LOOPS.compiled), real: loop(LOOPS.real) });
    const results = {};
    for (const name in LOOPS) results[`sub on 4,000 items against 400, ${name}`] = await tenfold(weir, scope, name);
    for (const source of [".items[0].id + 1", SUB, ".items += [$item]", ".items | map(select(.id > 9) | .name)"])
      results[`µs of CPU for ${source}`] = await oneCall(source);
    return results;
  });
