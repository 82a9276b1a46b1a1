// `node test/simulation/cron-tick.js`. Many scopes on one cron tick: what each costs in storage calls, and what happens
// when storage cannot keep up. Time is virtual, so the figures depend on neither the machine nor its load.
import assert from "node:assert/strict";
import { definition } from "../support/definition.js";
import { memoryStore } from "../support/memory-store.js";
import { ask, Busy, startService } from "./product.js";
import { inProcessSandboxes } from "./sandboxes.js";
import { below, MINUTE_MS, nowMs, random, simulate, sleep } from "./virtual-time.js";

const PERIOD_MS = 20 * MINUTE_MS;
const CRON = "5,25,45 * * * *";
const FIRST_TICK_MS = Date.UTC(2030, 0, 1, 0, 5);
const TASKS = {
  "ends at once": "{note: {set: {done: true}}}",
  "makes a call": "{tell: {call: http, with: {method: post, endpoint: 'https://api.test/'}}}",
};
/** A message is put, fetched and deleted. */
const CALLS_PER_MESSAGE = 3;

/** One worker that sweeps each minute. Every storage call first goes through `site.serve`, which may refuse it. */
function startSite() {
  const site = { calls: 0, completed: [], problems: [], sweeps: 0, serve: () => sleep(below(9)) };
  const store = memoryStore({
    onTransaction(scope, changes) {
      const isEnd = ({ key, before }) => !before && /^listed\|.*\|completed\|/.test(key);
      site.completed.push(...changes.filter(isEnd).map(() => ({ scope, atMs: nowMs() })));
    },
  });
  store.send = async (text, seconds) => void setTimeout(() => service.work(JSON.parse(text)), seconds * 1000);
  store.queueLengths = async () => ({ work: 0, poison: 0 });
  const metered =
    (name) =>
    async (...given) => {
      site.calls += name === "send" ? CALLS_PER_MESSAGE : 1;
      await site.serve(name);
      return store[name](...given);
    };
  const calls = Object.keys(store).flatMap((name) =>
    typeof store[name] === "function" ? [[name, metered(name)]] : [],
  );
  const sender = { send: async () => ({ kind: "response", status: 200, headers: {}, body: "" }), close() {} };
  const sandboxes = inProcessSandboxes({ shouldUnload: () => false, onSlice() {} });
  const service = startService({}, Object.fromEntries(calls), { sender, sandboxes });
  console.error = (line) => site.problems.push(JSON.parse(line).event);

  async function must(method, path, body) {
    const { status } = await ask(service, { method, path: `/scopes/${path}`, body });
    assert.ok(status < 300, `${method} ${path} got ${status}`);
  }

  site.addScopes = async (kind, count, task) => {
    const workflow = definition(`schedule: {cron: '${CRON}'}\ndo: [${task}]`);
    if (kind !== "top-level") await must("PUT", "p", { limits: { maxChildScopes: count } });
    for (let index = 0; index < count; index++) {
      const id = kind === "top-level" ? `t${index}` : `p.c${index}`;
      await must("PUT", id, kind === "inheriting" ? { inherit: true } : {});
      if (kind !== "inheriting") await must("POST", `${id}/workflows`, workflow);
    }
    if (kind === "inheriting") await must("POST", "p/workflows", workflow);
  };

  /** Like Azure's timer, it skips a minute in which the last sweep is still running. */
  site.sweepUntil = async (endMs) => {
    for (;;) {
      await sleep(MINUTE_MS - (nowMs() % MINUTE_MS));
      if (nowMs() >= endMs) return;
      await service.sweep().then(
        () => site.sweeps++,
        () => site.problems.push("the sweep threw"),
      );
    }
  };
  return site;
}

/** The calls of each scope in each of three periods. A period holds all sweeps from before its tick to its last mark. */
async function cost(kind, task) {
  const [site, count] = [startSite(), 48];
  await site.addScopes(kind, count, task);
  await site.sweepUntil(FIRST_TICK_MS - 3 * MINUTE_MS);
  const scopes = kind === "inheriting" ? count + 1 : count;
  const calls = [];
  for (let tick = 1; tick <= 3; tick++) {
    site.calls = 0;
    await site.sweepUntil(nowMs() + PERIOD_MS);
    assert.deepEqual([site.completed.length, site.problems], [tick * scopes, []]);
    calls.push(Math.round((10 * site.calls) / scopes) / 10);
  }
  return { calls };
}

/** Storage that serves so many calls at a time, and says that it is busy to any more. */
function narrow(width) {
  let inFlight = 0;
  return async () => {
    if (inFlight >= width) throw new Busy("Server busy");
    inFlight++;
    await sleep(20 + below(20));
    inFlight--;
  };
}

/** Storage that serves one call after another. */
function slow(callMs) {
  let freeAtMs = 0;
  return async () => {
    const waitMs = Math.max(freeAtMs - nowMs(), 0) + callMs;
    if (waitMs <= 10_000) freeAtMs = nowMs() + waitMs;
    await sleep(Math.min(waitMs, 10_000));
    if (waitMs > 10_000) throw new Busy("Timed out");
  };
}

const refusing = (isRefused) => async () => {
  await sleep(10);
  if (isRefused()) throw new Busy("Server busy");
};

const TROUBLES = {
  "serves 8 calls at a time": () => narrow(8),
  "serves 10 calls a second": () => slow(100),
  "refuses one call in ten": () => refusing(() => random() < 0.1),
  "refuses everything for 15 seconds": () => refusing(() => Math.abs(nowMs() - FIRST_TICK_MS - 7000) < 7500),
  "refuses everything for 3 minutes": () => refusing(() => Math.abs(nowMs() - FIRST_TICK_MS - 85_000) < 90_000),
};

async function strain(serve) {
  const [site, count] = [startSite(), 200];
  await site.addScopes("top-level", count, TASKS["makes a call"]);
  await site.sweepUntil(FIRST_TICK_MS - 3 * MINUTE_MS);
  Object.assign(site, { serve, calls: 0, sweeps: 0 });
  await site.sweepUntil(nowMs() + PERIOD_MS);
  return {
    scopes: count,
    scopesRun: new Set(site.completed.map(({ scope }) => scope)).size,
    runs: site.completed.length,
    seconds: Math.round((site.completed.at(-1).atMs - FIRST_TICK_MS) / 1000),
    calls: Math.round(site.calls / count),
    sweeps: site.sweeps,
    problems: [...new Set(site.problems)],
  };
}

for (const kind of ["top-level", "child", "inheriting"])
  for (const [workflow, task] of Object.entries(TASKS))
    console.log(JSON.stringify({ kind, workflow, ...(await simulate(1, () => cost(kind, task))) }));
for (const [storage, make] of Object.entries(TROUBLES))
  console.log(JSON.stringify({ storage, ...(await simulate(1, () => strain(make()))) }));
