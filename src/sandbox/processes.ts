import { Sandbox } from "./sandbox.ts";

/**
 * The sandbox processes of a worker. Some have a lowered priority, for slow jobs. A priority cannot be raised again,
 * so those are kept for the next slow job.
 */
export class Processes {
  readonly #size: number;
  readonly #busy = new Set<Sandbox>();
  /** The one used last has the warmest caches, and is at the end. */
  #idle: Sandbox[] = [];
  #isClosed = false;

  constructor(size: number) {
    this.#size = size;
  }

  /** Starts a sandbox ahead of need, since a start takes longer than most slices. */
  warm(): void {
    if (this.#hasRoom() && this.#idle.every(({ isLowered }) => isLowered)) this.#idle.push(new Sandbox());
  }

  /** Undefined once they are closed. */
  take({ isLowered }: { isLowered: boolean }): Sandbox | undefined {
    if (this.#isClosed) return undefined;
    const hasRoom = this.#hasRoom();
    const fitting = this.#idle.findLast((each) => each.isLowered === isLowered);
    const sandbox = fitting ?? (hasRoom ? undefined : this.#idle[0]) ?? new Sandbox();
    this.#idle = this.#idle.filter((each) => each !== sandbox);
    this.#busy.add(sandbox);
    if (isLowered) this.lower(sandbox);
    return sandbox;
  }

  giveBack(sandbox: Sandbox): void {
    this.#busy.delete(sandbox);
    if (sandbox.isAlive) this.#idle.push(sandbox);
    else if (!this.#isClosed) {
      // A tenant whose step killed a sandbox may well send another such step, so the next one is started now.
      const next = new Sandbox();
      if (sandbox.isLowered) next.lower();
      this.#idle.unshift(next);
    }
  }

  /** One is always left at its normal priority. */
  lower(sandbox: Sandbox): void {
    const lowered = [...this.#idle, ...this.#busy].filter(({ isLowered, isAlive }) => isLowered && isAlive);
    if (lowered.length < this.#size - 1) sandbox.lower();
  }

  stopLowered(): void {
    for (const sandbox of this.#idle) if (sandbox.isLowered) sandbox.stop();
  }

  close(): void {
    this.#isClosed = true;
    for (const sandbox of [...this.#idle, ...this.#busy]) sandbox.stop();
  }

  #hasRoom(): boolean {
    this.#idle = this.#idle.filter(({ isAlive }) => isAlive);
    return !this.#isClosed && this.#idle.length + this.#busy.size < this.#size;
  }
}
