// Several workers of the production service on the same storage, with faults between them and it.
import { Accounts } from "./accounts.js";
import { ask, Outage, startService } from "./product.js";
import { inProcessSandboxes } from "./sandboxes.js";
import { below, nowMs, pick, random, scheduleOn, scheduleOutside, sleep } from "./virtual-time.js";

export const MAX_STALL_MS = 300_000;
/** Often longer than a lease and the wait for the next sweep, so that another worker takes over. */
const AIMED_STALL_MS = 90_000;
/** What can go wrong. A seed has some or all of these. */
export const FAULT_KINDS = ["crash", "stop", "stall", "throttling", "queue"];
/** Of the stops of a worker, a quarter are gentle. */
const SHARES = { crash: 0.75, stop: 0.25, stall: 1, throttling: 1 };
const NO_ANSWER = { status: 503 };

const never = () => new Promise(() => undefined);

export class Cluster {
  storageCalls = 0;
  /** How often each kind of fault has struck. */
  struck = {};
  /** As Azure counts it: a message is in the queue until its invocation has ended. */
  queueLength = 0;
  peakQueueLength = 0;
  /** Whether a worker may have lost its work or its lease, after which a call or a mail may be repeated. */
  hasFaulted;
  /** Whether a worker has stood still for longer than any storage call can take. */
  hasStalled = false;
  #store;
  #accounts;
  #queueLengths = {};
  #outside;
  #options;
  #workers;
  #faults = { kinds: [], chance: 0, untilMs: 0 };
  #aims = [];

  /**
   * `outside` has the `sender`, the `mailer`, `onSlice` and `onWrite`. Of the options, `settings()` gives each new worker
   * its environment, `unloadChance` applies at each step of a slice, and `threadLoad` is how busy a worker thinks it is.
   * `charge(account, call, args, result)` can hold back the answer of a storage call.
   */
  constructor(store, outside, options) {
    this.#store = store;
    this.#accounts = new Accounts(store, options.accountCount ?? 1, outside.onWrite);
    this.#outside = outside;
    this.#options = { unloadChance: 0, maxClockSkewMs: 0, maxLeaseSkewMs: 0, threadLoad: 0, ...options };
    this.hasFaulted = this.#options.maxLeaseSkewMs > 0;
    this.#workers = Array.from({ length: options.workerCount }, () => this.#startWorker());
  }

  get accountNames() {
    return this.#accounts.names;
  }

  get maxClockSkewMs() {
    return this.#options.maxClockSkewMs;
  }

  /** `chance` is that of each kind of fault but the queue's, before and after each storage call. */
  injectFaults({ kinds, chance, forMs }) {
    this.#faults = { kinds, chance, untilMs: nowMs() + forMs };
    const outages = chance > 0 ? this.#accounts.planOutages(forMs) : 0;
    if (outages > 0) [this.hasFaulted, this.struck.outage] = [true, outages];
  }

  /**
   * For a window too narrow for chance to find. While workers can fault, one that has just written a row with this
   * prefix in this scope will, by this chance, "crash" or "stall".
   */
  aimAt(scope, prefix, how, chance = 0.2) {
    this.#aims.push({ partition: scope.id, prefix, how, chance });
  }

  get hasUnreliableQueue() {
    return this.#faults.kinds.includes("queue");
  }

  /** From then on no fault strikes, and every stalled worker is back. */
  get calmFromMs() {
    const { untilMs, kinds } = this.#faults;
    return untilMs + (kinds.includes("stall") ? MAX_STALL_MS : AIMED_STALL_MS);
  }

  /** Makes one request, by default of a random worker. One that dies meanwhile gives 503, as a load balancer would. */
  ask(request, place = below(this.#workers.length)) {
    const worker = this.#workers[place % this.#workers.length];
    return new Promise((resolve) => {
      const answer = (reply) => worker.callers.delete(answer) && scheduleOutside(() => resolve(reply));
      worker.callers.add(answer);
      scheduleOn(worker, async () => answer(await ask(worker.service(), request)));
    });
  }

  sweep() {
    const worker = pick(this.#workers);
    scheduleOn(worker, () =>
      worker
        .service()
        .sweep()
        .catch((error) => error instanceof Outage || Promise.reject(error)),
    );
  }

  #startWorker() {
    const { settings, unloadChance, maxClockSkewMs, maxLeaseSkewMs, threadLoad } = this.#options;
    // Leases go by `Date.now()`, and all else by that plus the stored offset of the test clock. Weir needs the latter
    // to agree within a second, so a worker whose leases are far off is given an offset that makes up for it.
    const offsetMs = below(maxLeaseSkewMs);
    const machine = { clockErrorMs: below(maxClockSkewMs) - offsetMs, threadLoad, callers: new Set() };
    const start = () => {
      const body = Buffer.from(JSON.stringify({ offsetMs, advancedAtRealMs: 0, advances: [] }));
      const connect = (name) => [name, this.#connect(machine, name, { key: "clock", format: 1, body })];
      const [[, store], ...further] = this.#accounts.names.map(connect);
      const { sender, mailer, onSlice } = this.#outside;
      const sandboxes = inProcessSandboxes({ shouldUnload: () => random() < unloadChance, onSlice });
      return startService(settings?.(), store, { sender, mailer, sandboxes, accounts: new Map(further) });
    };
    let service;
    // As on Azure, a worker starts when its first work arrives.
    machine.service = () => (service ??= start());
    return machine;
  }

  /** One worker's store for one account. */
  #connect(worker, account, clockRow) {
    const { partitions: _partitions, blobs: _blobs, ...calls } = this.#store;
    calls.send = async (message, delaySeconds) => this.#enqueue(account, message, delaySeconds);
    calls.queueLengths = async () => ({ work: this.#queueLengths[account] ?? 0, poison: 0 });
    const store = {};
    for (const [name, call] of Object.entries(calls)) {
      store[name] = async (...args) => {
        if (name === "get" && args[1] === "clock") return clockRow;
        this.storageCalls++;
        await sleep(below(9));
        if (this.#isFaulty) await this.#hazard(worker);
        const result = await this.#accounts.call(account, name, args, call);
        await this.#options.charge?.(account, name, args, result);
        if (this.#isFaulty && name === "transact") await this.#aimedHazard(worker, ...args);
        if (this.#isFaulty) await this.#hazard(worker);
        return result;
      };
    }
    return store;
  }

  get #isFaulty() {
    return nowMs() < this.#faults.untilMs;
  }

  #count(kind) {
    this.struck[kind] = (this.struck[kind] ?? 0) + 1;
  }

  #strikes(kind) {
    if (!this.#faults.kinds.includes(kind) || random() >= this.#faults.chance * SHARES[kind]) return false;
    this.hasFaulted = true;
    this.#count(kind);
    return true;
  }

  async #hazard(worker) {
    for (const how of ["crash", "stop"]) if (this.#strikes(how)) this.#replace(worker, how);
    if (worker.isDown) await never();
    if (this.#strikes("stall")) {
      this.hasStalled = true;
      await sleep(below(pick([40_000, 40_000, MAX_STALL_MS])));
    }
    if (this.#strikes("throttling")) worker.throttledUntilMs = nowMs() + pick([1, 1, 3000]);
    if (nowMs() < worker.throttledUntilMs) throw new Outage("Throttled");
  }

  async #aimedHazard(worker, partition, writes) {
    const { how, chance } =
      this.#aims.find(
        (aim) => aim.partition === partition && writes.some(({ row }) => row?.key.startsWith(aim.prefix)),
      ) ?? {};
    if (how === undefined || this.#faults.chance === 0 || random() >= chance) return;
    this.hasFaulted = true;
    this.#count(how);
    this.hasStalled ||= how === "stall";
    if (how === "stall") await sleep(below(AIMED_STALL_MS));
    else this.#replace(worker, "crash");
  }

  #replace(worker, how) {
    const end = () => {
      worker.isDown = true;
      for (const answer of worker.callers) answer(NO_ANSWER);
    };
    const place = this.#workers.indexOf(worker);
    if (place >= 0) this.#workers[place] = this.#startWorker();
    if (how === "crash") end();
    else if (place >= 0) void worker.service().close().then(end);
  }

  /** Under faults a message may be lost, repeated or late. It waits out an outage of its account. */
  #enqueue(account, message, delaySeconds) {
    const count = (change) => {
      this.#queueLengths[account] = (this.#queueLengths[account] ?? 0) + change;
      this.queueLength += change;
      this.peakQueueLength = Math.max(this.peakQueueLength, this.queueLength);
    };
    const deliver = () => {
      const downForMs = this.#accounts.downForMs(account);
      if (downForMs > 0) return scheduleOutside(deliver, downForMs);
      const worker = pick(this.#workers);
      scheduleOn(worker, () =>
        worker
          .service()
          .work(JSON.parse(message))
          .finally(() => count(-1)),
      );
    };
    const isUnreliable = this.#isFaulty && this.hasUnreliableQueue;
    const copies = isUnreliable ? pick([0, 1, 1, 1, 2]) : 1;
    if (copies !== 1) this.#count(copies === 0 ? "lost message" : "repeated message");
    for (let copy = 0; copy < copies; copy++) {
      count(1);
      scheduleOutside(deliver, delaySeconds * 1000 + below(isUnreliable ? pick([20, 3000]) : 20));
    }
  }
}
