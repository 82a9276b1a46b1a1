// What one seed consists of: which scenarios run side by side, on how many workers, and under which faults.
import { hash } from "node:crypto";
import { FAULT_KINDS } from "./cluster.js";
import { FEATURES } from "./features/index.js";
import { below, MINUTE_MS, nowMs, pick, random, simulate } from "./virtual-time.js";
import { World } from "./world.js";

/** Most seeds are brief, since a full one costs as much as 20 of those, and a large one as much as 200. */
const [FULL_EVERY, LARGE_EVERY] = [100, 2000];

const playable = Object.keys(FEATURES).filter((name) => FEATURES[name].scenario);
const withLargeForm = playable.filter((name) => FEATURES[name].hasLargeForm);

const someOf = (choices) => choices.filter(() => random() < 0.5);
const others = (count) => Array.from({ length: count }, () => pick(playable));

/** In each size, the features take turns to come first, so that even a short run has them all. */
const SIZES = {
  // Faults hide each other: a worker that crashes never gets to stall. So each seed has only some kinds, and more of those.
  brief: (turn) => ({
    first: playable[turn % playable.length],
    others: others(pick([0, 0, 1])),
    workerCount: pick([2, 2, 3]),
    accountCount: pick([1, 1, 1, 1, 1, 1, 1, 3]),
    faults: {
      kinds: [pick(FAULT_KINDS), ...someOf(FAULT_KINDS)],
      // At the higher rates, work of a hundred storage calls never gets as far as its last.
      chance: pick([0.0005, 0.004, 0.015, 0.03]),
      forMs: pick([2, 2, 8]) * MINUTE_MS,
    },
  }),
  full: (turn) => ({
    first: playable[turn % playable.length],
    others: ["instances", ...others(below(3))],
    workerCount: pick([2, 2, 3, 3, 4, 8, 16]),
    accountCount: pick([1, 1, 1, 1, 3]),
    // At a chance of 0 only the queue misbehaves, which is no excuse for repeating a call or a mail.
    faults: random() < 0.85 && {
      kinds: FAULT_KINDS,
      chance: pick([0, 0.004, 0.004, 0.015, 0.015]),
      forMs: 8 * MINUTE_MS,
    },
  }),
  large(turn) {
    const { faults, ...full } = SIZES.full(turn);
    // With hundreds of instances, the usual rates would kill every worker before it had finished anything.
    const gentler = faults && { ...faults, chance: faults.chance / 10 };
    return { ...full, first: withLargeForm[turn % withLargeForm.length], faults: gentler };
  },
};

export function checkOptions({ only, size }) {
  if (only && !playable.includes(only)) throw new Error(`There is no scenario "${only}". Try ${playable.join(", ")}.`);
  if (size && !SIZES[size]) throw new Error(`There is no size "${size}". Try ${Object.keys(SIZES).join(", ")}.`);
}

function sizeAndTurnOf(seed) {
  if (seed % LARGE_EVERY === 0) return ["large", seed / LARGE_EVERY];
  return seed % FULL_EVERY === 0 ? ["full", seed / FULL_EVERY] : ["brief", seed];
}

function planOf(seed, { only, size: given }) {
  const [size, turn] = given ? [given, seed] : sizeAndTurnOf(seed);
  return { size, ...SIZES[size](turn), ...(only && { first: only, others: [] }) };
}

function worldFor({ workerCount, accountCount }) {
  const world = new World({
    workerCount,
    accountCount,
    // Leases this short run out during an ordinary stall.
    settings: () => ({ WEIR_WORK_TIMEOUT: "PT20S", WEIR_INLINE_STARTS: random() < 0.8 ? "1" : "0" }),
    unloadChance: pick([0, 0.03]),
    maxClockSkewMs: 900,
    maxLeaseSkewMs: pick([0, 0, 0, 30_000]),
    threadLoad: pick([0, 1]),
  });
  for (const feature of Object.values(FEATURES)) feature.invariants?.(world);
  return world;
}

async function play(world, { size, first, others, faults }) {
  const isBrief = size === "brief";
  const some = (parts) => (isBrief ? [pick(parts)] : parts);
  const setUp = (name, at) => FEATURES[name].scenario(world, { isBrief, isLarge: size === "large" && at === 0, some });
  const plays = await Promise.all([first, ...others].map(setUp));
  if (faults) world.cluster.injectFaults(faults);
  await Promise.all(plays.map((each) => each()));
}

/** Tells what the seed did, and its first violation as `failure`. */
export async function runSeed(seed, options) {
  let [plan, world, startMs] = [];
  const failure = await simulate(seed, () => {
    [plan, startMs] = [planOf(seed, options), nowMs()];
    world = worldFor(plan);
    return world.run(() => play(world, plan));
  }).catch((error) => String(error?.message ?? error).slice(0, 1000));
  const { storageCalls, struck } = world.cluster;
  const work = { storageCalls, transactions: world.transactions, virtualMs: nowMs() - startMs };
  const digest = hash("sha256", JSON.stringify([work, random()]), "buffer").readUInt32BE();
  return { seed, size: plan.size, features: [plan.first, ...plan.others], struck, work, digest, failure };
}
