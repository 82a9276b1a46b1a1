// What a run has covered, so that a count of seeds cannot mislead.
const HOUR_MS = 3_600_000;

const number = (amount) => Math.round(amount).toLocaleString("en");
const listed = (counts) =>
  Object.keys(counts)
    .sort()
    .map((name) => `${name} ${number(counts[name])}`)
    .join(", ");

function add(totals, amounts) {
  for (const [name, amount] of Object.entries(amounts)) totals[name] = (totals[name] ?? 0) + amount;
}

export class Tally {
  seeds = 0;
  failedSeeds = [];
  /** A sum, so that it does not depend on which process ran a seed, or after which others. */
  #digest = 0;
  #seedsWithFaults = 0;
  #sizes = {};
  #features = {};
  #pairs = new Set();
  #struck = {};
  #work = { transactions: 0, storageCalls: 0, virtualMs: 0, cpuMs: 0 };
  #mostBytes = 0;

  /** Takes what `runSeed` gave. Of a seed that ended its process, only the `failure` is known. */
  add({ seed, failure, size, features = [], struck = {}, work = {}, digest = 0, cpuMs = 0, bytes = 0 }) {
    this.seeds++;
    if (failure !== undefined) this.failedSeeds.push(seed);
    this.#digest += digest;
    if (Object.keys(struck).length > 0) this.#seedsWithFaults++;
    if (size) add(this.#sizes, { [size]: 1 });
    add(this.#features, Object.fromEntries(features.map((name) => [name, 1])));
    for (const one of features) for (const other of features) if (one < other) this.#pairs.add(`${one} ${other}`);
    add(this.#struck, struck);
    add(this.#work, { ...work, cpuMs });
    this.#mostBytes = Math.max(this.#mostBytes, bytes);
  }

  headline(seconds) {
    return `${this.failedSeeds.length} of ${this.seeds} seeds failed in ${Math.round(seconds)} s. Digest ${this.#digest}`;
  }

  get cost() {
    const { cpuMs } = this.#work;
    return `${number(cpuMs / 1000)} s of CPU, ${number(cpuMs / this.seeds || 0)} ms a seed, at most ${number(this.#mostBytes / 1e6)} MB a process`;
  }

  get coverage() {
    const { transactions, storageCalls, virtualMs } = this.#work;
    const kinds = Object.keys(this.#features).length;
    return [
      `Sizes: ${listed(this.#sizes)}`,
      `Seeds with each scenario: ${listed(this.#features)}`,
      `Pairs of scenarios that ran together: ${this.#pairs.size} of ${(kinds * (kinds - 1)) / 2}`,
      `Faults struck in ${number(this.#seedsWithFaults)} seeds: ${listed(this.#struck)}`,
      `Work: ${number(transactions)} transactions, ${number(storageCalls)} storage calls, ${number(virtualMs / HOUR_MS)} virtual hours`,
      `Cost: ${this.cost}`,
    ].join("\n");
  }
}
