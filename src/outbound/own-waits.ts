/** More would let a call outlast its invocation, which Azure ends after 230 seconds for a request of the API. */
const LONGEST_EXCUSED_MS = 100_000;
/** While a call waits, its deadlines are moved this far ahead, so that they need not be moved again at once. */
const AHEAD_MS = 1000;

/** The time in which Weir itself makes one call wait, for memory or for storage. It does not count towards a timeout. */
export class OwnWaits {
  #endedMs = 0;
  #open = 0;
  #sinceMs = 0;

  async during<T>(wait: Promise<T>): Promise<T> {
    if (this.#open++ === 0) this.#sinceMs = performance.now();
    try {
      return await wait;
    } finally {
      if (--this.#open === 0) this.#endedMs += performance.now() - this.#sinceMs;
    }
  }

  /** By how much the call's deadlines should be later. */
  get excusedMs(): number {
    const openMs = this.#open > 0 ? performance.now() - this.#sinceMs + AHEAD_MS : 0;
    return Math.min(Math.ceil(this.#endedMs + openMs), LONGEST_EXCUSED_MS);
  }

  /** Like `setTimeout`, on a clock that stands still during the waits. Gives the function that cancels it. */
  setTimeout(ring: () => void, afterMs: number): () => void {
    let allowedMs = this.#endedMs;
    const check = () => {
      const moreMs = this.excusedMs - allowedMs;
      allowedMs += moreMs;
      if (moreMs > 0) timer = setTimeout(check, moreMs);
      else ring();
    };
    let timer = setTimeout(check, afterMs);
    return () => clearTimeout(timer);
  }
}
