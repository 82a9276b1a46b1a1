import { MIB } from "../../language/sizes.ts";
import type { FairSlots, Release, Shares } from "../../quota/fair-slots.ts";

/** The bytes of large responses that a worker holds. Each takes about three times its size until it is committed. */
export const LARGE_RESPONSES: Shares = { total: 12 * MIB, perTenant: 8 * MIB, kept: 4 * MIB, stuckMs: 2000 };

/** One call's share of those bytes, which it holds until it is dropped. */
export class ResponseMemory {
  readonly #bytes: FairSlots;
  readonly #scope: string;
  readonly #dropped: AbortSignal;
  #reserved?: Promise<void>;
  #release?: Release;

  constructor(bytes: FairSlots, scope: string, dropped: AbortSignal) {
    this.#bytes = bytes;
    this.#scope = scope;
    this.#dropped = dropped;
  }

  /** Only the first call reserves anything. */
  reserve(mostBytes: number): Promise<void> {
    this.#reserved ??= this.#bytes.acquire(this.#scope, this.#dropped, mostBytes).then((release) => {
      this.#hold(release);
      if (this.#dropped.aborted) this.#hold(undefined);
      else this.#dropped.addEventListener("abort", () => this.#hold(undefined));
    });
    return this.#reserved;
  }

  /** A response of unknown length has reserved the most that it could have been. */
  keepOnly(bytes: number): void {
    if (this.#release) this.#hold(bytes > 0 ? this.#bytes.takeAnyway(this.#scope, bytes) : undefined);
  }

  #hold(release: Release | undefined): void {
    this.#release?.();
    this.#release = release;
  }
}
