/** When tenants last did something, as far as is needed to tell one of them when another did. */
export class Sightings {
  #latest?: { tenant: string; atMs: number };
  /** The last one of any tenant other than that of `#latest`. */
  #earlier?: { tenant: string; atMs: number };

  note(tenant: string): void {
    if (this.#latest?.tenant !== tenant) this.#earlier = this.#latest;
    this.#latest = { tenant, atMs: Date.now() };
  }

  msSinceOtherThan(tenant: string): number {
    const other = this.#latest?.tenant === tenant ? this.#earlier : this.#latest;
    return other ? Math.abs(Date.now() - other.atMs) : Number.POSITIVE_INFINITY;
  }
}
