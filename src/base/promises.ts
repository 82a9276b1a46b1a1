/** Like `Promise.all`, but waits for everything before it throws the first failure, so that no work goes on unwatched. */
export async function allEnded(work: readonly Promise<unknown>[]): Promise<void> {
  for (const result of await Promise.allSettled(work)) if (result.status === "rejected") throw result.reason;
}

/** Works through the items, at most `lanes` at a time. */
export async function inLanes<T>(lanes: number, items: readonly T[], work: (item: T) => Promise<unknown>) {
  const rest = items.values();
  const lane = async () => {
    for (const item of rest) await work(item);
  };
  await allEnded(Array.from({ length: Math.min(lanes, items.length) }, lane));
}

/** Works through the items one by one. It yields only for work that gives a promise, since most hooks give none. */
export async function inTurn<T>(items: readonly T[], work: (item: T) => void | Promise<void>): Promise<void> {
  for (const item of items) {
    const working = work(item);
    if (working) await working;
  }
}

/** Runs work with the same key one after another, within this process. */
export class KeyedLock {
  readonly #latest = new Map<string, Promise<unknown>>();

  async run<T>(key: string, work: () => Promise<T>): Promise<T> {
    const running = (this.#latest.get(key) ?? Promise.resolve()).then(work, work);
    this.#latest.set(key, running);
    try {
      return await running;
    } finally {
      if (this.#latest.get(key) === running) this.#latest.delete(key);
    }
  }
}
