// `npm run simulate -- FIRST COUNT [OPTIONS]`. It prints each seed that fails, and the same seed with the same options
// fails the same way. docs/promises.md has the options.
import { fork } from "node:child_process";
import { once } from "node:events";
import { parseArgs } from "node:util";
import { Tally } from "./tally.js";

const PROGRESS_EVERY_MS = 30_000;
/** Far longer than the largest seed takes on a busy machine. */
const SEED_TIMEOUT_MS = 600_000;
/** A process is replaced once it has grown this large, so that no cache or leak can end a long run. */
const MAX_JOB_BYTES = 1.2e9;
/** A seed's objects die young, and code that only a rare scenario runs should stay compiled. */
const V8_FLAGS = ["--max-semi-space-size=64", "--single-threaded-gc", "--no-flush-bytecode"];

function refuse(message) {
  console.error(message);
  process.exit(2);
}

function readArguments() {
  const [text, flag] = [{ type: "string" }, { type: "boolean" }];
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { only: text, size: text, large: flag, sabotage: text, bail: flag, jobs: text, minutes: text },
  });
  const { only, large, size = large && "large", sabotage, bail } = values;
  const minutes = Number(values.minutes ?? Number.POSITIVE_INFINITY);
  const [first = 1, count = values.minutes ? Number.MAX_SAFE_INTEGER : 100] = positionals.map(Number);
  const jobs = Number(values.jobs ?? 1);
  if (![first, count, jobs].every((each) => Number.isInteger(each) && each > 0) || !(minutes > 0))
    throw new Error("FIRST, COUNT and --jobs are whole numbers from 1, and --minutes is a number above 0.");
  return { first, count, jobs, minutes, bail, options: { only, size, sabotage } };
}

/** Gives the process's next message, or undefined if it ends first. */
async function answerOf(job) {
  const answered = new AbortController();
  const timer = setTimeout(() => job.kill("SIGKILL"), SEED_TIMEOUT_MS);
  const [answer] = await Promise.race([once(job, "message", answered), once(job, "exit", answered).then(() => [])]);
  answered.abort();
  clearTimeout(timer);
  return answer;
}

async function startJob(options) {
  const execArgv = [...V8_FLAGS, ...process.execArgv];
  const job = fork(new URL("job.js", import.meta.url), [JSON.stringify(options)], { execArgv });
  if ((await answerOf(job)) === undefined) refuse("The simulation could not start.");
  return job;
}

const { first, count, jobs, minutes, bail, options } = await Promise.resolve()
  .then(readArguments)
  .catch(({ message }) => refuse(message));
const tally = new Tally();
const seconds = () => performance.now() / 1000;
let [begun, isStopped] = [0, false];
const goesOn = () => begun < count && !isStopped && seconds() < 60 * minutes;

/** Seeds are handed out in order, and each one that is begun is finished, so a run that is stopped has no gaps. */
async function keepBusy() {
  let job;
  while (goesOn()) {
    const seed = first + begun++;
    job ??= await startJob(options);
    job.send(seed);
    let result = await answerOf(job);
    if (result === undefined) [result, job] = [{ seed, failure: "Its process crashed or hung." }];
    tally.add(result);
    if (result.bytes > MAX_JOB_BYTES) {
      job.disconnect();
      job = undefined;
    }
    if (result.failure === undefined) continue;
    console.log(`Seed ${seed} (${[result.size, ...(result.features ?? [])].join(" ")}): ${result.failure}`);
    isStopped ||= bail;
  }
  job?.disconnect();
}

for (const signal of ["SIGINT", "SIGTERM"])
  process.on(signal, () => {
    isStopped = true;
  });
setInterval(() => console.error(`So far: ${tally.headline(seconds())}. ${tally.cost}`), PROGRESS_EVERY_MS).unref();
await Promise.all(Array.from({ length: jobs }, keepBusy));

console.log(`${tally.headline(seconds())}\nSeeds: ${first} to ${first + tally.seeds - 1}\n${tally.coverage}`);
if (tally.failedSeeds.length > 0) console.log(`Failed: ${tally.failedSeeds.join(" ")}`);
process.exitCode = tally.failedSeeds.length > 0 ? 1 : 0;
