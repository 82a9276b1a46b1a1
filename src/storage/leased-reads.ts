import { SharedReads } from "./shared-reads.ts";

/** A leased value is reused for this long after its read began. Whoever changes one waits as long before answering. */
export const READ_LEASE_MS = 250;

/** Shared reads whose results may be reused for a moment. Nothing is kept for longer, since a value may be a secret. */
export class LeasedReads {
  readonly #reads = new SharedReads();
  readonly #leases = new Map<string, { value: unknown; untilMs: number }>();

  async read<T>(key: string, read: () => Promise<T>, mayLease: (value: T) => boolean): Promise<T> {
    const held = this.#leases.get(key);
    if (held && held.untilMs > performance.now()) return held.value as T;
    return this.#reads.read(key, async () => {
      const untilMs = performance.now() + READ_LEASE_MS;
      const value = await read();
      if (mayLease(value)) this.#keep(key, { value, untilMs });
      return value;
    });
  }

  #keep(key: string, lease: { value: unknown; untilMs: number }): void {
    this.#leases.set(key, lease);
    setTimeout(() => this.#leases.get(key) === lease && this.#leases.delete(key), READ_LEASE_MS).unref();
  }
}
