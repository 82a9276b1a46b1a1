import { LRUCache } from "lru-cache";
import { fromJson, isObject, type Json, toJson } from "../base/json.ts";
import type { Machine } from "../engine/machine.ts";
import { joinedSize, measure, noteSize, type Size } from "../engine/measuring.ts";
import { MAX_STATE_BYTES } from "../language/sizes.ts";
import { assemble, Cutter, isEmpty, joined, partsOf, type Sequence } from "./pieces.ts";
import {
  type Kept,
  type Large,
  MAX_INLINE_BYTES,
  type Outlined,
  type Packed,
  type PackedMachine,
  packApart,
  packText,
  type Texts,
} from "./protocol.ts";

/** The newest items of a growing list stay in the snapshot until they are this large. */
const MAX_END_BYTES = 4 * 1024;
/** A new piece takes in the last one unless that is this many times as large. A list so has about ten pieces at most. */
const PIECE_RATIO = 1.5;
/** An object with more large fields than this is stored whole, since each piece takes room in the snapshot. */
const MAX_LARGE_FIELDS = 16;
const MAX_COMPARED_PIECES = 64;

/** Parsed large values by hash, so that a loop over a long list neither resends nor reparses it. */
const parsed = new LRUCache<string, { value: Json }>({ maxSize: MAX_STATE_BYTES });

const isLarge = (value: Json) => measure(value).bytes > MAX_INLINE_BYTES;

function mapData(machine: Machine, change: (value: Json) => Json): Machine {
  const changed = (data: Record<string, Json>) => {
    const copy = { ...data };
    for (const key in copy) copy[key] = change(copy[key] ?? null);
    return copy;
  };
  return {
    ...machine,
    data: changed(machine.data),
    frames: machine.frames.map((frame) => ({ ...frame, data: changed(frame.data) })),
  };
}

/** Values keep their places if they can, so that a frame which has not changed has the same text as before. */
function inEarlierOrder({ data, frames }: Machine, earlier: readonly Json[]): Json[] {
  const unplaced = new Set<Json>();
  for (const holder of [data, ...frames.map((frame) => frame.data)])
    for (const key in holder) unplaced.add(holder[key] ?? null);
  const placed = Array.from({ length: unplaced.size }, (_, index) => {
    const value = earlier[index];
    return value !== undefined && unplaced.delete(value) ? value : undefined;
  });
  const others = unplaced.values();
  return placed.map((value) => (value === undefined ? (others.next().value ?? null) : value));
}

/** Unpacks a slice's values and packs them again. A value that the slice did not change is not serialised again. */
export class Packer {
  readonly made: Texts = {};
  readonly #given: Texts;
  readonly #known = new Map<Json, Kept>();
  /** The large values and pieces that the instance has, by hash. */
  readonly #pieces = new Map<string, { piece: Large; value: Json }>();
  #unpacked: Json[] = [];

  constructor(given: Texts) {
    this.#given = given;
  }

  /** The hashes of the texts that the host must send before these values can be unpacked. */
  lacks(values: readonly Kept[]): string[] {
    const hashes = values.flatMap(partsOf).flatMap((part) => ("hash" in part ? [part.hash] : []));
    const lacking = hashes.filter((hash) => this.#given[hash] === undefined && !parsed.has(hash));
    // Other jobs can evict the rest while the host fetches these. If that has happened once, all are asked for.
    return [...new Set(lacking.length > 0 && Object.keys(this.#given).length > 0 ? hashes : lacking)];
  }

  unpack(kept: Kept): Json {
    const value = "outline" in kept ? this.#assemble(kept) : this.#read(kept);
    this.#known.set(value, kept);
    return value;
  }

  /** In one text, for the host to read. */
  packWhole(value: Json): Packed {
    const known = this.#known.get(value);
    return this.#cached(known && !("outline" in known) ? known : packText(toJson(value), this.made), value);
  }

  unpackMachine({ frames, values }: PackedMachine): Machine {
    this.#unpacked = values.map((value) => this.unpack(value));
    return mapData(fromJson(frames), (index) => this.#unpacked[Number(index)] ?? null);
  }

  packMachine(machine: Machine): PackedMachine {
    const values = inEarlierOrder(machine, this.#unpacked);
    const indexes = new Map(values.map((value, index) => [value, index]));
    const frames = toJson(mapData(machine, (value) => indexes.get(value) ?? null));
    return { frames, values: values.map((value) => this.#pack(value)) };
  }

  #read(part: Packed): Json {
    if ("json" in part) return fromJson(part.json);
    const text = this.#given[part.hash];
    const entry =
      this.#pieces.get(part.hash) ??
      parsed.get(part.hash) ??
      (text === undefined ? undefined : { value: fromJson(text) });
    if (entry === undefined) throw new Error(`The value ${part.hash} was not sent`);
    this.#pieces.set(part.hash, { piece: part, value: entry.value });
    return entry.value;
  }

  #assemble(outlined: Outlined): Json {
    const textSizes = new Map<Json, Size>();
    const read = (part: Packed) => {
      const value = this.#read(part);
      if (typeof value === "string" && "hash" in part) textSizes.set(value, { bytes: part.bytes, levels: 0 });
      return value;
    };
    return assemble(outlined, read, (pieces) => {
      const whole = joined(pieces);
      noteSize(whole, joinedSize(pieces.map((piece) => textSizes.get(piece) ?? measure(piece))));
      return whole;
    });
  }

  #pack(value: Json): Kept {
    const kept = this.#known.get(value) ?? this.#packNew(value);
    this.#known.set(value, kept);
    if (!("json" in kept)) for (const part of partsOf(kept)) if ("hash" in part) this.#cached(part, this.#read(part));
    return kept;
  }

  #packNew(value: Json): Kept {
    const { bytes } = measure(value);
    if (bytes <= MAX_INLINE_BYTES || !Number.isFinite(bytes)) return this.packWhole(value);
    const starts: Outlined["starts"] = [];
    const outline = this.#outline(value as Sequence, [], starts);
    const [only, ...others] = starts.flatMap(({ pieces }) => pieces);
    if (only && others.length === 0 && isEmpty(outline)) return only;
    return { outline: this.packWhole(outline), starts, bytes };
  }

  /** Gives what is left of a large value once its pieces have gone into `starts`. */
  #outline(value: Sequence, path: string[], starts: Outlined["starts"]): Sequence {
    const fields = isObject(value) ? Object.entries(value) : [];
    const large = new Set(fields.filter(([, field]) => isLarge(field)));
    if (large.size === 0 || large.size > MAX_LARGE_FIELDS) {
      const { pieces, end } = this.#cut(value);
      starts.push({ path, pieces });
      return end;
    }
    for (const field of large) field[1] = this.#outline(field[1] as Sequence, [...path, field[0]], starts);
    return Object.fromEntries(fields);
  }

  #cut(sequence: Sequence): { pieces: Large[]; end: Sequence } {
    const cutter = new Cutter(sequence);
    const largestFirst = [...this.#pieces.values()].sort((a, b) => b.piece.bytes - a.piece.bytes);
    const pieces = largestFirst
      .slice(0, MAX_COMPARED_PIECES)
      .flatMap(({ piece, value }) => (cutter.take(value) ? [piece] : []));
    let { bytes } = measure(cutter.rest);
    if (bytes <= MAX_END_BYTES) return { pieces, end: cutter.rest };
    for (let last = pieces.at(-1); last && last.bytes < PIECE_RATIO * bytes; last = pieces.at(-1)) {
      bytes += last.bytes;
      pieces.pop();
      cutter.putBack();
    }
    const { rest } = cutter;
    const end = isObject(rest) ? {} : rest.slice(0, 0);
    return { pieces: [...pieces, this.#cached(packApart(toJson(rest), this.made), rest)], end };
  }

  #cached<Part extends Packed>(part: Part, value: Json): Part {
    if ("hash" in part) {
      this.#pieces.set(part.hash, { piece: part, value });
      parsed.set(part.hash, { value }, { size: part.bytes });
    }
    return part;
  }
}

/** Parsed, a value takes several times its size. So only one instance's state may fill the whole cache. */
export function trimParsed(stateBytes: number): void {
  while (parsed.calculatedSize > Math.max(stateBytes, MAX_STATE_BYTES / 4)) parsed.pop();
}
