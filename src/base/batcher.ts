interface Options {
  /** A batch leaves once it has this many items, or has waited this long. */
  most: number;
  lingerMs: number;
  /** It also leaves as soon as no other is under way, so that a lone item does not wait. */
  isEager?: boolean;
}

/** Gathers items that come one by one, and sends them together. Each caller gets the result of its batch. */
export class Batcher<Item, Result> {
  readonly #options: Options;
  readonly #send: (items: Item[]) => Promise<Result>;
  #open?: { items: Item[]; result: Promise<Result>; leave(): void };
  #underWay = 0;

  constructor(options: Options, send: (items: Item[]) => Promise<Result>) {
    this.#options = options;
    this.#send = send;
  }

  add(item: Item): Promise<Result> {
    this.#open ??= this.#begin();
    const { items, result } = this.#open;
    if (items.push(item) >= this.#options.most) this.flush();
    return result;
  }

  flush(): void {
    this.#open?.leave();
    this.#open = undefined;
  }

  #begin() {
    const { lingerMs, isEager } = this.#options;
    const items: Item[] = [];
    const timer = setTimeout(() => this.flush(), lingerMs);
    // Items that are added in one turn of the event loop still go together.
    const soon = isEager && this.#underWay === 0 ? setImmediate(() => this.flush()) : undefined;
    let leave = () => {};
    const result = new Promise<Result>((resolve) => {
      leave = () => {
        clearTimeout(timer);
        clearImmediate(soon);
        resolve(this.#deliver(items));
      };
    });
    return { items, result, leave };
  }

  async #deliver(items: Item[]): Promise<Result> {
    this.#underWay++;
    try {
      return await this.#send(items);
    } finally {
      if (--this.#underWay === 0 && this.#options.isEager) this.flush();
    }
  }
}
