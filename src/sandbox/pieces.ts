// A large value that grows is stored in pieces, so that a commit writes only what is new. For example,
// `{"n": 1, "list": [a, b, c, d]}` can be the outline `{"n": 1, "list": [d]}`, with `[a, b]` and `[c]` to go before `[d]`.
import { isObject, type Json, type JsonObject, own } from "../base/json.ts";
import { cutsFileId } from "../language/file.ts";
import type { Kept, Outlined, Packed } from "./protocol.ts";

/** What can be cut into pieces. An object is a sequence of fields. */
export type Sequence = string | Json[] | JsonObject;

/** Every text that the value is made from. */
export const partsOf = (value: Kept): Packed[] =>
  "outline" in value ? [value.outline, ...value.starts.flatMap(({ pieces }) => pieces)] : [value];

export const isEmpty = (value: Sequence) => (isObject(value) ? Object.keys(value) : value).length === 0;

export function joined(pieces: readonly Sequence[]): Sequence {
  const [first = [], ...others] = pieces;
  if (others.length === 0) return first;
  if (typeof first === "string") return pieces.join("");
  return Array.isArray(first) ? first.concat(...others) : Object.fromEntries(pieces.flatMap(Object.entries));
}

function changedAt(value: Json, [key, ...rest]: readonly string[], change: (found: Sequence) => Json): Json {
  if (key === undefined) return change(value as Sequence);
  const object = value as JsonObject;
  return { ...object, [key]: changedAt(own(object, key) ?? null, rest, change) };
}

export function assemble({ outline, starts }: Outlined, read: (part: Packed) => Json, join = joined): Json {
  let value = read(outline);
  for (const { path, pieces } of starts)
    value = changedAt(value, path, (end) =>
      join([...(pieces.map(read) as Sequence[]), ...(isEmpty(end) ? [] : [end])]),
    );
  return value;
}

/** Whether the two have the same JSON text. Real jq copies what it is given, so identity alone would not do. */
function isSame(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (isObject(a) && isObject(b)) return isSame(Object.entries(a), Object.entries(b));
  return Array.isArray(a) && Array.isArray(b) && a.length === b.length && standsAt(a, 0, b);
}

function standsAt(list: readonly Json[], offset: number, piece: readonly Json[]): boolean {
  for (let at = 0; at < piece.length; at++)
    if (list[offset + at] !== piece[at] && !isSame(list[offset + at], piece[at])) return false;
  return true;
}

/** Reads a sequence from its start, by the pieces that it is known to be made of. */
export class Cutter {
  readonly #whole: Sequence;
  readonly #members: string | Json[];
  readonly #cuts: number[] = [];

  constructor(whole: Sequence) {
    this.#whole = whole;
    this.#members = isObject(whole) ? Object.entries(whole) : whole;
  }

  /** Cuts the piece off, if it comes next. The host searches each piece for files by itself, so no id is cut in two. */
  take(piece: Json): boolean {
    const [members, offset] = [this.#members, this.#cuts.at(-1) ?? 0];
    if (typeof piece !== typeof members || isObject(piece) !== isObject(this.#whole)) return false;
    const wanted = isObject(piece) ? Object.entries(piece) : (piece as string | Json[]);
    const end = offset + wanted.length;
    const isNext =
      typeof members === "string"
        ? members.slice(offset, end) === wanted && !cutsFileId(members, end)
        : standsAt(members, offset, wanted as Json[]);
    if (isNext) this.#cuts.push(end);
    return isNext;
  }

  /** Undoes the last cut. */
  putBack(): void {
    this.#cuts.pop();
  }

  get rest(): Sequence {
    if (this.#cuts.length === 0) return this.#whole;
    const members = this.#members.slice(this.#cuts.at(-1));
    return isObject(this.#whole) ? Object.fromEntries(members as [string, Json][]) : members;
  }
}
