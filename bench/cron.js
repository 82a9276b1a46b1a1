// Many scopes whose schedules all tick at the same moment. Each instance makes one call.
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { drive, percentile } from "./load.js";
import { withWeir } from "./weir.js";

const SCOPES = Number(process.env.BENCH_SCOPES ?? 2000);
const HOUR_MS = 3_600_000;
/** The sweep before the tick has this long. On Azure it has a minute. */
const LEAD_MS = 15_000;
const PATIENCE_MS = 240_000;

/** Notes when each scope's calls arrive, so that waiting for them costs the host nothing. */
async function startTarget() {
  const arrivals = new Map();
  const server = createServer(({ url }, response) => {
    arrivals.set(url, [...(arrivals.get(url) ?? []), performance.now()]);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { arrivals, url: `http://127.0.0.1:${server.address().port}`, close: () => server.close() };
}

async function measure(weir, target) {
  const clockMs = async (spanMs) =>
    Date.parse((await weir.call("POST", "/dev/clock", { advance: `PT${(spanMs / 1000).toFixed(3)}S` })).now);
  // All of it happens within one day, so that no scope's usage is closed meanwhile.
  await clockMs(25 * HOUR_MS - (Date.now() % (24 * HOUR_MS)));
  const endpoint = `\${ "${target.url}/\\($runtime.metadata.scope)" }`;
  const tick = `schedule: {cron: '0 9 * * *'}\ndo: [{tell: {call: http, with: {method: post, endpoint: '${endpoint}'}}}]`;
  const scopes = [];
  await drive(100, SCOPES, async (index) => scopes.push(await weir.scope(`t${index}`, { tick }, {})));

  const untilTickMs = 9 * HOUR_MS - ((await clockMs(1)) % (24 * HOUR_MS));
  const tickAtMs = performance.now() + LEAD_MS;
  const cost = await weir.counting(SCOPES, async () => {
    // Moving the clock runs a sweep.
    await clockMs(untilTickMs - LEAD_MS);
    while (target.arrivals.size < SCOPES && performance.now() < tickAtMs + PATIENCE_MS) await sleep(100);
    await sleep(2000);
    await clockMs(60_000);
  });

  await drive(16, SCOPES, async (index) => {
    const { items } = await scopes[index].call("GET", "/instances");
    if (items.length !== 1) throw new Error(`A scope has ${items.length} instances`);
    await scopes[index].finish(items[0]);
  });
  const arrivals = [...target.arrivals.values()].flat();
  if (target.arrivals.size !== SCOPES || arrivals.length !== SCOPES)
    throw new Error(`${target.arrivals.size} of ${SCOPES} scopes made ${arrivals.length} calls`);
  const secondsUntil = (share) => Math.round((percentile(arrivals, share) - tickAtMs) / 100) / 10;
  return {
    scopes: SCOPES,
    "for each scope, from the sweep before the tick to the one after": cost,
    "seconds until half and all had called": [secondsUntil(0.5), secondsUntil(1)],
    "problems logged": weir.problemCount(),
  };
}

export async function cron() {
  const target = await startTarget();
  return withWeir((weir) => measure(weir, target), { WEIR_TEST_CLOCK: "1" }).finally(target.close);
}
