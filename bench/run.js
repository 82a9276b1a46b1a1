// `npm run bench -- [GROUP...]`. See docs/performance.md.
import { fork } from "node:child_process";
import { once } from "node:events";
import { cpus, totalmem } from "node:os";
import { cron } from "./cron.js";
import { fairness } from "./fairness.js";
import { withFloor } from "./floor.js";
import { children, growth, loopSpeed, width } from "./growth.js";
import { growthOfJq } from "./growth-jq.js";
import { compare, compareBeside } from "./load.js";
import { memory } from "./memory.js";
import { benchPeer } from "./peers.js";
import { interleave } from "./rounds.js";
import { scaling } from "./scaling.js";
import { besideWaiting, startsByEvent, throughput } from "./workloads.js";

const COUNT = Number(process.env.BENCH_COUNT ?? 3000);
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 5);
const WAITING = 27_000;

const server = fork(new URL("./target.js", import.meta.url));
const [target] = await once(server, "message");
const wanted = process.argv.slice(2);
const wantedOf = (all) => Object.entries(all).filter(([name]) => wanted.length === 0 || wanted.includes(name));

const SYSTEMS = {
  weir: () => throughput(COUNT, target),
  floor: () => withFloor((system) => compare(system, COUNT)),
  restate: () => benchPeer("restate", COUNT),
  dbos: () => benchPeer("dbos", COUNT),
  temporal: () => benchPeer("temporal", COUNT / 6),
};

const GROUPS = {
  events: () => startsByEvent(COUNT, target),
  waiting: () => besideWaiting(COUNT, target, WAITING),
  "floor-waiting": () => withFloor(({ start }, byEvent) => compareBeside(COUNT, WAITING, { start, byEvent })),
  loops: () => loopSpeed(COUNT, target),
  growth: () => growth(COUNT, target),
  "growth-jq": growthOfJq,
  width: () => width(COUNT, target),
  children: () => children(COUNT, target),
  fairness: () => fairness(COUNT, target),
  memory: () => memory(COUNT, target),
  cron,
  scaling,
};

const known = Object.keys({ ...SYSTEMS, ...GROUPS });
if (!wanted.every((name) => known.includes(name))) throw new Error(`The groups are: ${known.join(" ")}`);

console.log(
  `${cpus().length} x ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.versions.node}`,
);
if (wantedOf(SYSTEMS).length > 0) await interleave(Object.fromEntries(wantedOf(SYSTEMS)), ROUNDS);
for (const [name, run] of wantedOf(GROUPS)) {
  const results = await run();
  console.log(`\n${name}`);
  for (const [figure, value] of Object.entries(results)) console.log(`  ${figure}: ${JSON.stringify(value)}`);
}
process.exit();
