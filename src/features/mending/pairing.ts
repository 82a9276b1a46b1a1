// Finds which item of a list each item of its edited copy came from. It looks only at what the editor could see, and
// where that leaves a choice between different secrets it makes none.

export interface Looks {
  /** Equal for items that look the same. */
  whole: string;
  /** Parts by which an edited item can be known, such as a field with its value. */
  marks(): Iterable<string>;
  hasStars: boolean;
}

export interface Original extends Looks {
  /** Equal for items whose masks hide the same things in the same places. */
  hides(): string;
}

function groupedBy(indexes: Iterable<number>, keyOf: (index: number) => string): Map<string, number[]> {
  const groups = new Map<string, number[]>();
  for (const index of indexes) {
    const key = keyOf(index);
    (groups.get(key) ?? groups.set(key, []).get(key))?.push(index);
  }
  return groups;
}

class Pairing {
  /** From an edited item's index to its original's. */
  readonly origins = new Map<number, number>();
  readonly #taken = new Set<number>();
  /** The original that has each mark, or undefined if several have it. */
  readonly #owners = new Map<string, number | undefined>();
  readonly #before: readonly Original[];
  readonly #after: readonly Looks[];

  constructor(before: readonly Original[], after: readonly Looks[]) {
    this.#before = before;
    this.#after = after;
  }

  pairUnchanged(): void {
    const [before, after] = [this.#before, this.#after];
    const groups = groupedBy(before.keys(), (at) => before[at]?.whole ?? "");
    const isSameLength = before.length === after.length;
    const standsStill = (at: number) => isSameLength && before[at]?.whole === after[at]?.whole;
    const hasNoneMoved = after.every(({ whole }, at) => standsStill(at) || !groups.has(whole));
    for (const [whole, edited] of groupedBy(after.keys(), (at) => after[at]?.whole ?? "")) {
      const originals = groups.get(whole) ?? [];
      if (edited.length === originals.length || (edited.length < originals.length && this.#hideTheSame(originals)))
        this.#pairInOrder(edited, originals);
      else if (hasNoneMoved || edited.length > originals.length)
        for (const at of edited.filter(standsStill)) this.#pair(at, at);
    }
  }

  /** An item is known by the marks that only one original has, unless they point to several. */
  pairByMarks(): void {
    if (this.#unpaired().length === 0) return;
    const owners = this.#owners;
    for (const [at, item] of this.#before.entries())
      for (const mark of new Set(item.marks())) owners.set(mark, owners.has(mark) ? undefined : at);
    // The first round takes originals out of the second, which settles an item that had borrowed a mark from one.
    for (let round = 0; round < 2; round++) {
      const claims = new Map<number, number[]>();
      for (const at of this.#after.keys()) {
        if (this.origins.has(at)) continue;
        const [only, ...others] = this.#namedBy(at).filter((origin) => !this.#taken.has(origin));
        if (only !== undefined && others.length === 0) (claims.get(only) ?? claims.set(only, []).get(only))?.push(at);
      }
      for (const [origin, claimants] of claims) if (claimants.length === 1) this.#pairInOrder(claimants, [origin]);
    }
  }

  /** If all that are left hide the same, it does not matter which is which. One that resembles some other item stays out. */
  pairTheRest(): void {
    const left = [...this.#before.keys()].filter((at) => !this.#taken.has(at) && this.#before[at]?.hasStars);
    const isLeft = new Set(left);
    const edited = this.#unpaired().filter((at) => this.#namedBy(at).every((origin) => isLeft.has(origin)));
    if (edited.length > 0 && edited.length <= left.length && this.#hideTheSame(left)) this.#pairInOrder(edited, left);
  }

  #namedBy(at: number): number[] {
    return [...new Set([...(this.#after[at]?.marks() ?? [])].flatMap((mark) => this.#owners.get(mark) ?? []))];
  }

  #unpaired(): number[] {
    return [...this.#after.keys()].filter((at) => !this.origins.has(at) && this.#after[at]?.hasStars);
  }

  #hideTheSame(originals: readonly number[]): boolean {
    return new Set(originals.map((at) => this.#before[at]?.hides())).size === 1;
  }

  #pairInOrder(edited: readonly number[], originals: readonly number[]): void {
    for (const [nth, at] of edited.entries()) this.#pair(at, originals[nth]);
  }

  #pair(at: number, origin: number | undefined): void {
    if (origin === undefined) return;
    this.origins.set(at, origin);
    this.#taken.add(origin);
  }
}

/** For each edited item, the index of its original, if that can be told. No original is used twice. */
export function originsOf(before: readonly Original[], after: readonly Looks[]): ReadonlyMap<number, number> {
  const pairing = new Pairing(before, after);
  pairing.pairUnchanged();
  pairing.pairByMarks();
  pairing.pairTheRest();
  return pairing.origins;
}
