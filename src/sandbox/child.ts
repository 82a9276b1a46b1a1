// The life of a sandbox process. It is given one batch of orders at a time, and ends when its host does.
import { limitGarbage } from "../base/garbage.ts";
import { fromJson, toJson } from "../base/json.ts";
import type { BuiltIn, Toolkit } from "../engine/built-in.ts";
import { MIB } from "../language/sizes.ts";
import { loadEvaluator } from "./evaluator.ts";
import { CpuMeter } from "./meter.ts";
import { LARGE_MESSAGE, type Order, type Replies } from "./protocol.ts";
import { read, serve } from "./serve.ts";

/** WebAssembly never gives memory back, so a sandbox that has grown past this is replaced. */
const MAX_RESTING_BYTES = 200 * MIB;
/** After this long, the orders that are left in a batch go back to the host, so that other scopes get a turn. */
const BATCH_MS = 20;

const WARM_UP = `{document: {dsl: 1.0.0, namespace: weir, name: warm-up, version: 1.0.0},
  input: {schema: {document: {type: object}}, from: "map(.)"},
  do: [{both: {fork: {branches: [{pause: {wait: PT1S}}, {get: {call: http, with: {method: get, endpoint: "https://example.com"}}}]}}}]}`;

/** Runs the interpreter and the validator once, so that no tenant pays for their first use. */
function warmUp(toolkit: Toolkit, meter: CpuMeter): void {
  const report = read({ kind: "read", source: WARM_UP }, toolkit);
  if (!report.ok) throw new Error(`The warm-up workflow is invalid: ${report.errors[0]?.message}`);
  const situation = { nowMs: 0, pausedMs: 0, scope: "", instance: { id: "", createdAtMs: 0 }, seed: "", variables: {} };
  const job = {
    definition: "",
    state: { input: { json: "{}" } },
    bookmarks: [],
    inputs: [],
    situation,
    budgetMs: 1000,
  };
  serve({ job: { kind: "slice", ...job }, stepCpuMs: 10_000, texts: { "": report.json } }, 0, toolkit, meter);
}

let weighedAtMs = 0;

function serveBatch(orders: Order[], toolkit: Toolkit, meter: CpuMeter): Replies {
  const startMs = performance.now();
  const replies: Replies["replies"] = [];
  for (const order of orders) {
    const reply = serve(order, replies.length, toolkit, meter);
    replies.push(reply);
    if (reply.kind !== "done" || performance.now() - startMs > BATCH_MS) break;
  }
  // Reading the process's memory use is slow, so it is done only after a long batch, or once a second.
  const isWeighed = performance.now() - startMs > BATCH_MS || startMs - weighedAtMs > 1000;
  if (isWeighed) weighedAtMs = startMs;
  return {
    replies,
    isWornOut: replies.at(-1)?.kind === "out-of-memory" || (isWeighed && process.memoryUsage.rss() > MAX_RESTING_BYTES),
  };
}

export async function serveHost(builtIns: readonly BuiltIn[]): Promise<void> {
  // These may reach the whole process group, but the host still needs its sandboxes while it winds down.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => undefined);
  process.on("disconnect", () => process.exit());

  const meter = new CpuMeter();
  const [evaluator] = await Promise.all([loadEvaluator(), meter.startWatchdog()]);
  const toolkit = { evaluator, builtIns };
  warmUp(toolkit, meter);
  process.on("message", (orders: string) => {
    const replies = toJson(serveBatch(fromJson(orders), toolkit, meter));
    const isLarge = orders.length + replies.length > LARGE_MESSAGE;
    process.send?.(replies, () => {
      if (isLarge) setImmediate(limitGarbage);
    });
  });
  process.send?.(toJson("ready"));
}
