// Storage accounts as views of the one store that the invariants read. A view shows only its own tenants and marks.
import { Outage } from "./product.js";
import { below, nowMs, pick, sleep } from "./virtual-time.js";

const CALL_TIMEOUT_MS = 10_000;
const NOTHING = { get: undefined, getBlob: undefined, list: [], listBlobs: [] };

/** The scopes whose data a call concerns. */
function ownersOf(call, [first, writes]) {
  if (call === "send") return [JSON.parse(first).scope];
  if (call === "transact" && first === "$agenda") return writes.flatMap(({ row }) => row?.key.split("|")[1] ?? []);
  return call === "queueLengths" || first.startsWith("$") ? [] : [first.split("/")[0]];
}

export class Accounts {
  #store;
  #onWrite;
  #outages = [];

  /** `onWrite({account, owner, home})` hears of each change to a scope's data, and where that scope lives. */
  constructor(store, count, onWrite) {
    this.#store = store;
    this.#onWrite = onWrite;
    this.names = ["main", "b", "c", "d"].slice(0, count);
  }

  /** One further account at a time refuses or hangs, for up to a minute. Gives how many outages there will be. */
  planOutages(withinMs) {
    const further = this.names.slice(1);
    for (let fromMs = nowMs(), endMs = fromMs + withinMs - 70_000; further.length > 0 && fromMs < endMs; ) {
      fromMs += below(5000);
      const untilMs = fromMs + below(pick([5000, 60_000]));
      this.#outages.push({ account: pick(further), fromMs, untilMs, hangs: pick([true, false]) });
      fromMs = untilMs + below(120_000);
    }
    return this.#outages.length;
  }

  /** How much longer the account is down. */
  downForMs(account) {
    return Math.max(0, (this.#outageOf(account)?.untilMs ?? 0) - nowMs());
  }

  /** Makes one of the store's calls in an account. */
  async call(account, name, args, proceed) {
    const outage = this.#outageOf(account);
    if (outage?.hangs) await sleep(CALL_TIMEOUT_MS);
    if (outage) throw new Outage(`The account ${account} is down`);
    for (const owner of ownersOf(name, args)) {
      const home = this.#homeOf(owner);
      if (!(name in NOTHING)) this.#onWrite?.({ account, owner, home });
      else if (home !== account) return NOTHING[name];
    }
    return args[0] === "$agenda" ? proceed(`$agenda of ${account}`, ...args.slice(1)) : proceed(...args);
  }

  #outageOf(name) {
    return this.#outages.find(
      ({ account, fromMs, untilMs }) => account === name && fromMs <= nowMs() && nowMs() < untilMs,
    );
  }

  #homeOf(scope) {
    return this.#store.partitions.get("$directory")?.get(`scope|${scope.split(".")[0]}`)?.tags?.account ?? "main";
  }
}
