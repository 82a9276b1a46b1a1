import { setImmediate as nextTurn } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { toJson } from "../base/json.ts";
import { MIB } from "../language/sizes.ts";
import { FairSlots, type Release, type Shares, tenantOf } from "../quota/fair-slots.ts";
import { Sightings } from "../quota/sightings.ts";
import { partsOf } from "./pieces.ts";
import { Processes } from "./processes.ts";
import type { Job, Order, Reply, ReportOf, Texts } from "./protocol.ts";
import type { Death, Sandbox } from "./sandbox.ts";

/** A tenant may use fewer sandboxes than there are, so that its runaway steps always leave one for other tenants. */
const SANDBOXES = 3;
const SANDBOXES_PER_TENANT = 2;
/** A sandbox that reads huge values doubles in size. So for this long after one, fewer are kept if they are enough. */
const BESIDE_HUGE = { sandboxes: 2, forMs: 10_000 };
const MAX_TRIES = 5;
const MAX_BATCH = 64;
/**
 * While a job is slow, its scope's other jobs try for a second sandbox this often. Slow is by the CPU that the job has
 * used. On a busy machine every job takes long, and starting more sandboxes would only make it busier.
 */
const SPREAD_EVERY_MS = 150;
/** Reading a large value is slow in itself, and more sandboxes would only take more memory. Such a job gets this long. */
const LARGE_JOB_MS = 1000;
/** A scope counts as slow for this long after a slow job, and a tenant as present for this long after any job. */
const SLOW_FOR_MS = 10_000;
const PRESENT_FOR_MS = 2000;
/** The bytes of large values that are on their way through a sandbox. Each takes about fifteen times its size meanwhile. */
const LARGE_TEXTS: Shares = { total: 3 * MIB, kept: MIB, stuckMs: 2000 };

export type Outcome<Report> = { kind: "done"; report: Report; cpuMs: number } | Exclude<Death, { kind: "lost" }>;

/** Thrown while the process shuts down. Nothing is lost: another worker goes on from the last commit. */
export class Stopping extends Error {}

interface Waiting {
  order: Order;
  /** Undefined if the pool has closed. */
  settle(reply: Reply<unknown> | Death | undefined): void;
}

/** The size of those of a job's large values that have these hashes. */
function bytesNamed(job: Job, hashes: readonly string[]): number {
  if (job.kind !== "slice") return 0;
  const { state, inputs } = job;
  const values = [...("machine" in state ? state.machine.values : [state.input]), ...inputs].flatMap(partsOf);
  return values.reduce((sum, each) => sum + ("hash" in each && hashes.includes(each.hash) ? each.bytes : 0), 0);
}

interface Line {
  waiting: Waiting[];
  drains: number;
}

/**
 * Runs jobs in sandboxes. A scope's waiting jobs are sent as one batch, since a message costs more than most slices.
 */
export class SandboxPool {
  readonly #processes: Processes;
  readonly #slots: FairSlots;
  /** Beside other tenants, the scopes with slow jobs need one of these too, and so cannot take every sandbox together. */
  readonly #slowSlots: FairSlots;
  readonly #slowScopes = new LRUCache<string, true>({ max: 1000, ttl: SLOW_FOR_MS });
  /** The sandboxes that are running a slow job now, each with its tenant. */
  readonly #slowJobs = new Map<Sandbox, string>();
  /** One huge value can fill a whole pool, and hold it through a slow job. So those have a pool of their own. */
  readonly #texts = { large: new FairSlots(LARGE_TEXTS), huge: new FairSlots(LARGE_TEXTS) };
  readonly #seen = new Sightings();
  readonly #lines = new Map<string, Line>();
  /** The sandboxes that are reading huge values now. */
  readonly #hugeJobs = new Set<Sandbox>();
  #hugeAtMs = Number.NEGATIVE_INFINITY;
  #isClosed = false;

  constructor(size = SANDBOXES) {
    this.#processes = new Processes(() => (this.#savesMemory() ? Math.min(size, BESIDE_HUGE.sandboxes) : size));
    this.#slots = new FairSlots({ total: size, perTenant: SANDBOXES_PER_TENANT, kept: 1 });
    this.#slowSlots = new FairSlots({ total: Math.max(size - 1, 1), perTenant: 1 });
  }

  warm(): void {
    this.#processes.warm();
  }

  async run<J extends Job>(
    scope: string,
    job: J,
    stepCpuMs: number,
    loadText: (hash: string) => Promise<string> = (hash) => Promise.reject(new Error(`No text has the hash ${hash}`)),
  ): Promise<Outcome<ReportOf<J>>> {
    const texts: Texts = {};
    let release: Release | undefined;
    try {
      for (let tries = 1; ; tries++) {
        const reply = (await this.#ask(scope, { job, stepCpuMs, texts })) as Reply<ReportOf<J>> | Death | undefined;
        if (reply === undefined) throw new Stopping("The service is stopping.");
        if (reply.kind === "bug") throw new Error(`The sandbox failed: ${reply.stack}`);
        if (reply.kind !== "missing" && reply.kind !== "lost") return reply;
        if (tries >= MAX_TRIES && !this.#isClosed) throw new Error(`The sandbox failed: ${toJson(reply)}`);
        if (reply.kind === "lost") continue;
        const bytes = bytesNamed(job, reply.hashes);
        if (bytes > 0) release ??= await this.#texts[bytes > MIB ? "huge" : "large"].acquire(scope, undefined, bytes);
        await Promise.all(reply.hashes.map(async (hash) => Object.assign(texts, { [hash]: await loadText(hash) })));
      }
    } finally {
      release?.();
    }
  }

  close(): void {
    this.#isClosed = true;
    this.#processes.close();
  }

  #ask(scope: string, order: Order): Promise<unknown> {
    this.#seen.note(tenantOf(scope));
    return new Promise((settle) => {
      const line = this.#lines.get(scope) ?? { waiting: [], drains: 0 };
      this.#lines.set(scope, line);
      line.waiting.push({ order, settle });
      if (line.drains === 0) void this.#drain(scope, line);
    });
  }

  async #drain(scope: string, line: Line): Promise<void> {
    line.drains++;
    // Lets the jobs that this turn of the event loop is about to make join the batch.
    await nextTurn();
    while (line.waiting.length > 0) {
      const isAside = this.#slowScopes.has(scope) && this.#isCrowded(tenantOf(scope));
      const releaseSlow = isAside ? await this.#slowSlots.acquire(scope) : undefined;
      const release = await this.#slots.acquire(scope);
      if (line.waiting.length > 0) await this.#serve(scope, line, isAside);
      release();
      releaseSlow?.();
    }
    if (--line.drains === 0) this.#lines.delete(scope);
  }

  /** Not if slow or huge jobs could hold all the sandboxes that are left. */
  #savesMemory(): boolean {
    const areEnough = this.#slowScopes.size === 0 && this.#hugeJobs.size < BESIDE_HUGE.sandboxes;
    return areEnough && performance.now() - this.#hugeAtMs < BESIDE_HUGE.forMs;
  }

  #isCrowded(tenant: string): boolean {
    return (
      this.#seen.msSinceOtherThan(tenant) < PRESENT_FOR_MS ||
      [...this.#slowJobs.values()].some((each) => each !== tenant)
    );
  }

  /** Runs the next batch. Jobs that get no reply go back in line. They are pure, so running one again does no harm. */
  async #serve(scope: string, line: Line, isAside: boolean): Promise<void> {
    const tenant = tenantOf(scope);
    // Texts can be large, so an order that carries some ends its batch.
    const count = line.waiting.findIndex(({ order }) => Object.keys(order.texts).length > 0) + 1 || MAX_BATCH;
    const batch = line.waiting.splice(0, Math.min(count, MAX_BATCH));
    const orders = batch.map(({ order }) => order);
    const isHuge = orders.some(({ texts }) => Object.values(texts).some(({ length }) => length > MIB));
    if (isHuge) this.#hugeAtMs = performance.now();
    for (const [other, owner] of this.#slowJobs) if (owner !== tenant) this.#processes.lower(other);
    this.#slowScopes.purgeStale();
    if (this.#slowScopes.size === 0) this.#processes.stopLowered();
    const sandbox = isAside ? this.#processes.takeLowered() : await this.#processes.take();
    if (sandbox === undefined) return void batch.map(({ settle }) => settle(undefined));

    if (isHuge) this.#hugeJobs.add(sandbox);
    let spreading: NodeJS.Timeout | undefined;
    const spread = () => {
      this.#slowScopes.set(scope, true);
      this.#slowJobs.set(sandbox, tenant);
      this.warm();
      if (line.waiting.length > 0 && line.drains < SANDBOXES_PER_TENANT) void this.#drain(scope, line);
      spreading = setTimeout(spread, SPREAD_EVERY_MS);
    };
    const replies = await sandbox.ask(orders, () => {
      spreading ??= setTimeout(spread, isHuge ? LARGE_JOB_MS : 0);
    });
    clearTimeout(spreading);
    this.#slowJobs.delete(sandbox);
    this.#hugeJobs.delete(sandbox);
    this.#processes.giveBack(sandbox);
    for (const [place, reply] of replies) batch[place]?.settle(reply);
    line.waiting.unshift(...batch.filter((_waiting, place) => !replies.has(place)));
  }
}
