// Looks up the names in tenants' addresses. The system's lookup cannot be given up, and Node runs only two at a time,
// so two names whose servers do not answer would hold up every other, and those of storage too.
import type { LookupAddress, LookupOptions } from "node:dns";
import { lookup, Resolver } from "node:dns/promises";
import { FairSlots } from "../quota/fair-slots.ts";

const PATIENCE_MS = 100;

type Lookup = (name: string, options: LookupOptions & { all: true }) => Promise<LookupAddress[]>;

export class Names {
  readonly #system: Lookup;
  readonly #servers: Resolver;
  /** One at a time, which leaves the other for storage. Names take turns in it, as tenants do elsewhere. */
  readonly #turns = new FairSlots({ total: 1 });
  readonly #underWay = new Map<string, Promise<LookupAddress[]>>();

  constructor(system: Lookup = lookup, servers = new Resolver({ timeout: 2000, tries: 2 })) {
    this.#system = system;
    this.#servers = servers;
  }

  lookUp(name: string, options: LookupOptions): Promise<LookupAddress[]> {
    const found = this.#underWay.get(name) ?? this.#find(name, options).finally(() => this.#underWay.delete(name));
    this.#underWay.set(name, found);
    return found;
  }

  /** Only the system knows of its hosts file and its search domains, so it is asked unless it is held up. */
  async #find(name: string, options: LookupOptions): Promise<LookupAddress[]> {
    let release = this.#turns.tryAcquire(name) ?? (await this.#turns.acquire(name, AbortSignal.timeout(PATIENCE_MS)));
    if (release === undefined) {
      const found = await this.#askServers(name);
      if (found.length > 0) return found;
      release = await this.#turns.acquire(name);
    }
    return this.#system(name, { ...options, all: true }).finally(release);
  }

  /** This takes no thread, so any number can wait at once. It throws if the name's servers are silent. */
  async #askServers(name: string): Promise<LookupAddress[]> {
    const answers = await Promise.allSettled([this.#servers.resolve4(name), this.#servers.resolve6(name)]);
    const found = answers.flatMap((answer, index) =>
      answer.status === "fulfilled" ? answer.value.map((address) => ({ address, family: index === 0 ? 4 : 6 })) : [],
    );
    const [first] = answers;
    if (found.length === 0 && first.status === "rejected" && first.reason.code === "ETIMEOUT") throw first.reason;
    return found;
  }
}
