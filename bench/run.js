// `npm run bench -- [GROUP...]`. See docs/performance.md.
import { fork } from "node:child_process";
import { once } from "node:events";
import { cpus, totalmem } from "node:os";
import { fairness } from "./fairness.js";
import { withFloor } from "./floor.js";
import { growth, loopSpeed } from "./growth.js";
import { compare, compareBeside } from "./load.js";
import { memory } from "./memory.js";
import { benchPeer } from "./peers.js";
import { scaling } from "./scaling.js";
import { besideWaiting, throughput } from "./workloads.js";

const COUNT = Number(process.env.BENCH_COUNT ?? 3000);
const WAITING = 27_000;

const server = fork(new URL("./target.js", import.meta.url));
const [target] = await once(server, "message");
const wanted = process.argv.slice(2);
const isWanted = (name) => wanted.length === 0 || wanted.includes(name);

const GROUPS = {
  weir: () => throughput(COUNT, target),
  floor: () => withFloor((system) => compare(system, COUNT)),
  restate: () => benchPeer("restate", COUNT),
  dbos: () => benchPeer("dbos", COUNT),
  temporal: () => benchPeer("temporal", COUNT / 6),
  waiting: () => besideWaiting(COUNT, target, WAITING),
  "floor-waiting": () => withFloor(({ start }, byEvent) => compareBeside(COUNT, WAITING, { start, byEvent })),
  loops: () => loopSpeed(COUNT, target),
  growth: () => growth(COUNT, target),
  fairness: () => fairness(COUNT, target),
  memory: () => memory(COUNT, target),
  scaling,
};

console.log(
  `${cpus().length} x ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.versions.node}`,
);
const results = {};
for (const [name, run] of Object.entries(GROUPS).filter(([each]) => isWanted(each))) {
  results[name] = await run();
  console.log(`\n${name}`);
  for (const [figure, value] of Object.entries(results[name])) console.log(`  ${figure}: ${JSON.stringify(value)}`);
}

const others = ["floor", "restate", "dbos", "temporal"].filter((name) => results.weir && results[name]);
const ratios = (name) =>
  Object.fromEntries(
    ["A", "B", "E"].map((each) => [
      each,
      Number((results.weir[each].perSecond / results[name][each].perSecond).toFixed(2)),
    ]),
  );
if (others.length > 0) console.table(Object.fromEntries(others.map((name) => [`Weir / ${name}`, ratios(name)])));
process.exit();
