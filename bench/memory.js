// The peak memory of the host with its sandboxes. Each workload has a fresh host.
import { setTimeout as sleep } from "node:timers/promises";
import { download, put } from "../test/support/files.js";
import { residentMbEach } from "./processes.js";
import { withWeir } from "./weir.js";

const SAMPLE_MS = 50;
const RESPONSES = 50;
const RECORDS = 33_000;

const times = (count, work) => Promise.all(Array.from({ length: count }, (_, index) => work(index)));
const getLarge = (target) => ({ call: "http", with: { method: "get", endpoint: `${target}/large` } });

function check(found, expected) {
  if (found !== expected) throw new Error(`Expected ${expected}, and found ${found}`);
}

/** Each instance keeps its whole response over a wait, so that it is stored and read again. */
const responsesOf = (tenants) => async (weir, target) => {
  const work = [{ get: getLarge(target) }, { pause: { wait: "PT0.1S" } }, { count: { set: "${ .items | length }" } }];
  const scopes = await times(tenants, (index) => weir.scope(`tenant${index}`, { work }));
  await times(RESPONSES, async (index) => check((await scopes[index % tenants].run("work")).output, RECORDS));
};

const WORKLOADS = {
  "one small run": async (weir) => (await weir.scope("bench", { work: [{ one: { set: { n: 1 } } }] })).run("work"),
  "fifty 4 MiB responses": responsesOf(1),
  "fifty 4 MiB responses, of 25 tenants": responsesOf(25),
  async "fifty 4 MiB responses, in one instance"(weir, target) {
    const each = { ...getLarge(target), output: { as: ".items | length" } };
    const work = [{ all: { for: { in: `[range(${RESPONSES})]` }, do: [{ each }], metadata: { parallel: RESPONSES } } }];
    const { output } = await (await weir.scope("bench", { work })).run("work");
    check(String(output), String(Array(RESPONSES).fill(RECORDS)));
  },
  async "ten copies of a 50 MiB file"(weir, target) {
    const scope = await weir.scope("bench", { copy: [{ get: download(`${target}/file/50`) }, { send: put(target) }] });
    await times(10, () => scope.run("copy"));
  },
  async "runaway jq of three tenants"(weir) {
    const spin = [{ spin: { set: "${ last(range(1e12)) }" } }];
    const scopes = await times(3, (index) => weir.scope(`tenant${index}`, { spin }));
    await times(6, async (index) => check((await scopes[index % 3].start("spin")).suspension?.reason, "step-cpu"));
  },
};

async function peaksOf(weir, work) {
  const peaks = { peakMb: 0, hostMb: 0, sandboxesMb: 0 };
  const sample = () => {
    const [hostMb, ...sandboxes] = residentMbEach(weir.pid);
    const sandboxesMb = sandboxes.reduce((sum, mb) => sum + mb, 0);
    for (const [name, mb] of Object.entries({ peakMb: hostMb + sandboxesMb, hostMb, sandboxesMb }))
      peaks[name] = Math.max(peaks[name], Math.round(mb));
  };
  const sampling = setInterval(sample, SAMPLE_MS);
  const sinceMs = Date.now();
  await work().finally(() => clearInterval(sampling));
  const seconds = Math.round((Date.now() - sinceMs) / 100) / 10;
  await sleep(SAMPLE_MS).then(sample);
  return { ...peaks, seconds };
}

export async function memory(_count, target) {
  const results = {};
  for (const [name, work] of Object.entries(WORKLOADS).filter(([each]) => each.match(process.env.BENCH_ONLY ?? "")))
    await withWeir(async (weir) => {
      results[name] = await peaksOf(weir, () => work(weir, target));
    });
  return results;
}
