import { Sandbox } from "./sandbox.ts";

/** Most jobs end sooner than this, and a sandbox takes far longer to start. So another is started only after this wait. */
const PATIENCE_MS = 25;

/**
 * The sandbox processes of a worker. Some have a lowered priority, for slow jobs. A priority cannot be raised again,
 * so those are kept for the next slow job.
 */
export class Processes {
  readonly #size: () => number;
  readonly #busy = new Set<Sandbox>();
  readonly #starting = new Set<Sandbox>();
  readonly #waiting: ((sandbox?: Sandbox) => void)[] = [];
  /** The one used last has the warmest caches, and is at the end. Those that are starting are at the front. */
  #idle: Sandbox[] = [];
  #isClosed = false;

  /** `size` gives how many there may be now. */
  constructor(size: () => number) {
    this.#size = size;
  }

  /** Starts a sandbox ahead of need, since a start takes longer than most slices. */
  warm(): void {
    if (this.#hasRoom() && this.#idle.every(({ isLowered }) => isLowered)) this.#start();
  }

  /** Gives the first sandbox that is ready, or undefined once they are closed. */
  async take(): Promise<Sandbox | undefined> {
    if (this.#isClosed) return undefined;
    const ready = this.#idle.filter((each) => each.isAlive && !this.#starting.has(each));
    const sandbox = ready.findLast(({ isLowered }) => !isLowered) ?? ready.at(-1);
    if (sandbox) return this.#occupy(sandbox);
    if (this.#busy.size === 0) this.warm();
    const impatient = setInterval(() => this.warm(), PATIENCE_MS);
    return new Promise<Sandbox | undefined>((resolve) => this.#waiting.push(resolve)).finally(() =>
      clearInterval(impatient),
    );
  }

  /** For a slow job, which can wait for a sandbox to start, and so leaves the warm one to others. */
  takeLowered(): Sandbox | undefined {
    if (this.#isClosed) return undefined;
    const hasRoom = this.#hasRoom();
    const lowered = this.#idle.findLast(({ isLowered }) => isLowered);
    const sandbox = this.#occupy(lowered ?? (hasRoom ? undefined : this.#idle[0]) ?? this.#start());
    this.lower(sandbox);
    return sandbox;
  }

  giveBack(sandbox: Sandbox): void {
    this.#busy.delete(sandbox);
    if (sandbox.isAlive) {
      this.#idle.push(sandbox);
      this.#waiting.shift()?.(this.#occupy(sandbox));
      this.#stopSurplus();
    } else if (this.#hasRoom()) {
      // A tenant whose step killed a sandbox may well send another such step, so the next one is started now.
      const next = this.#start();
      if (sandbox.isLowered) next.lower();
    }
  }

  /** One is always left at its normal priority. */
  lower(sandbox: Sandbox): void {
    const lowered = [...this.#idle, ...this.#busy].filter(({ isLowered, isAlive }) => isLowered && isAlive);
    if (lowered.length < this.#size() - 1) sandbox.lower();
  }

  stopLowered(): void {
    for (const sandbox of this.#idle) if (sandbox.isLowered) sandbox.stop();
  }

  close(): void {
    this.#isClosed = true;
    for (const sandbox of [...this.#idle, ...this.#busy]) sandbox.stop();
    for (const resolve of this.#waiting.splice(0)) resolve();
  }

  #start(): Sandbox {
    const sandbox = new Sandbox();
    this.#idle.unshift(sandbox);
    this.#starting.add(sandbox);
    // One that died as it started is handed out too, so that the job fails with the cause and does not wait for ever.
    void sandbox.ready.then(() => {
      this.#starting.delete(sandbox);
      if (!this.#busy.has(sandbox)) this.#waiting.shift()?.(this.#occupy(sandbox));
    });
    return sandbox;
  }

  #occupy(sandbox: Sandbox): Sandbox {
    this.#idle = this.#idle.filter((each) => each !== sandbox);
    this.#busy.add(sandbox);
    return sandbox;
  }

  /** One that is ready, and has its normal priority, is always left. */
  #stopSurplus(): void {
    if (this.#count() <= this.#size()) return;
    const [coldest, ...others] = this.#idle.filter((each) => !each.isLowered && !this.#starting.has(each));
    if (others.length > 0) coldest?.stop();
  }

  #count(): number {
    this.#idle = this.#idle.filter(({ isAlive }) => isAlive);
    return this.#idle.length + this.#busy.size;
  }

  #hasRoom(): boolean {
    return this.#count() < this.#size() && !this.#isClosed;
  }
}
