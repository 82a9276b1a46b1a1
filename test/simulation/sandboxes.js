// The sandbox's own code, in this process.
import { LRUCache } from "lru-cache";
import { BUILT_INS, loadEvaluator, serve } from "./product.js";

const MIB = 1024 * 1024;
const LARGE_VALUE = /"hash":"([\w-]+)","bytes"/g;

/** For a pure function that most seeds call with the same few arguments. It takes and gives text. */
function remembering(work) {
  const sizeCalculation = (result, given) => given.length + result.length;
  const results = new LRUCache({ maxSize: 16 * MIB, sizeCalculation, memoMethod: (given) => work(given) });
  return (given) => results.memo(given);
}

const evaluator = await loadEvaluator();
const { jqProblem } = evaluator;
const problemOf = remembering((given) => jqProblem(...JSON.parse(given)) ?? "");
evaluator.jqProblem = (...given) => problemOf(JSON.stringify(given)) || undefined;
const toolkit = { evaluator, builtIns: BUILT_INS };

const meterThat = (isSpent) => ({ begin() {}, step() {}, overhead() {}, idle() {}, spentMs: () => 1, isSpent });
const answer = (order, texts, meter) => JSON.stringify(serve({ ...JSON.parse(order), texts }, 0, toolkit, meter));
const readDefinition = remembering((order) =>
  answer(
    order,
    {},
    meterThat(() => false),
  ),
);

function textsNamedIn(job, order) {
  const definitions = { slice: [job.definition], move: [job.from, job.to] }[job.kind];
  return definitions ? [...definitions, ...Array.from(order.matchAll(LARGE_VALUE), ([, hash]) => hash)] : [];
}

/** One worker's sandboxes. `onSlice(scope, instance, cpuMs)` hears of each slice, kept or not. */
export function inProcessSandboxes({ shouldUnload, onSlice }) {
  const meter = meterThat(shouldUnload);
  /** The definitions and large values that these sandboxes have been sent or have made, by hash. */
  const texts = {};
  return {
    warm() {},
    close() {},
    async run(scope, job, stepCpuMs, loadText) {
      const order = JSON.stringify({ job, stepCpuMs });
      // `serve` caches texts for the whole process. If that decided whether a worker reads one from storage, a seed
      // would run differently after other seeds than alone, and the loss of a blob would go unnoticed.
      for (const hash of textsNamedIn(job, order)) texts[hash] ??= await loadText(hash);
      const reply = JSON.parse(job.kind === "read" ? readDefinition(order) : answer(order, texts, meter));
      if (reply.kind !== "done") throw new Error(reply.stack ?? `The sandbox answered ${JSON.stringify(reply)}`);
      if (job.kind === "slice") onSlice(scope, job.situation.instance.id, reply.cpuMs);
      Object.assign(texts, reply.report.texts);
      return reply;
    },
  };
}
