// Gives equal values equal names. A value is named from the names of its parts, so lists within lists are read only once.
import { isObject, type Json, toJson } from "../../base/json.ts";
import { MASK } from "../../kernel/instance/masking.ts";
import type { Looks, Original } from "./pairing.ts";
import type { Seen } from "./seen.ts";

/** An item is known by its fields down to this level. What lies deeper counts as one mark. */
const MARK_LEVELS = 4;

interface Named {
  name: number;
  hasStars: boolean;
}

export const wordsIn = (text: string): string[] => text.match(/[\p{L}\p{N}]+/gu) ?? [];

export class Likeness {
  readonly #names = new Map<string, number>();
  readonly #named = new Map<Json, Named>();
  readonly #hidden = new Map<Seen, string>();

  looksOf(value: Json): Looks {
    const { name, hasStars } = this.#of(value);
    const marks = () => (typeof value === "string" ? wordsIn(value) : this.#marksOf(value, "", MARK_LEVELS, []));
    return { whole: String(name), marks, hasStars };
  }

  originalOf(seen: Seen): Original {
    return { ...this.looksOf(seen.shown), hides: () => this.#hiddenIn(seen) };
  }

  #nameFor(text: string): number {
    const name = this.#names.get(text) ?? this.#names.size;
    this.#names.set(text, name);
    return name;
  }

  #of(value: Json): Named {
    const named = this.#named.get(value) ?? this.#name(value);
    this.#named.set(value, named);
    return named;
  }

  #name(value: Json): Named {
    if (typeof value !== "object" || value === null)
      return { name: this.#nameFor(toJson(value)), hasStars: typeof value === "string" && value.includes(MASK) };
    const byKey = ([key, part]: [string, Json]) => [this.#of(key), this.#of(part)];
    const parts = isObject(value)
      ? Object.entries(value)
          .sort(([a], [b]) => (a < b ? -1 : 1))
          .flatMap(byKey)
      : value.map((item) => this.#of(item));
    return {
      name: this.#nameFor(`${isObject(value) ? "{" : "["}${parts.map(({ name }) => name)}`),
      hasStars: parts.some(({ hasStars }) => hasStars),
    };
  }

  #marksOf(value: Json, path: string, levels: number, found: string[]): string[] {
    if (typeof value !== "object" || value === null || levels === 0) found.push(`${path}=${this.#of(value).name}`);
    else
      for (const [key, part] of Object.entries(value))
        this.#marksOf(part, `${path}/${this.#of(key).name}`, levels - 1, found);
    return found;
  }

  /** Names what is masked in it, and where. Empty if nothing is. */
  #hiddenIn(seen: Seen): string {
    const known = this.#hidden.get(seen);
    if (known !== undefined) return known;
    const { real, shown, items, fields } = seen;
    const inner = [
      ...(items ?? []).map((value, at) => ({ key: at, isMasked: false, value })),
      ...[...(fields ?? [])].flatMap(([shownKey, all]) =>
        all.map((each) => ({ ...each, isMasked: each.key !== shownKey })),
      ),
    ];
    const parts = inner.flatMap(({ key, isMasked, value }) =>
      isMasked || this.#hiddenIn(value) ? [key, this.#hiddenIn(value)] : [],
    );
    if (!items && !fields && real !== shown) parts.push(toJson(real));
    const name = parts.length === 0 ? "" : String(this.#nameFor(`hides ${toJson(parts)}`));
    this.#hidden.set(seen, name);
    return name;
  }
}
