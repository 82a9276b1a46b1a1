// G: how much slower a quiet tenant's one-call workflow is beside each kind of noisy neighbour.
import { setTimeout as sleep } from "node:timers/promises";
import { download, put } from "../test/support/files.js";
import { drive, percentile, until } from "./load.js";
import { withWeir } from "./weir.js";

const SAMPLES = Number(process.env.BENCH_SAMPLES ?? 500);
const FLOOD = 3000;
const FILE_MIB = 16;

const rounded = (value) => Math.round(value * 100) / 100;
const get = (endpoint) => ({ call: "http", with: { method: "get", endpoint } });

/** Keeps so many clients at the work. Gives the function that stops them, which tells how often it was done. */
function keepDoing(clients, work) {
  let [isOver, done] = [false, 0];
  const client = async () => {
    for (; !isOver; done++) await work();
  };
  const working = Promise.all(Array.from({ length: clients }, client));
  return async () => {
    isOver = true;
    await working;
    return done;
  };
}

/** Each makes its noise while `measure` runs, and adds how much of its own work got done. */
const NEIGHBOURS = {
  async "a flood"(weir, target, measure) {
    const work = [{ pause: { wait: "PT0S", metadata: { until: ".at" } } }, { call: get(target) }];
    const scope = await weir.scope("flood", { work }, {});
    const used = async () => (await scope.call("GET", "/usage")).requests.used;
    const queue = (count, atMs) => drive(14, count, () => scope.start("work", { input: { at: atMs / 1000 } }));
    // These never come due. They tell how long the flood takes to queue.
    const { perSecond: startsPerSecond } = await queue(FLOOD / 10, Date.now() + 3_600_000);
    const atMs = Date.now() + (1200 * FLOOD) / startsPerSecond;
    await queue(FLOOD, atMs);
    await sleep(Math.max(atMs - Date.now(), 0) + 500);
    const [before, fromMs] = [await used(), Date.now()];
    const figures = await measure();
    const [after, toMs] = [await used(), Date.now()];
    if (after === before || after === FLOOD) throw new Error("The flood did not last through the measurement");
    await until(async () => (await used()) === FLOOD, "the flood");
    const perSecond = (count, ms) => Math.round((count * 1000) / ms);
    const rates = [perSecond(after - before, toMs - fromMs), perSecond(FLOOD - after, Date.now() - toMs)];
    return { ...figures, "its instances a second, meanwhile and afterwards": rates };
  },

  async "runaway jq"(weir, _target, measure) {
    const scope = await weir.scope("runaway", { spin: [{ spin: { set: "${ last(range(1e12)) }" } }] });
    const stop = keepDoing(3, async () => {
      if ((await scope.start("spin")).suspension?.reason !== "step-cpu") throw new Error("The jq did not run away");
    });
    await sleep(800);
    return { ...(await measure()), "its steps stopped": await stop() };
  },

  async "large files"(weir, target, measure) {
    const copy = [{ get: download(`${target}/file/${FILE_MIB}`) }, { send: put(target) }];
    const scope = await weir.scope("files", { copy });
    const fromMs = Date.now();
    const stop = keepDoing(4, () => scope.run("copy"));
    await sleep(500);
    const figures = await measure();
    const copiedMib = (await stop()) * FILE_MIB;
    return { ...figures, "its MiB copied a second": Math.round((copiedMib * 1000) / (Date.now() - fromMs)) };
  },
};

async function timerLagMs(weir) {
  const timers = await weir.scope("timers", { pause: "do: [{pause: {wait: '${ {milliseconds: .ms} }'}}]" });
  const late = Array.from({ length: 100 }, async (_, index) => {
    await sleep(index * 30);
    const instance = await timers.start("pause", { input: { ms: 1000 + index * 17 } });
    return Date.parse((await timers.finish(instance)).endedAt) - Date.parse(instance.waitingFor[0].until);
  });
  return percentile(await Promise.all(late), 0.99);
}

export const fairness = (_count, target) =>
  withWeir(async (weir) => {
    const quiet = await weir.scope("quiet", { work: [{ call: get(target) }] });
    async function sample(count = SAMPLES) {
      const spansMs = [];
      while (spansMs.length < count) {
        const sinceMs = performance.now();
        await quiet.run("work");
        spansMs.push(performance.now() - sinceMs);
      }
      return spansMs;
    }
    const summary = (spansMs) => [0.5, 0.99].map((share) => rounded(percentile(spansMs, share)));

    await sample();
    const results = {};
    let before = await sample();
    for (const [name, beside] of Object.entries(NEIGHBOURS).filter(([each]) =>
      each.match(process.env.BENCH_ONLY ?? ""),
    )) {
      const { spansMs, ...own } = await beside(weir, target, async () => ({ spansMs: await sample() }));
      // A machine's speed drifts, and the store grows, so idle is what was measured just before and just after.
      await sleep(1000);
      const after = await sample();
      const [idle, noisy] = [summary([...before, ...after]), summary(spansMs)];
      const ratios = noisy.map((ms, index) => rounded(ms / idle[index]));
      results[`G, beside ${name}`] = { "median and p99 against idle": ratios, ms: noisy, "idle ms": idle, ...own };
      before = after;
    }
    return { ...results, "timer lag p99, ms": await timerLagMs(weir) };
  });
