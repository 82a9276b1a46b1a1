// Puts secrets back into a value that was shown masked, edited and sent back. A secret goes only to the place that it
// came from.
import { canonicalJson, isObject, type Json, type JsonObject, pointerTo } from "../../base/json.ts";
import { Refusal } from "../../base/refusal.ts";
import { MASK, maskFor, piecesFor } from "../../kernel/instance/masking.ts";
import { Likeness } from "./likeness.ts";
import { originsOf } from "./pairing.ts";
import { maskedIn, type Seen, see } from "./seen.ts";
import { unmaskText } from "./unmask-text.ts";

type Hiding = { hidden: readonly string[] };

export const isSameJson = (a: Json, b: Json) => canonicalJson(a) === canonicalJson(b);

function unclear(pointer: string): Refusal {
  const message =
    "It cannot be told which hidden value this *** stands for. Leave a mask where it was shown, or write the real value.";
  return new Refusal("bad-request", `${pointer.slice(1, 200)}: ${message}`, { errors: [{ pointer, message }] });
}

class Unmasking {
  /** Texts and keys with stars, in places where none were shown. */
  readonly strays: { pointer: string; text: string }[] = [];
  readonly #likeness = new Likeness();
  readonly #hiding: Hiding;
  readonly #piecesOf: ReturnType<typeof piecesFor>;

  constructor(hiding: Hiding) {
    this.#hiding = hiding;
    this.#piecesOf = piecesFor(hiding);
  }

  value(seen: Seen | undefined, given: Json, pointer: string): Json {
    if (typeof given === "string") return this.#text(seen, given, pointer);
    if (Array.isArray(given)) return this.#list(seen?.items ?? [], given, pointer);
    return isObject(given) ? this.#object(seen?.fields, given, pointer) : given;
  }

  #text(seen: Seen | undefined, given: string, pointer: string): Json {
    if (!given.includes(MASK)) return given;
    if (typeof seen?.shown !== "string" || !seen.shown.includes(MASK)) {
      this.strays.push({ pointer, text: given });
      return given;
    }
    if (seen.shown === given) return seen.real;
    if (seen.shown === seen.real) return given;
    const text = unmaskText(this.#piecesOf(String(seen.real)), given);
    // A short secret is masked only where it stands alone, and part of one only beside a cut. An edit could lay them bare.
    const mask = maskFor(this.#hiding);
    if (text === undefined || mask(text) !== mask(given)) throw unclear(pointer);
    return text;
  }

  #list(items: readonly Seen[], given: readonly Json[], pointer: string): Json[] {
    const after = given.map((item) => this.#likeness.looksOf(item));
    if (!after.some(({ hasStars }) => hasStars)) return [...given];
    const before = items.map((item) => this.#likeness.originalOf(item));
    const origins = originsOf(before, after);
    return given.map((item, at) => {
      const origin = origins.get(at) ?? -1;
      const seen = items[origin];
      if (seen && before[origin]?.whole === after[at]?.whole) return seen.real;
      return after[at]?.hasStars ? this.value(seen, item, pointerTo(pointer, at)) : item;
    });
  }

  #object(fields: Seen["fields"], given: JsonObject, pointer: string): JsonObject {
    const entries = Object.entries(given).flatMap(([key, part]): [string, Json][] => {
      const [place, all = []] = [pointerTo(pointer, key), fields?.get(key)];
      const last = all.at(-1);
      if (last === undefined && key.includes(MASK)) this.strays.push({ pointer: place, text: key });
      if (last === undefined || all.length === 1) return [[last?.key ?? key, this.value(last?.value, part, place)]];
      if (!isSameJson(last.value.shown, part)) throw unclear(place);
      return all.map((field) => [field.key, field.value.real]);
    });
    return Object.fromEntries(entries);
  }
}

/**
 * `given` is an edited copy of how `real` was shown, and `others` are the values that were shown with it. Stars in a new
 * place are taken as they are, unless they look like a mask that was moved or copied there.
 */
export function unmask(hiding: Hiding, real: Json, given: Json, pointer: string, others: readonly Json[] = []): Json {
  if (hiding.hidden.length === 0) return given;
  const look = (value: Json) => see(maskFor(hiding), value);
  const seen = look(real);
  if (isSameJson(seen.shown, given)) return real;
  const unmasking = new Unmasking(hiding);
  const result = unmasking.value(seen, given, pointer);
  if (unmasking.strays.length === 0) return result;
  const masked = maskedIn(seen);
  const isOneMissing = maskedIn(look(result)).length < masked.length;
  const shownMasks = new Set([masked, ...others.map((each) => maskedIn(look(each)))].flat());
  const stray = unmasking.strays.find(({ text }) => isOneMissing || shownMasks.has(text));
  if (stray) throw unclear(stray.pointer);
  return result;
}
