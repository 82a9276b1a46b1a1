// Everything in one run: the store, the workers, the scopes, and the events that invariants listen to.
//
//   transaction {scope, changes}                    rows of a scope have changed: [{key, before, after}]
//   rows        {scope, changes}                    the same, and also while the scope is being deleted
//   commit      {scope, instance, before, entries}  an instance has changed: its last snapshot, and new history entries
//   slice       {scope, id, cpuMs}                  a sandbox has run a slice, which may yet be thrown away
//   request     {scope, request, earlier}           a workflow's call has arrived, after those to the same address
//   webhook     {scope, id, content}
//   letter      {scope, id, address, subject}
//   write       {account, owner, home}              a scope's rows, blobs, marks or messages are changed in an account
//   log         {scope, event, line}                a worker has logged a problem
//   end         {scope}                             every scenario is over, and the scope is idle
import { memoryStore } from "../support/memory-store.js";
import { Cluster } from "./cluster.js";
import { internet } from "./internet.js";
import { Scope } from "./scope.js";
import { below, DAY_MS, MINUTE_MS, nextTimerMs, nowMs, pick, random, scheduleOutside, sleep } from "./virtual-time.js";

/** Several times what the largest scenario needs, so that workers which never come to rest fail the run. */
const MAX_STORAGE_CALLS = 500_000;
/** Sweeps further than this from any commit or due time would find nothing, and are left out to save real time. */
const SWEEP_NEAR_MS = 4 * MINUTE_MS;

export class World {
  scopes = new Map();
  transactions = 0;
  /** By origin, the servers that scenarios have brought. */
  servers = new Map();
  store = memoryStore({
    onTransaction: (partition, changes) => this.#checking(() => this.#follow(partition, changes)),
  });
  #listeners = new Map();
  #waiters = new Set();
  #lastCommitAtMs = 0;
  #fail;

  /** The options are the cluster's. */
  constructor(options) {
    const onSlice = (scope, id, cpuMs) => this.emit("slice", { scope: this.scopes.get(scope), id, cpuMs });
    const onWrite = (write) => this.emit("write", write);
    this.cluster = new Cluster(this.store, { ...internet(this), onSlice, onWrite }, options);
  }

  /** A listener that throws fails the run. */
  on(name, listener) {
    this.#listeners.set(name, [...(this.#listeners.get(name) ?? []), listener]);
  }

  emit(name, event) {
    for (const listener of this.#listeners.get(name) ?? []) this.#checking(() => listener(event));
  }

  /** Without a `parent`, it is a new tenant or a child of some other scenario's scope, by chance. Null makes a tenant. */
  async createScope(limits, { parent = this.#someParent() } = {}) {
    const scope = new Scope(this, `${parent ? `${parent.id}.` : ""}s${this.scopes.size}`);
    this.scopes.set(scope.id, scope);
    // A child would inherit its parent's limits, so those that any scenario lowers are always given.
    const roomy = { scopeRequestsPerDay: 5000, emailsPerDay: 1000, retention: "P9Y", maxActive: pick([1, 15, 15]) };
    // Weir would put a lone tenant in the first account, which has no outages.
    const account = this.scopes.size === 1 ? this.cluster.accountNames[1] : undefined;
    // Scenarios set up side by side, so the parent may still be on its way.
    scope.created = Promise.resolve(parent?.created).then(async () => {
      scope.limits = (
        await scope.must("PUT", "", { account, limits: { ...roomy, autoResume: true, ...limits } })
      ).limits;
    });
    scope.isShared = parent === null ? false : (parent?.isShared ?? true);
    await scope.created;
    return scope;
  }

  #someParent() {
    const shared = [...this.scopes.values()].filter(({ id, isShared }) => isShared && id.split(".").length < 3);
    return random() < 0.4 ? pick(shared) : undefined;
  }

  /** The condition is looked at again after each transaction of the scope, and each minute. */
  until(scope, what, condition, withinMs) {
    if (condition()) return Promise.resolve();
    return new Promise((resolve) => this.#waiters.add({ scope, what, condition, withinMs, sinceMs: nowMs(), resolve }));
  }

  /** Runs the script with the sweep going, and then lets every scope come to rest. It throws the first violation. */
  async run(script) {
    const failure = new Promise((_resolve, reject) => {
      this.#fail = reject;
    });
    // These stay in place afterwards, since a worker may be in the middle of something as a run fails.
    console.error = (line) => this.#checking(() => this.#hearLog(line));
    process.removeAllListeners("unhandledRejection").on("unhandledRejection", this.#fail);
    const play = async () => {
      await script();
      await Promise.all([...this.scopes.values()].map((scope) => scope.untilIdle()));
      for (const scope of this.scopes.values()) if (!scope.isDoomed) this.emit("end", { scope });
    };
    await Promise.race([failure, play(), this.#everyMinute()]);
  }

  #hearLog(line) {
    const { event, scope } = JSON.parse(line);
    this.emit("log", { scope: this.scopes.get(scope), event, line });
  }

  /** Checks run inside a worker's call, where the product would catch what they throw. */
  #checking(check) {
    try {
      check();
    } catch (error) {
      this.#fail(error);
    }
  }

  #follow(partition, changes) {
    const scope = this.scopes.get(partition);
    if (scope === undefined) return;
    this.transactions++;
    this.#lastCommitAtMs = nowMs();
    if (this.cluster.storageCalls > MAX_STORAGE_CALLS) throw new Error(`The workers never come to rest in ${scope.id}`);
    this.emit("rows", { scope, changes });
    if (!scope.isDoomed) {
      for (const commit of scope.follow(changes)) this.emit("commit", { scope, ...commit });
      this.emit("transaction", { scope, changes });
    }
    for (const waiter of this.#waiters) if (waiter.scope === scope) this.#wakeIfMet(waiter);
  }

  #wakeIfMet(waiter) {
    if (!waiter.condition()) return false;
    this.#waiters.delete(waiter);
    scheduleOutside(waiter.resolve);
    return true;
  }

  async #everyMinute() {
    const deadlineOf = ({ sinceMs, withinMs }) => Math.max(sinceMs, this.cluster.calmFromMs) + withinMs;
    // A brief seed does most of its work in its first seconds, which a sweep must be able to fall into.
    for (let pauseMs = below(MINUTE_MS); ; ) {
      await sleep(pauseMs);
      for (const waiter of this.#waiters) {
        if (!this.#wakeIfMet(waiter) && nowMs() > deadlineOf(waiter))
          throw new Error(`${waiter.scope.id} waited in vain for ${waiter.what}`);
      }
      const firstDueMs = Math.min(...[...this.scopes.values()].map((scope) => scope.firstDueMs));
      if (Math.min(nowMs() - this.#lastCommitAtMs, firstDueMs - nowMs()) < SWEEP_NEAR_MS) this.cluster.sweep();
      // A waiter that was just woken goes on by a timer too, so nothing at all happens in the minutes that are skipped.
      const nextMs = Math.min(nextTimerMs(), firstDueMs - SWEEP_NEAR_MS, ...[...this.#waiters].map(deadlineOf));
      pauseMs = MINUTE_MS * Math.max(1, Math.floor(Math.min(nextMs - nowMs(), 20 * DAY_MS) / MINUTE_MS));
    }
  }
}
